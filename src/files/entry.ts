import { createHash } from "node:crypto";

export type SkipReason =
  | "too-large"
  | "ignored"
  | "dependencies"
  | "cache"
  | "excluded"
  | "git"
  | "private"
  | "special"
  | "unreadable"
  | "moved-in"
  | "database-in-use";

export type FileEntry = { type: "file"; hash: string; mode: number };
export type LinkEntry = { type: "link"; target: string };
/** `tree` is set inside a checkpoint. In a change, a folder stands for itself alone. */
export type FolderEntry = { type: "folder"; mode: number; tree?: string };
/** Something is there, but its content was not saved. `stamp` tells whether it changed, and follows it if it moves. */
export type SkippedEntry = { type: "skipped"; reason: SkipReason; stamp: string };

export type Entry = FileEntry | LinkEntry | FolderEntry | SkippedEntry;

/** What is at a path; null if nothing is. */
export type State = Entry | null;

export interface Change {
  path: string;
  before: State;
  after: State;
}

export const MODE_BITS = 0o7777;

export function sha256(bytes: string | Uint8Array): string {
  return createHash("sha256").update(bytes).digest("hex");
}

export function isHash(text: unknown): text is string {
  return typeof text === "string" && /^[0-9a-f]{64}$/.test(text);
}

/** Compares the paths themselves: two folders are the same whatever they hold. */
export function sameState(a: State, b: State): boolean {
  if (a === null || b === null) return a === b;
  if (a.type === "file") return b.type === "file" && a.hash === b.hash && a.mode === b.mode;
  if (a.type === "link") return b.type === "link" && a.target === b.target;
  if (a.type === "folder") return b.type === "folder" && a.mode === b.mode;
  return b.type === "skipped" && a.stamp === b.stamp;
}

export function skippedEntry(
  reason: SkipReason,
  stats: { isDirectory(): boolean; ino: number; size: number; mtimeMs: number; birthtimeMs: number },
): SkippedEntry {
  const stamp = stats.isDirectory()
    ? `${stats.ino}:${stats.birthtimeMs}`
    : `${stats.ino}:${stats.size}:${stats.mtimeMs}`;
  return { type: "skipped", reason, stamp };
}

export function byPath(a: { path: string }, b: { path: string }): number {
  return a.path < b.path ? -1 : a.path > b.path ? 1 : 0;
}
