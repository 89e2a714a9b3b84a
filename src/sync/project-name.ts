import { join, resolve } from "node:path";
import { readIfExists } from "../disk/read.js";
import { replaceFile } from "../disk/write.js";
import { BelayError } from "../errors.js";
import { sha256 } from "../files/entry.js";
import { gitFolders } from "../files/git.js";
import type { Home } from "../home/home.js";
import type { Project } from "../home/project.js";
import type { SyncSettings } from "../settings/types.js";

const HOW_TO_NAME = "`belay trust` and `belay config set sync.project NAME --scope local`";

/** What a project is called on every machine: the name that the user gave, else its git remote. */
export function projectName(root: string, { project }: SyncSettings): string {
  const name = project?.trim().normalize();
  if (name) return name;
  const remote = remoteName(root);
  if (remote) return remote;
  throw new BelayError(
    "INVALID_SETTINGS",
    `${root} has no git remote to be recognised by; name it with ${HOW_TO_NAME}`,
  );
}

/** A name in the home's own settings applies to every project, and would mix them all. The first to use it keeps it. */
export async function requireOwnName(home: Home, project: Project, name: string): Promise<void> {
  const { layers } = await project.config.settings();
  const scope = layers.findLast(({ values }) => values.sync?.project?.trim())?.scope;
  if (scope !== "user" && scope !== "machine") return;
  const file = join(home.dir, "sync", "names", sha256(name));
  const fingerprint = (root: string): string => sha256(remoteName(root) ?? root);
  const owner = readIfExists(file)?.toString();
  if (owner === fingerprint(project.path)) return;
  const other = (await home.listProjects()).find(({ path, exists }) => exists && fingerprint(path) === owner);
  if (!other) return replaceFile(file, fingerprint(project.path));
  throw new BelayError(
    "INVALID_SETTINGS",
    `sync.project in the ${scope} settings gives this project the name "${name}", which ${other.path} has. Unset it there, and name each project that needs it with ${HOW_TO_NAME}`,
  );
}

function remoteName(root: string): string | undefined {
  const url = remoteUrl(root);
  return url && normalRemote(url, root);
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
