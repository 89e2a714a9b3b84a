import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { quietly, replaceFile } from "../disk/write.js";
import { VERSION } from "../version.js";

/** Raise this when what a cache holds, or how it is derived, changes within one version. */
const LAYOUT = 2;
/** A multiple of 8, so that the content can be viewed as numbers where it lies. */
const CHECKSUM_BYTES = 16;

export function checksum(...parts: (string | Uint8Array)[]): Buffer {
  const hash = createHash("sha1").update(`${VERSION}/${LAYOUT}`);
  for (const part of parts) hash.update(part);
  return hash.digest().subarray(0, CHECKSUM_BYTES);
}

/** Undefined unless the file holds exactly what this version of Belay wrote. */
export function readCache(file: string): Buffer | undefined {
  let content: Buffer | undefined;
  quietly(() => {
    const bytes = readFileSync(file);
    const rest = bytes.subarray(CHECKSUM_BYTES);
    if (checksum(rest).equals(bytes.subarray(0, CHECKSUM_BYTES))) content = rest;
  });
  return content;
}

/** A cache that cannot be written only costs time. */
export function writeCache(file: string, ...parts: Uint8Array[]): void {
  quietly(() => replaceFile(file, [checksum(...parts), ...parts], { sync: "none" }));
}
