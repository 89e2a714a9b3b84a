import { execFile } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { ensureFolder, remove } from "../../disk/write.js";
import { BelayError, explain } from "../../errors.js";
import type { HomeScope } from "../../scope.js";
import { type GitSource, pluginsPath } from "./registry.js";
import { publishFolder } from "./tree.js";

const COMMIT = /^[0-9a-f]{40}$/;
const REMOTE_URL = /^(?:(?:https?|ssh|git):\/\/[^\s-]\S*|\w[\w.-]*@\w[\w.-]*:[^\s-]\S*)$/;
const GITHUB_NAME = /^\w[\w-]*\/[\w.-]+$/;
/** Set when Belay runs under a git hook. They would turn git on the user's own repository. */
const REPOSITORY_VARIABLE = /^GIT_(DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|NAMESPACE|.*OBJECT_DIRECTOR.*)$/;
const TIMEOUT_MS = 300_000;

/** A source that git can take only as an address and a name, never as an option or a program to run. */
export function gitSource(address: string, ref?: string): GitSource {
  const url = GITHUB_NAME.test(address) ? `https://github.com/${address.replace(/\.git$/, "")}.git` : address;
  if (/^[a-z]+:\/\/[^/]*:[^/]*@|^https?:\/\/[^/]*@/.test(url)) {
    throw new BelayError("INVALID_INPUT", "A git URL may not hold credentials; give them to git's credential helper");
  }
  if (/\p{Cc}/u.test(url) || !(REMOTE_URL.test(url) || isLocalUrl(url))) {
    throw new BelayError("INVALID_INPUT", `${JSON.stringify(address)} is not a folder, a git URL or owner/repository`);
  }
  if (ref !== undefined && !/^\w[\w./@+-]*$/.test(ref)) {
    throw new BelayError("INVALID_INPUT", `${JSON.stringify(ref)} is not a branch, a tag or a commit`);
  }
  return { source: "git", url, ref };
}

export function isLocalUrl(url: string): boolean {
  return url.startsWith("file://") || url.startsWith("/");
}

export function checkoutFolder(home: HomeScope, commit: string): string {
  if (!COMMIT.test(commit)) throw new BelayError("DAMAGED", `${JSON.stringify(commit)} is not a commit id`);
  return pluginsPath(home, "marketplaces", commit);
}

/**
 * Makes sure that the source's files are in their `checkoutFolder`, and returns the commit. `known` is the one that
 * was last fetched: it is used as it is unless `refresh` is set, and even then nothing is fetched if it is current.
 */
export async function checkOut(
  home: HomeScope,
  { url, ref = "HEAD" }: GitSource,
  { known, refresh }: { known?: string | undefined; refresh: boolean },
): Promise<string> {
  const isHeld = (commit: string | undefined): commit is string => !!commit && existsSync(checkoutFolder(home, commit));
  const parent = pluginsPath(home, "marketplaces");
  ensureFolder(parent);
  if (!refresh && isHeld(known)) return known;
  const current = COMMIT.test(ref) ? ref : known && (await remoteCommit(home, url, ref, parent));
  if (isHeld(current)) return current;
  let commit = "";
  await publishFolder(parent, async (staging) => {
    await git(home, url, staging, ["init", "--quiet", "--template="]);
    await git(home, url, staging, ["fetch", "--quiet", "--depth=1", "--no-tags", "--no-auto-gc", "--", url, ref]);
    await git(home, url, staging, ["checkout", "--quiet", "--detach", "FETCH_HEAD"]);
    commit = (await git(home, url, staging, ["rev-parse", "HEAD"])).trim();
    remove(join(staging, ".git"));
    return commit;
  });
  return commit;
}

async function remoteCommit(home: HomeScope, url: string, ref: string, cwd: string): Promise<string | undefined> {
  const lines = (await git(home, url, cwd, ["ls-remote", "--", url, ref, `${ref}^{}`])).split("\n");
  const commits = new Map(lines.map((line) => line.split("\t").reverse() as [string, string]));
  const names = [`${ref}^{}`, ref, `refs/tags/${ref}^{}`, `refs/tags/${ref}`, `refs/heads/${ref}`];
  return names.map((name) => commits.get(name)).find(Boolean);
}

function git(home: HomeScope, url: string, cwd: string, args: string[]): Promise<string> {
  const env = {
    ...Object.fromEntries(Object.entries(home.env).filter(([name]) => !REPOSITORY_VARIABLE.test(name))),
    GIT_ALLOW_PROTOCOL: "https:http:ssh:git:file",
    GIT_CEILING_DIRECTORIES: home.dir,
    GIT_TERMINAL_PROMPT: "0",
  };
  const all = ["-c", "core.hooksPath=/dev/null", "-c", "core.autocrlf=false", "-c", "core.fsmonitor=false", ...args];
  return new Promise((resolve, reject) => {
    execFile("git", all, { cwd, env, timeout: TIMEOUT_MS }, (error, stdout, stderr) => {
      if (!error) return resolve(stdout);
      if (error.syscall) return reject(explain(error, "start git"));
      const reason = error.killed ? "it took over five minutes" : stderr.trim().replace(/^fatal: |\n.*/gs, "");
      reject(new BelayError("REMOTE_ERROR", `Cannot fetch ${url}: ${reason || "git failed"}`));
    });
  });
}
