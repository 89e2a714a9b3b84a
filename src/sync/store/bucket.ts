import {
  GetObjectCommand,
  HeadObjectCommand,
  ListObjectsV2Command,
  PutObjectCommand,
  S3Client,
  type S3ServiceException,
} from "@aws-sdk/client-s3";
import { state as versionNotice } from "@aws-sdk/core/client";
import { BelayError, codeOf } from "../../errors.js";
import type { HomeScope } from "../../scope.js";
import type { SyncSettings } from "../../settings/types.js";
import { oneLine } from "../../text.js";
import type { Traffic } from "../types.js";
import { awsConfig } from "./aws-config.js";

/** Well above what Belay writes, so that a wrong object cannot fill the memory. */
const LARGEST_OBJECT = 32 * 1024 * 1024;
/** Enough sockets that no request spends its time to connect in a queue. */
const AGENT = { maxSockets: 128 };
const CONNECTIONS = { connectionTimeout: 10_000, socketTimeout: 30_000, httpAgent: AGENT, httpsAgent: AGENT };

/** The objects below one prefix of one bucket. Nothing here overwrites or deletes. */
export class Bucket {
  readonly traffic: Traffic = { requests: 0, sentBytes: 0, receivedBytes: 0 };

  private constructor(
    private readonly client: S3Client,
    private readonly bucket: string,
    private readonly prefix: string,
    private readonly server: string,
  ) {}

  static async open(home: HomeScope, settings: SyncSettings): Promise<Bucket> {
    const [, bucket, path = ""] = /^s3:\/\/([\w.-]+)(\/[^?#]*)?$/i.exec(settings.url?.trim() ?? "") ?? [];
    const folders = path.split("/").filter(Boolean);
    if (!bucket || folders.some((folder) => /^\.\.?$/.test(folder)))
      throw new BelayError("INVALID_SETTINGS", "sync.url must look like s3://bucket/prefix; a server is sync.endpoint");
    const config = await awsConfig(home, settings);
    const { endpoint } = config;
    if (endpoint && !(/^https?:/i.test(endpoint) && URL.canParse(endpoint)))
      throw new BelayError("INVALID_SETTINGS", "The S3 endpoint must be an address that starts http:// or https://");
    // It warns that its later releases need a newer Node, which says nothing about the bundled one.
    versionNotice.warningEmitted = true;
    const client = new S3Client({
      ...config,
      forcePathStyle: Boolean(endpoint),
      ignoreConfiguredEndpointUrls: true,
      // "auto" would ask the instance metadata address.
      defaultsMode: "standard",
      // Many other servers refuse the newer checksums, and every object is sealed anyway.
      requestChecksumCalculation: "WHEN_REQUIRED",
      responseChecksumValidation: "WHEN_REQUIRED",
      requestHandler: CONNECTIONS,
    });
    const prefix = folders.map((folder) => `${folder}/`).join("");
    return new Bucket(client, bucket, prefix, endpoint ? new URL(endpoint).origin : `Amazon S3 (${config.region})`);
  }

  address(name = ""): string {
    return `s3://${this.bucket}/${this.prefix}${name}`;
  }

  /** Undefined if there is no such object. */
  get(name: string): Promise<Uint8Array | undefined> {
    return this.request("read", name, 404, async () => {
      const { Body } = await this.client.send(new GetObjectCommand(this.at(name)));
      const chunks: Buffer[] = [];
      let size = 0;
      for await (const chunk of Body as AsyncIterable<Buffer>) {
        size += chunk.length;
        if (size > LARGEST_OBJECT) break;
        chunks.push(chunk);
      }
      this.traffic.receivedBytes += size;
      return Buffer.concat(chunks);
    });
  }

  async has(name: string): Promise<boolean> {
    const head = await this.request("read", name, 404, () => this.client.send(new HeadObjectCommand(this.at(name))));
    return head !== undefined;
  }

  /** False if the name is taken. */
  async create(name: string, bytes: Uint8Array): Promise<boolean> {
    const command = new PutObjectCommand({ ...this.at(name), Body: bytes, IfNoneMatch: "*" });
    const put = await this.request("write", name, 412, () => this.client.send(command));
    this.traffic.sentBytes += bytes.length;
    return put !== undefined;
  }

  /** The names that start with `start`. */
  async list(start: string): Promise<string[]> {
    const names: string[] = [];
    let ContinuationToken: string | undefined;
    do {
      const command = new ListObjectsV2Command({ Bucket: this.bucket, Prefix: this.prefix + start, ContinuationToken });
      const page = await this.request("list", start, undefined, () => this.client.send(command));
      for (const { Key = "" } of page?.Contents ?? []) names.push(Key.slice(this.prefix.length));
      ContinuationToken = page?.IsTruncated ? page.NextContinuationToken : undefined;
    } while (ContinuationToken);
    return names;
  }

  close(): void {
    this.client.destroy();
  }

  private at(name: string): { Bucket: string; Key: string } {
    return { Bucket: this.bucket, Key: this.prefix + name };
  }

  /** @param refusal The status that is an answer and no failure. It gives undefined. */
  private async request<T>(
    action: string,
    name: string,
    refusal: number | undefined,
    send: () => Promise<T>,
  ): Promise<T | undefined> {
    this.traffic.requests++;
    try {
      return await send();
    } catch (thrown) {
      const cause = thrown as Partial<S3ServiceException>;
      const status = cause.$metadata?.httpStatusCode;
      if (refusal && status === refusal && cause.name !== "NoSuchBucket") return undefined;
      throw new BelayError("REMOTE_ERROR", this.describe(cause, `${action} ${this.address(name)}`), { cause });
    }
  }

  private describe(error: Partial<S3ServiceException>, action: string): string {
    const { server, bucket } = this;
    const status = error.$metadata?.httpStatusCode;
    const isSilent = error.name === "TimeoutError" && !codeOf(error);
    const said = isSilent ? "it does not answer" : oneLine(error.message || codeOf(error) || "", 200);
    if (error.name === "NoSuchBucket") return `There is no bucket "${bucket}" at ${server}; create it, or fix sync.url`;
    if (error.name === "CredentialsProviderError") return `Cannot get the AWS credentials: ${said}`;
    if (status === 401 || status === 403)
      return `${server} refused to ${action} (${error.name}); check the AWS credentials and what they allow`;
    if (status === 301 || error.name === "AuthorizationHeaderMalformed")
      return `The bucket "${bucket}" lies in another region; set sync.region`;
    if (status) return `${server} failed to ${action}: ${said} (HTTP ${status})`;
    return `Cannot reach ${server}: ${said}. Nothing is lost, and the next run goes on from here`;
  }
}
