import { isUtf8 } from "node:buffer";
import fs from "node:fs";

// A file name is any bytes. Those that are not UTF-8 are held in strings as the lone surrogates U+DC80 to U+DCFF,
// which no valid name decodes to, so every name survives JSON and comes back exactly.
const ESCAPE = 0xdc00;
const ESCAPED_BYTE = /([\udc80-\udcff])/u;
const REPLACEMENT = "\ufffd";

export function nameFromBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  let name = "";
  for (let at = 0; at < bytes.length; ) {
    const width = [1, 2, 3, 4].find((count) => isUtf8(bytes.subarray(at, at + count)));
    name += width ? bytes.toString("utf8", at, at + width) : String.fromCharCode(ESCAPE + (bytes[at] as number));
    at += width ?? 1;
  }
  return name;
}

/** The form of a path that `node:fs` takes. */
export function native(path: string): string | Buffer {
  if (path.isWellFormed()) return path;
  const toBytes = (part: string, index: number): Buffer =>
    index % 2 ? Buffer.of(part.charCodeAt(0) - ESCAPE) : Buffer.from(part);
  return Buffer.concat(path.split(ESCAPED_BYTE).map(toBytes));
}

export function readNames(folder: string): string[] {
  const names = fs.readdirSync(native(folder));
  if (!names.some((name) => name.includes(REPLACEMENT))) return names;
  return fs.readdirSync(native(folder), "buffer").map(nameFromBytes);
}

export function readLink(path: string): string {
  return nameFromBytes(fs.readlinkSync(native(path), "buffer"));
}

const NO_THROW = { throwIfNoEntry: false } as const;

/** Undefined if nothing is there. Links are not followed. */
export function lstat(path: string): fs.Stats | undefined {
  try {
    return fs.lstatSync(native(path), NO_THROW);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOTDIR") return undefined;
    throw error;
  }
}

// Stored paths are relative to the project, with "" for its root, or absolute outside it.

export function childPath(folder: string, name: string): string {
  return folder === "" ? name : folder === "/" ? `/${name}` : `${folder}/${name}`;
}

export function parentPath(path: string): string {
  const slash = path.lastIndexOf("/");
  return slash === 0 ? "/" : path.slice(0, Math.max(slash, 0));
}

/** The folders above a path, nearest first, short of the project's root and of "/". */
export function ancestorsOf(path: string): string[] {
  const ancestors: string[] = [];
  for (let above = parentPath(path); above !== "" && above !== "/"; above = parentPath(above)) ancestors.push(above);
  return ancestors;
}

export function absolutePath(root: string, path: string): string {
  return path.startsWith("/") ? path : path === "" ? root : childPath(root, path);
}

export function storedPath(root: string, absolute: string): string {
  return isWithin(absolute, root) ? absolute.slice(root === "/" ? 1 : root.length + 1) : absolute;
}

export function isWithin(path: string, folder: string): boolean {
  return path === folder || (folder === "" ? !path.startsWith("/") : path.startsWith(childPath(folder, "")));
}

/** Whether a path from a record is in its plain form, so that it cannot lead anywhere but where it says. */
export function isPlainPath(path: string): boolean {
  return path.replace(/^\//, "").split("/").every(isPlainName);
}

export function isPlainName(name: string): boolean {
  return name !== "" && name !== "." && name !== ".." && !name.includes("/") && !name.includes("\0");
}
