import { BelayError } from "../errors.js";
import type { TranscriptRecord } from "../transcript/records.js";
import { LARGEST_RECORD } from "../transcript/writer.js";

const CHUNK = 4 * 1024 * 1024;

export function toLine(record: TranscriptRecord): string {
  try {
    return `${JSON.stringify(record)}\n`;
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    throw new BelayError("LIMIT_EXCEEDED", "A record is too large or nested too deeply to copy", { cause });
  }
}

/** The records as whole lines, a few megabytes at a time. */
export function* inChunks(records: Iterable<TranscriptRecord>): Generator<Buffer> {
  let lines = "";
  for (const record of records) {
    const line = toLine(record);
    if (line.length * 3 > LARGEST_RECORD && Buffer.byteLength(line) > LARGEST_RECORD + 1)
      throw new BelayError("LIMIT_EXCEEDED", "A record may have at most 128 MiB");
    lines += line;
    if (lines.length < CHUNK) continue;
    yield Buffer.from(lines);
    lines = "";
  }
  if (lines) yield Buffer.from(lines);
}
