import fs from "node:fs";
import { ifExists, withFile } from "../disk/read.js";
import { attempt, BelayError } from "../errors.js";

const MAX_TEXT_FILE_BYTES = 10_000_000;

interface Encoding {
  name: string;
  mark: number[];
  encode(text: string): Buffer;
}

const ENCODINGS: Encoding[] = [
  { name: "utf-16le", mark: [0xff, 0xfe], encode: (text) => Buffer.from(text, "utf16le") },
  { name: "utf-16be", mark: [0xfe, 0xff], encode: (text) => Buffer.from(text, "utf16le").swap16() },
  { name: "utf-8", mark: [0xef, 0xbb, 0xbf], encode: (text) => Buffer.from(text) },
  { name: "utf-8", mark: [], encode: (text) => Buffer.from(text) },
];

export interface TextFile {
  /** Without its byte order mark. Line ends are as they were saved. */
  text: string;
  /** Turns changed text into bytes of the file's own encoding. */
  encode(text: string): Uint8Array;
}

/** A text file as people save it: UTF-8, or UTF-16 with its byte order mark. Undefined if it is missing. */
export async function readText(path: string): Promise<string | undefined> {
  return (await readTextFile(path))?.text;
}

export async function readTextFile(path: string): Promise<TextFile | undefined> {
  const bytes = attempt(`read ${path}`, () => ifExists(() => readRegularFile(path)));
  if (!bytes) return undefined;
  const encoding = ENCODINGS.find(({ mark }) => mark.every((byte, at) => bytes[at] === byte)) as Encoding;
  const text = decode(bytes, encoding.name);
  if (text === undefined || text.includes("\0")) {
    throw new BelayError("UNREADABLE", `${path} is neither UTF-8 nor UTF-16 with a byte order mark; save it as UTF-8`);
  }
  return { text, encode: (changed) => Buffer.concat([Buffer.from(encoding.mark), encoding.encode(changed)]) };
}

function decode(bytes: Buffer, encoding: string): string | undefined {
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

/** A cloned project can hold a link to a pipe or a device, which would be read for ever. */
function readRegularFile(path: string): Buffer {
  const read = (fd: number): Buffer => {
    const stats = fs.fstatSync(fd);
    if (!stats.isFile()) throw new BelayError("UNREADABLE", `${path} is not a regular file`);
    if (stats.size > MAX_TEXT_FILE_BYTES) throw new BelayError("LIMIT_EXCEEDED", `${path} is larger than 10 MB`);
    return fs.readFileSync(fd);
  };
  return withFile(path, read, fs.constants.O_RDONLY | fs.constants.O_NONBLOCK);
}
