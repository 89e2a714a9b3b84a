import { BelayError } from "../errors.js";
import type { TranscriptRecord } from "../transcript/records.js";
import { LARGEST_RECORD } from "../transcript/writer.js";

const CHUNK = 4 * 1024 * 1024;
const NEWLINE = Buffer.from("\n");

const sources = new WeakMap<TranscriptRecord, Buffer>();

export function toJson(record: TranscriptRecord): string {
  try {
    return JSON.stringify(record);
  } catch (cause) {
    if (!(cause instanceof RangeError)) throw cause;
    throw new BelayError("LIMIT_EXCEEDED", "A record is too large or nested too deeply to copy", { cause });
  }
}

/** Notes the bytes that a record was parsed from, to be written as they are. It is frozen, so that they stay true. */
export function withLine(record: TranscriptRecord, line: Buffer): TranscriptRecord {
  sources.set(record, line);
  return Object.freeze(record);
}

/** The records as whole lines, a few megabytes at a time. */
export function* inChunks(records: Iterable<TranscriptRecord>): Generator<Buffer> {
  let pieces: Buffer[] = [];
  let size = 0;
  for (const record of records) {
    const line = sources.get(record) ?? Buffer.from(toJson(record));
    if (line.length > LARGEST_RECORD) throw new BelayError("LIMIT_EXCEEDED", "A record may have at most 128 MiB");
    pieces.push(line, NEWLINE);
    size += line.length + 1;
    if (size < CHUNK) continue;
    yield Buffer.concat(pieces, size);
    [pieces, size] = [[], 0];
  }
  if (size > 0) yield Buffer.concat(pieces, size);
}
