import { statSync } from "node:fs";
import { join, resolve } from "node:path";
import { readIfExists } from "../disk/read.js";

export interface GitHead {
  /** "HEAD" when detached. */
  branch: string;
  /** Null before the first commit, and in a repository that keeps its refs in a reftable. */
  commit: string | null;
}

/** Git's files are only ever read, and git itself need not be installed. */
function readText(path: string): string | undefined {
  try {
    return readIfExists(path)?.toString().trim();
  } catch {
    return undefined;
  }
}

/** A worktree's `.git` is a file that names its own folder, which in turn names the shared one. */
export function gitFolders(root: string): { own: string; common: string } | undefined {
  const dotGit = join(root, ".git");
  const stats = statSync(dotGit, { throwIfNoEntry: false });
  if (!stats) return undefined;
  if (stats.isDirectory()) return { own: dotGit, common: dotGit };
  const own = resolve(root, readText(dotGit)?.replace(/^gitdir:\s*/, "") ?? ".git");
  return { own, common: resolve(own, readText(join(own, "commondir")) ?? ".") };
}

export function readGitHead(root: string): GitHead | null {
  const folders = gitFolders(root);
  const head = folders && readText(join(folders.own, "HEAD"));
  if (!head) return null;
  if (!head.startsWith("ref:")) return { branch: "HEAD", commit: head };
  const ref = head.slice("ref:".length).trim();
  const commit = readText(join(folders.common, ref)) ?? packedRef(folders.common, ref);
  return { branch: ref.replace(/^refs\/heads\//, ""), commit: commit && /^[0-9a-f]+$/.test(commit) ? commit : null };
}

function packedRef(folder: string, ref: string): string | undefined {
  const refs = `\n${readText(join(folder, "packed-refs")) ?? ""}\n`;
  const end = refs.indexOf(` ${ref}\n`);
  return end < 0 ? undefined : refs.slice(refs.lastIndexOf("\n", end) + 1, end);
}

/** The repository's own ignore rules, which are not checked in. */
export function readGitExcludes(root: string): string {
  const folders = gitFolders(root);
  return (folders && readText(join(folders.common, "info", "exclude"))) ?? "";
}
