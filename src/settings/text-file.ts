import { isUtf8 } from "node:buffer";
import fs from "node:fs";
import { ifExists, withFile } from "../disk/read.js";
import { attempt, BelayError } from "../errors.js";

export const MAX_TEXT_FILE_BYTES = 10_000_000;

export interface TextFile {
  /** Without its byte order mark. Line ends are as they were saved. */
  text: string;
  /** Turns changed text into bytes of the file's own encoding. */
  encode(text: string): Uint8Array;
}

/** A text file as people save it: UTF-8 or UTF-16, with or without a byte order mark. Undefined if it is missing. */
export async function readText(path: string): Promise<string | undefined> {
  return (await readTextFile(path))?.text;
}

export async function readTextFile(path: string): Promise<TextFile | undefined> {
  const bytes = attempt(`read ${path}`, () => ifExists(() => readRegularFile(path)));
  if (!bytes) return undefined;
  const mark = (text: string): string => (text.startsWith("\ufeff") ? "\ufeff" : "");
  const file = (whole: string, encode: TextFile["encode"]): TextFile => ({
    text: whole.slice(mark(whole).length),
    encode: (text) => encode(mark(whole) + text),
  });
  if (isUtf8(bytes) && !bytes.includes(0)) return file(bytes.toString(), (text) => Buffer.from(text));
  const { utf16be, utf16le } = await import("./utf16.js");
  const codec = bytes[0] === 0xfe || bytes[0] === 0 ? utf16be : utf16le;
  const whole = codec.decode(bytes, { stripBOM: false });
  if (!bytes.includes(0) || bytes.length % 2 === 1 || whole.includes("\0")) {
    throw new BelayError("UNREADABLE", `${path} is not UTF-8 or UTF-16 text; save it as UTF-8`);
  }
  return file(whole, (text) => codec.encode(text));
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
