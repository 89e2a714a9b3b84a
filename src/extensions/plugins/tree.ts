import { createHash } from "node:crypto";
import fs from "node:fs";
import { dirname, join, relative } from "node:path";
import { sys } from "../../disk/sys.js";
import {
  ensureFolder,
  PRIVATE_FILE,
  PRIVATE_FOLDER,
  quietly,
  remove,
  syncFolder,
  temporaryPath,
  writeAll,
} from "../../disk/write.js";
import { BelayError, codeOf, explain } from "../../errors.js";
import { isWithin } from "../../files/paths.js";

/** A path relative to the tree's root. Folders come before what they hold. */
export type TreeEntry = { path: string } & (
  | { kind: "folder" }
  | { kind: "file"; executable: boolean }
  | { kind: "link"; target: string }
);

const MAX_ENTRIES = 50_000;
const MAX_BYTES = 500_000_000;
const PARALLEL_SYNCS = 32;

/** What a folder holds, except `.git`, `skipped`, and things that are no file, folder or link. */
export function listTree(root: string, skipped?: string): TreeEntry[] {
  const entries: TreeEntry[] = [];
  let bytes = 0;
  function visit(folder: string): void {
    for (const name of fs.readdirSync(join(root, folder)).sort()) {
      const path = join(folder, name);
      const full = join(root, path);
      if (name === ".git" || full === skipped) continue;
      const stats = fs.lstatSync(full);
      bytes += stats.isFile() ? stats.size : 0;
      if (entries.length >= MAX_ENTRIES || bytes > MAX_BYTES) {
        throw new BelayError("LIMIT_EXCEEDED", `${root} holds more than 50,000 files or 500 MB`);
      }
      if (stats.isFile()) entries.push({ path, kind: "file", executable: (stats.mode & 0o100) !== 0 });
      if (stats.isSymbolicLink()) entries.push({ path, kind: "link", target: fs.readlinkSync(full) });
      if (stats.isDirectory()) {
        entries.push({ path, kind: "folder" });
        visit(path);
      }
    }
  }
  visit("");
  return entries;
}

/** Points each link straight at what it leads to, drops those that lead nowhere, and refuses any that leaves `root`. */
export function confineLinks(root: string, entries: TreeEntry[]): TreeEntry[] {
  return entries.flatMap((entry): TreeEntry[] => {
    if (entry.kind !== "link") return [entry];
    const link = join(root, entry.path);
    if (!fs.existsSync(link)) return [];
    const real = fs.realpathSync.native(link);
    if (!isWithin(real, root)) throw new BelayError("INVALID_INPUT", `${link} is a link that leads outside its plugin`);
    return [{ ...entry, target: relative(dirname(link), real) || "." }];
  });
}

export function digestOf(root: string, entries: TreeEntry[], extra: unknown): string {
  const hash = createHash("sha256").update(JSON.stringify([entries, extra]));
  for (const { path, kind } of entries) {
    const bytes = kind === "file" ? fs.readFileSync(join(root, path)) : Buffer.alloc(0);
    hash.update(`${bytes.length}\0`).update(bytes);
  }
  return hash.digest("hex");
}

export function copyTree(from: string, entries: TreeEntry[], to: string): void {
  for (const entry of entries) {
    const path = join(to, entry.path);
    if (entry.kind === "folder") sys.mkdir(path, PRIVATE_FOLDER);
    else if (entry.kind === "link") sys.symlink(entry.target, path);
    else {
      const fd = sys.open(path, "wx", entry.executable ? PRIVATE_FOLDER : PRIVATE_FILE);
      try {
        writeAll(fd, fs.readFileSync(join(from, entry.path)));
      } finally {
        sys.close(fd);
      }
    }
  }
}

/**
 * Lets `fill` write a folder out of sight, and then gives it the name that `fill` returns, in `parent`. Once a
 * folder has its name it is whole and survives power loss, so one that is there already is kept.
 */
export async function publishFolder(
  parent: string,
  fill: (staging: string) => string | Promise<string>,
): Promise<string> {
  const staging = temporaryPath(join(parent, "new"));
  try {
    ensureFolder(staging);
    const folder = join(parent, await fill(staging));
    if (!fs.existsSync(folder)) {
      await seal(staging);
      sys.rename(staging, folder);
    }
    syncFolder(parent);
    return folder;
  } catch (error) {
    throw explain(error);
  } finally {
    quietly(() => remove(staging));
  }
}

/** Takes the folder's name away first, so that a crash cannot leave half of it passing for whole. */
export function discardFolder(folder: string): void {
  const doomed = temporaryPath(folder);
  try {
    sys.rename(folder, doomed);
  } catch (error) {
    if (codeOf(error) === "ENOENT") return;
    throw explain(error);
  }
  syncFolder(dirname(folder));
  remove(doomed);
}

/** Makes everything in a folder private and durable. */
async function seal(root: string): Promise<void> {
  const entries: TreeEntry[] = [{ path: "", kind: "folder" }, ...listTree(root).filter(({ kind }) => kind !== "link")];
  async function sealOne(entry: TreeEntry): Promise<void> {
    const path = join(root, entry.path);
    sys.chmod(path, entry.kind === "file" && !entry.executable ? PRIVATE_FILE : PRIVATE_FOLDER);
    const fd = sys.open(path, "r");
    try {
      await sys.syncAsync(fd);
    } finally {
      sys.close(fd);
    }
  }
  for (let at = 0; at < entries.length; at += PARALLEL_SYNCS) {
    await Promise.all(entries.slice(at, at + PARALLEL_SYNCS).map(sealOne));
  }
}
