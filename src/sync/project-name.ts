import { join, resolve } from "node:path";
import { readIfExists } from "../disk/read.js";
import { BelayError } from "../errors.js";
import { gitFolders } from "../files/git.js";
import type { SyncSettings } from "../settings/types.js";

/** What a project is called on every machine: the name that the user gave, else its git remote. */
export function projectName(root: string, { project }: SyncSettings): string {
  const name = project?.trim().normalize();
  if (name) return name;
  const url = remoteUrl(root);
  if (url) return normalRemote(url, root);
  throw new BelayError(
    "INVALID_SETTINGS",
    `${root} has no git remote to be recognised by; name it with \`belay trust\` and \`belay config set sync.project NAME --scope local\``,
  );
}

/** That of `origin`, else of the first remote. Git itself need not be installed. */
function remoteUrl(root: string): string | undefined {
  const folders = gitFolders(root);
  const config = (folders && readIfExists(join(folders.common, "config"))?.toString()) ?? "";
  const urls = new Map<string, string>();
  let remote: string | undefined;
  for (const line of config.split("\n")) {
    if (line.trimStart().startsWith("[")) remote = /^\s*\[remote\s+"(.*)"\]/i.exec(line)?.[1];
    const url = /^\s*url\s*=((?:"[^"]*"|[^"#;])*)/i.exec(line)?.[1]?.trim().replaceAll('"', "");
    if (remote !== undefined && url && !urls.has(remote)) urls.set(remote, url);
  }
  return urls.get("origin") ?? [...urls.values()][0];
}

/** "host/path", whatever the protocol, port and credentials. A remote on this machine is named by its path. */
export function normalRemote(url: string, root: string): string {
  const [, host, path = ""] =
    /^[a-z][\w+.-]*:\/\/(?:[^/]*@)?(\[[^\]]*\]|[^/:]*)[^/]*([^?#]*)/i.exec(url) ??
    /^(?:[^/]*@)?(\[[^\]]*\]|[^/:]+):(.*)/.exec(url) ??
    [];
  const whole = host === undefined ? resolve(root, url) : `${host.toLowerCase()}/${path}`;
  return whole.replace(/\/+/g, "/").replace(/\/?(\.git)?\/?$/, "");
}
