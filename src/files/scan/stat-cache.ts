import { readIfExists } from "../../disk/read.js";
import { quietly, replaceFile } from "../../disk/write.js";
import { sha256 } from "../entry.js";
import { parentPath } from "../paths.js";
import { allFolders, type Folder } from "./folder.js";
import { STAMP_SIZE } from "./stamps.js";

// The file: a check (64 hex digits), the stamps' length in bytes (8 digits, hex), the stamps, and the folders as JSON.
// It is never synced, so the check covers all of it, and the key that it was made for.
const CHECK_SIZE = 64;
const HEADER_SIZE = CHECK_SIZE + 8;

type Row = [path: string, hash: string, names: string, files: number, bytes: number];

function checkOf(key: string, body: Buffer): string {
  return sha256(key + sha256(body));
}

/** `key` stands for everything besides the files themselves that the result depends on. */
export function saveStatCache(file: string, key: string, top: Folder): void {
  const folders = allFolders(top);
  const rows = folders.map(({ path, hash, names, files, bytes }): Row => [path, hash, names.join("/"), files, bytes]);
  const stamps = new Float64Array(folders.reduce((sum, folder) => sum + folder.stamps.length, 0));
  let at = 0;
  for (const folder of folders) {
    stamps.set(folder.stamps, at);
    at += folder.stamps.length;
  }
  const length = Buffer.from(stamps.byteLength.toString(16).padStart(8, "0"));
  const body = Buffer.concat([length, new Uint8Array(stamps.buffer), Buffer.from(JSON.stringify(rows))]);
  quietly(() => replaceFile(file, [Buffer.from(checkOf(key, body)), body], { sync: "none" }));
}

/** Undefined if there is no cache, or it is damaged or was made for another key. */
export function loadStatCache(file: string, key: string): Folder | undefined {
  const bytes = readIfExists(file);
  if (!bytes || bytes.toString("latin1", 0, CHECK_SIZE) !== checkOf(key, bytes.subarray(CHECK_SIZE))) return undefined;
  const rowsAt = HEADER_SIZE + Number.parseInt(bytes.toString("latin1", CHECK_SIZE, HEADER_SIZE), 16);
  const stamps = new Float64Array(new Uint8Array(bytes.subarray(HEADER_SIZE, rowsAt)).buffer);
  const folders = new Map<string, Folder>();
  let at = 0;
  for (const row of JSON.parse(bytes.toString("utf8", rowsAt)) as Row[]) {
    const path = row[0];
    const names = row[2] ? row[2].split("/") : [];
    const own = stamps.subarray(at, at + names.length * STAMP_SIZE);
    at += own.length;
    const folder: Folder = {
      path,
      hash: row[1],
      names,
      stamps: own,
      entries: undefined,
      children: new Map(),
      unreadable: [],
      files: row[3],
      bytes: row[4],
    };
    folders.get(parentPath(path))?.children.set(path.slice(path.lastIndexOf("/") + 1), folder);
    folders.set(path, folder);
  }
  return folders.get("");
}
