import fs from "node:fs";
import { type Line, linesBackward, linesForward } from "../disk/lines.js";
import { parseJson, readRange } from "../disk/read.js";
import { attempt } from "../errors.js";
import type { Damage, TranscriptRecord } from "./records.js";
import { type Located, salvage } from "./salvage.js";

export type { Located };

export interface ScanOptions {
  /** Last record first. */
  backward?: boolean;
  /** Where a forward scan starts: the start of a line. */
  start?: number;
  /** Only lines that hold one of these strings are parsed. */
  containing?: string[];
  /** Receives the bytes that are not part of any record. */
  damage?: Damage[];
}

/** Every intact record of a file, whatever lies around it, without holding the file in memory. */
export function* scanRecords(file: string, options: ScanOptions = {}): Generator<Located> {
  const { backward, start = 0, damage } = options;
  const needles = options.containing?.map((text) => Buffer.from(text));
  const fd = attempt(`read ${file}`, () => fs.openSync(file, "r"));
  try {
    const { size } = fs.fstatSync(fd);
    for (const line of backward ? linesBackward(fd, size) : linesForward(fd, start, size)) {
      if (needles && !needles.some((needle) => line.bytes.includes(needle))) continue;
      const found = parseLine(line, file, damage);
      for (const located of backward ? found.reverse() : found) yield located;
    }
  } finally {
    fs.closeSync(fd);
  }
}

/** The records on one line: nearly always exactly one. */
export function parseLine(line: Line, file: string, damage?: Damage[]): Located[] {
  const record = parseJson<TranscriptRecord | null>(line.bytes.toString());
  if (typeof record?.type === "string") return [{ record, offset: line.offset, length: line.bytes.length }];
  const found = salvage(line.bytes, line.offset);
  let from = line.offset;
  for (const { offset, length } of [...found, { offset: line.offset + line.bytes.length, length: 0 }]) {
    // `trim` also drops a byte order mark, which is no damage.
    if (line.bytes.toString("utf8", from - line.offset, offset - line.offset).trim()) {
      const reason = !line.isEnded && length === 0 ? "torn-tail" : "unreadable";
      damage?.push({ file, offset: from, length: offset - from, reason });
    }
    from = offset + length;
  }
  return found;
}

/** The first record that passes the test, in the scan's direction. */
export function findRecord(
  file: string,
  test: (record: TranscriptRecord) => boolean,
  options?: ScanOptions,
): TranscriptRecord | undefined {
  for (const { record } of scanRecords(file, options)) if (test(record)) return record;
  return undefined;
}

/** Reads again, one at a time, records that an earlier scan found. Transcripts only grow, so they are still there. */
export function* recordsAt(
  file: string,
  places: Iterable<{ offset: number; length: number; record?: TranscriptRecord }>,
): Generator<TranscriptRecord> {
  const fd = attempt(`read ${file}`, () => fs.openSync(file, "r"));
  try {
    for (const { offset, length, record } of places)
      yield record ?? JSON.parse(readRange(fd, offset, length).toString());
  } finally {
    fs.closeSync(fd);
  }
}
