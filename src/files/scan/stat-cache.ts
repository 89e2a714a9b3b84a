import { readIfExists } from "../../disk/read.js";
import { quietly, replaceFile } from "../../disk/write.js";
import { VERSION } from "../../version.js";
import { sha256 } from "../entry.js";
import { parentPath } from "../paths.js";
import type { Inventory } from "../store/store.js";
import { Folder, joinStamps } from "./folder.js";

// The file: a check (64 hex digits), the stamps' length in bytes (8 digits, hex), the stamps, and the folders as JSON.
// It is never synced, so the check covers all of it, and the version and key that it was made for.
const CHECK_SIZE = 64;
const HEADER_SIZE = CHECK_SIZE + 8;

interface Remembered {
  top: Folder;
  inventory: Inventory | undefined;
}

type Row = [path: string, hash: string, names: string, stampNumbers: number, files: number, bytes: number];

function checkOf(key: string, body: Buffer): string {
  return sha256(VERSION + key + sha256(body));
}

/** `key` stands for everything besides the files themselves that the result depends on. */
export function saveStatCache(file: string, key: string, { top, inventory }: Remembered): void {
  const folders = top.all();
  const rows = folders.map(
    ({ path, hash, joinedNames, stamps, files, bytes }): Row => [path, hash, joinedNames, stamps.length, files, bytes],
  );
  const { stamps } = joinStamps(folders);
  const length = Buffer.from(stamps.byteLength.toString(16).padStart(8, "0"));
  const body = Buffer.concat([length, new Uint8Array(stamps.buffer), Buffer.from(JSON.stringify({ rows, inventory }))]);
  quietly(() => replaceFile(file, [Buffer.from(checkOf(key, body)), body], { sync: "none" }));
}

/** Undefined if there is no cache, or it is damaged or was made for another key. */
export function loadStatCache(file: string, key: string): Remembered | undefined {
  const bytes = readIfExists(file);
  if (!bytes || bytes.toString("latin1", 0, CHECK_SIZE) !== checkOf(key, bytes.subarray(CHECK_SIZE))) return undefined;
  const rowsAt = HEADER_SIZE + Number.parseInt(bytes.toString("latin1", CHECK_SIZE, HEADER_SIZE), 16);
  const folders = new Map<string, Folder>();
  // A Buffer starts at a multiple of eight bytes, and the header's size is one too.
  let at = bytes.byteOffset + HEADER_SIZE;
  const { rows, inventory } = JSON.parse(bytes.toString("utf8", rowsAt)) as Remembered & { rows: Row[] };
  for (const row of rows) {
    const path = row[0];
    const folder = new Folder(path, row[2], new Float64Array(bytes.buffer, at, row[3]));
    at += row[3] * 8;
    folder.hash = row[1];
    folder.files = row[4];
    folder.bytes = row[5];
    folders.get(parentPath(path))?.addChild(path.slice(path.lastIndexOf("/") + 1), folder);
    folders.set(path, folder);
  }
  return { top: folders.get("") as Folder, inventory };
}
