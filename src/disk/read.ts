import fs from "node:fs";
import { join } from "node:path";
import { BelayError, codeOf } from "../errors.js";

/** The result of `work`, or undefined if the path that it uses does not exist. */
export function ifExists<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    const code = codeOf(error instanceof BelayError ? error.cause : error);
    if (code === "ENOENT" || code === "ENOTDIR") return undefined;
    throw error;
  }
}

export function readIfExists(path: fs.PathLike): Buffer | undefined {
  return ifExists(() => fs.readFileSync(path));
}

/** The names in a folder; none if it does not exist. */
export function listFolder(path: string): string[] {
  return ifExists(() => fs.readdirSync(path)) ?? [];
}

/** Parses a JSON file of Belay's own. Undefined if it is missing or does not parse. */
export function readJson<T>(path: string): T | undefined {
  const bytes = readIfExists(path);
  return bytes && parseJson<T>(bytes.toString());
}

export function parseJson<T>(text: string): T | undefined {
  try {
    return JSON.parse(text) as T;
  } catch {
    return undefined;
  }
}

/** Up to `length` bytes from `position`; fewer only at the end of the file. */
export function readRange(fd: number, position: number, length: number): Buffer {
  return readInto(fd, Buffer.allocUnsafe(length), position);
}

/** Fills `buffer` from `position` and returns the part that was filled. */
export function readInto(fd: number, buffer: Buffer, position: number): Buffer {
  let filled = 0;
  while (filled < buffer.length) {
    const count = fs.readSync(fd, buffer, filled, buffer.length - filled, position + filled);
    if (count === 0) return buffer.subarray(0, filled);
    filled += count;
  }
  return buffer;
}

export function withFile<T>(path: fs.PathLike, work: (fd: number) => T, flags: string | number = "r"): T {
  const fd = fs.openSync(path, flags);
  try {
    return work(fd);
  } finally {
    fs.closeSync(fd);
  }
}

/** The bytes in a file, or in all that a folder holds. */
export function sizeOf(path: string): number {
  const stats = ifExists(() => fs.lstatSync(path));
  if (!stats?.isDirectory()) return stats?.size ?? 0;
  return listFolder(path).reduce((sum, name) => sum + sizeOf(join(path, name)), 0);
}
