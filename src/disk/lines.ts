import { readInto } from "./read.js";

const NEWLINE = 0x0a;
const FIRST_CHUNK = 1 << 16;
const USUAL_CHUNK = 1 << 20;
/** A longer line is handed out in pieces, which then read as damage. It is twice the longest record. */
const LONGEST_LINE = 1 << 28;

export interface Line {
  /** Without the newline, and valid only until the next line is asked for. */
  bytes: Buffer;
  offset: number;
  /** False for a last line that has no newline. */
  isEnded: boolean;
}

/** Starts small, for callers that want one line, and doubles while a line does not fit. */
function nextBuffer(current: Buffer, foundLine: boolean): Buffer {
  const ceiling = foundLine ? USUAL_CHUNK : LONGEST_LINE;
  return current.length >= ceiling ? current : Buffer.allocUnsafe(current.length * 2);
}

/** The lines in `[start, end)` of an open file, first to last. */
export function* linesForward(fd: number, start: number, end: number): Generator<Line> {
  let buffer: Buffer = Buffer.allocUnsafe(Math.min(FIRST_CHUNK, Math.max(end - start, 1)));
  for (let position = start; position < end; ) {
    const chunk = readInto(fd, buffer.subarray(0, end - position), position);
    const isLast = position + chunk.length >= end || chunk.length < buffer.length;
    let from = 0;
    for (let stop = chunk.indexOf(NEWLINE); stop >= 0; stop = chunk.indexOf(NEWLINE, from)) {
      if (stop > from) yield { bytes: chunk.subarray(from, stop), offset: position + from, isEnded: true };
      from = stop + 1;
    }
    if (from < chunk.length && (isLast || (from === 0 && chunk.length >= LONGEST_LINE))) {
      yield { bytes: chunk.subarray(from), offset: position + from, isEnded: !isLast };
      from = chunk.length;
    }
    if (isLast) return;
    position += from;
    buffer = nextBuffer(buffer, from > 0);
  }
}

/** The lines in `[0, end)` of an open file, last to first. */
export function* linesBackward(fd: number, end: number): Generator<Line> {
  let buffer: Buffer = Buffer.allocUnsafe(FIRST_CHUNK);
  for (let position = end; position > 0; ) {
    const start = Math.max(0, position - buffer.length);
    const chunk = readInto(fd, buffer.subarray(0, position - start), start);
    let stop = chunk.length;
    let foundLine = false;
    while (stop > 0) {
      const before = chunk.lastIndexOf(NEWLINE, stop - 1);
      if (before < 0 && start > 0 && (foundLine || chunk.length < LONGEST_LINE)) break;
      if (before + 1 < stop) {
        yield { bytes: chunk.subarray(before + 1, stop), offset: start + before + 1, isEnded: start + stop < end };
      }
      stop = Math.max(before, 0);
      foundLine = true;
    }
    position = start + stop;
    buffer = nextBuffer(buffer, foundLine);
  }
}
