import { createHash } from "node:crypto";
import fs from "node:fs";
import { dirname } from "node:path";
import { BelayError, readTextFile, type TextFile } from "../../index.js";

/** A file's text, and the way back to its own encoding. Undefined if it is missing. */
export async function openText(path: string): Promise<TextFile | undefined> {
  try {
    return await readTextFile(path);
  } catch (error) {
    if ((error as BelayError).code !== "UNREADABLE" || !fs.statSync(path).isFile()) throw error;
  }
  // Latin-1 gives every byte a character, so whatever the encoding really is, untouched bytes stay as they are.
  const text = fs.readFileSync(path, "latin1");
  if (text.includes("\0")) throw new BelayError("UNREADABLE", `${path} is a binary file`);
  return { text, encode: (changed) => asLatin1(changed, path) };
}

function asLatin1(text: string, path: string): Uint8Array {
  const [foreign] = /[\u{100}-\u{10ffff}]/u.exec(text) ?? [];
  if (foreign) throw new BelayError("INVALID_INPUT", `${path} is not UTF-8, and its encoding cannot hold "${foreign}"`);
  return Buffer.from(text, "latin1");
}

/** Writes in place, which keeps mode, owner and links. The step's backup covers a crash halfway. */
export function overwrite(path: string, bytes: Uint8Array, earlier: Uint8Array | undefined): void {
  fs.mkdirSync(dirname(path), { recursive: true });
  // Not emptied first: on a full disk, the earlier bytes then still have their space.
  const fd = fs.openSync(path, fs.constants.O_WRONLY | fs.constants.O_CREAT);
  const fill = (content: Uint8Array): void => {
    for (let done = 0; done < content.length; ) done += fs.writeSync(fd, content, done, content.length - done, done);
    fs.ftruncateSync(fd, content.length);
  };
  try {
    fill(bytes);
  } catch (error) {
    fill(earlier ?? new Uint8Array());
    throw error;
  } finally {
    fs.closeSync(fd);
  }
}

export function fingerprint(text: string): string {
  return createHash("sha256").update(text).digest("hex");
}
