// The client's own lookups read the process's environment and end at the instance metadata address. These read the
// variables that the home was opened with, and ask only the sources that those name.
import { join } from "node:path";
import type { S3ClientConfig } from "@aws-sdk/client-s3";
import { parseKnownFiles } from "@smithy/core/config";
import { BelayError } from "../../errors.js";
import { expandHome } from "../../permissions/paths/names.js";
import type { HomeScope } from "../../scope.js";
import type { SyncSettings } from "../../settings/types.js";

interface ProfileFiles {
  profile: string;
  filepath: string;
  configFilepath: string;
  ignoreCache: boolean;
}

type Profile = Record<string, string | undefined>;

const PROFILE_SOURCES = /^(aws_access_key_id|role_arn|credential_process|sso_session|sso_start_url|login_session)$/;

/** @internal */
export async function awsConfig(
  { env, userHome }: HomeScope,
  settings: SyncSettings,
): Promise<Pick<S3ClientConfig, "credentials"> & { endpoint: string | undefined; region: string }> {
  const files: ProfileFiles = {
    profile: env.AWS_PROFILE || "default",
    filepath: expandHome(env.AWS_SHARED_CREDENTIALS_FILE || join("~", ".aws", "credentials"), userHome),
    configFilepath: expandHome(env.AWS_CONFIG_FILE || join("~", ".aws", "config"), userHome),
    ignoreCache: true,
  };
  const profile: Profile = (await parseKnownFiles(files))[files.profile] ?? {};
  const region = settings.region || env.AWS_REGION || env.AWS_DEFAULT_REGION || profile.region || "us-east-1";
  return {
    endpoint: settings.endpoint || env.AWS_ENDPOINT_URL_S3 || env.AWS_ENDPOINT_URL || profile.endpoint_url,
    region,
    credentials: await credentialsFrom(env, files, profile),
  };
}

async function credentialsFrom(
  env: HomeScope["env"],
  files: ProfileFiles,
  profile: Profile,
): Promise<S3ClientConfig["credentials"]> {
  const { AWS_ACCESS_KEY_ID: accessKeyId, AWS_SECRET_ACCESS_KEY: secretAccessKey } = env;
  if (accessKeyId && secretAccessKey)
    return { accessKeyId, secretAccessKey, sessionToken: env.AWS_SESSION_TOKEN || undefined };
  if (env.AWS_PROFILE || Object.keys(profile).some((key) => PROFILE_SOURCES.test(key)))
    return (await import("@aws-sdk/credential-provider-ini")).fromIni(files);
  if (env.AWS_WEB_IDENTITY_TOKEN_FILE && env.AWS_ROLE_ARN) {
    return (await import("@aws-sdk/credential-provider-web-identity")).fromTokenFile({
      webIdentityTokenFile: env.AWS_WEB_IDENTITY_TOKEN_FILE,
      roleArn: env.AWS_ROLE_ARN,
      roleSessionName: env.AWS_ROLE_SESSION_NAME,
    });
  }
  if (env.AWS_CONTAINER_CREDENTIALS_RELATIVE_URI || env.AWS_CONTAINER_CREDENTIALS_FULL_URI) {
    return (await import("@aws-sdk/credential-provider-http")).fromHttp({
      awsContainerCredentialsRelativeUri: env.AWS_CONTAINER_CREDENTIALS_RELATIVE_URI ?? "",
      awsContainerCredentialsFullUri: env.AWS_CONTAINER_CREDENTIALS_FULL_URI ?? "",
      awsContainerAuthorizationToken: env.AWS_CONTAINER_AUTHORIZATION_TOKEN ?? "",
      awsContainerAuthorizationTokenFile: env.AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE ?? "",
    });
  }
  throw new BelayError(
    "INVALID_SETTINGS",
    "There are no credentials for the bucket: set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or AWS_PROFILE",
  );
}
