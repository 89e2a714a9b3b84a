import { parseJson } from "../disk/read.js";
import type { TranscriptRecord } from "./records.js";

/** A record and where its bytes lie in the file. */
export interface Located {
  record: TranscriptRecord;
  offset: number;
  length: number;
}

const [QUOTE, BACKSLASH, OPEN, CLOSE] = Buffer.from('"\\{}');
const OBJECT_START = Buffer.from('{"');
const BEFORE_VALUE = Buffer.from(":,[");
const AFTER_VALUE = Buffer.from(",}]");
/** Passes over the line that the search may spend, which keeps it linear on any input. */
const PASSES = 32;

/**
 * The whole records on a line that does not parse: one joined to a torn fragment, to NULs, or to another record.
 * Quotes inside JSON strings are escaped, so `{"` marks the places where a record can start.
 */
export function salvage(line: Buffer, lineOffset: number): Located[] {
  const found: Located[] = [];
  const neverClosed = new Set<number>();
  let budget = line.length * PASSES;
  for (let start = line.indexOf(OBJECT_START); start >= 0 && budget > 0; ) {
    let next = start + 1;
    if (!neverClosed.has(start)) {
      const { end, open } = scanObject(line, start);
      budget -= end - start;
      for (const position of open) neverClosed.add(position);
      const value = open.length === 0 ? parseJson<TranscriptRecord>(line.toString("utf8", start, end)) : undefined;
      if (value) next = end;
      if (value && isRecord(value) && !isNested(line, start, end)) {
        found.push({ record: value, offset: lineOffset + start, length: end - start });
      }
    }
    start = line.indexOf(OBJECT_START, next);
  }
  return found;
}

/** Where the object that starts at `start` ends, or else the starts of the objects that are still open. */
function scanObject(line: Buffer, start: number): { end: number; open: number[] } {
  const open: number[] = [];
  let inString = false;
  for (let at = start; at < line.length; at++) {
    const byte = line[at];
    if (byte === 0) return { end: at, open };
    if (inString && byte === BACKSLASH) at++;
    else if (byte === QUOTE) inString = !inString;
    else if (inString) continue;
    else if (byte === OPEN) open.push(at);
    else if (byte === CLOSE && open.pop() === start) return { end: at + 1, open };
  }
  return { end: line.length, open };
}

/** Content blocks and API messages have a `type` too, but none of the fields that tie a record to its session. */
function isRecord(value: TranscriptRecord): boolean {
  const ties = ["uuid", "sessionId", "leafUuid", "messageId", "message"];
  return typeof value.type === "string" && ties.some((field) => field in value);
}

/** A record quoted in a field of a damaged one, as a tool's structured output may do, is not this session's. */
function isNested(line: Buffer, start: number, end: number): boolean {
  return BEFORE_VALUE.includes(line[start - 1] ?? 0) && AFTER_VALUE.includes(line[end] ?? 0);
}
