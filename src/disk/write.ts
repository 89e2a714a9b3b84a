import fs from "node:fs";
import { basename, dirname, join } from "node:path";
import { attempt, codeOf } from "../errors.js";
import { ifExists, listFolder } from "./read.js";
import { sys } from "./sys.js";

export const PRIVATE_FILE = 0o600;
export const PRIVATE_FOLDER = 0o700;

export function writeAll(fd: number, bytes: Uint8Array, position: number | null = null): void {
  let done = sys.write(fd, bytes, position);
  while (done < bytes.length) done += sys.write(fd, bytes.subarray(done), position === null ? null : position + done);
}

/** Makes the folder's entries, as they are now, survive power loss. */
export function syncFolder(path: fs.PathLike): void {
  attempt(`sync ${path}`, () => {
    const fd = sys.open(path, "r");
    try {
      sys.sync(fd);
    } finally {
      sys.close(fd);
    }
  });
}

/** Creates a folder and its missing parents, durably. */
export function ensureFolder(path: string, mode = PRIVATE_FOLDER): void {
  if (fs.existsSync(path)) return;
  ensureFolder(dirname(path), mode);
  attempt(`create ${path}`, () => {
    try {
      sys.mkdir(path, mode);
    } catch (error) {
      if (codeOf(error) !== "EEXIST") throw error;
    }
    try {
      syncFolder(dirname(path));
    } catch (error) {
      // Left in place, it would pass for durable the next time.
      quietly(() => sys.rmdir(path));
      throw error;
    }
  });
}

/** A name beside `path` that no other writer uses. Cleanup knows abandoned ones by `isTemporary`. */
export function temporaryPath(path: string): string {
  const unique = `${process.pid}-${Math.random().toString(36).slice(2, 10)}`;
  return join(dirname(path), `.${basename(path).slice(0, 40)}.${unique}.tmp`);
}

export function isTemporary(name: string): boolean {
  return /^\..*\.\d+-[a-z0-9]*\.tmp$/.test(name);
}

export interface ReplaceOptions {
  /** What is synced: "all" by default; "file" when the caller syncs the folder itself; "none" for caches. */
  sync?: "all" | "file" | "none";
  mode?: number;
}

/** Replaces a file in one step: a reader, a crash or a failure sees either the old bytes or the new. */
export function replaceFile(
  path: string,
  content: string | Uint8Array | Iterable<Uint8Array>,
  { sync = "all", mode = PRIVATE_FILE }: ReplaceOptions = {},
): void {
  ensureFolder(dirname(path));
  const whole = typeof content === "string" ? Buffer.from(content) : content;
  const temporary = temporaryPath(path);
  attempt(`write ${path}`, () => {
    try {
      const fd = sys.open(temporary, "wx", mode);
      try {
        for (const part of whole instanceof Uint8Array ? [whole] : whole) writeAll(fd, part);
        if (sync !== "none") sys.syncData(fd);
      } finally {
        sys.close(fd);
      }
      sys.rename(temporary, path);
    } catch (error) {
      quietly(() => sys.unlink(temporary));
      throw error;
    }
    if (sync === "all") syncFolder(dirname(path));
  });
}

/** Removes a file, a link or a whole folder. Links are not followed, and a missing path is fine. */
export function remove(path: string): void {
  const stats = ifExists(() => fs.lstatSync(path));
  if (!stats) return;
  for (const name of stats.isDirectory() ? listFolder(path) : []) remove(join(path, name));
  attempt(`remove ${path}`, () => ifExists(() => (stats.isDirectory() ? sys.rmdir(path) : sys.unlink(path))));
}

/** For caches and for tidying up after a failure, where a system error must not replace the real outcome. */
export function quietly(work: () => void): void {
  try {
    work();
  } catch (error) {
    if (!codeOf(error)) throw error;
  }
}
