import { type Line, linesForward } from "../../disk/lines.js";
import { readInto, withFile } from "../../disk/read.js";
import { type Located, parseLine } from "../../transcript/scan.js";

const NEWLINE = 0x0a;
/** Reused, and small enough to stay in the processor's cache while it is searched. */
const buffer = Buffer.allocUnsafeSlow(256 << 10);

/** Whole lines of a file. */
export interface Piece {
  file: string;
  start: number;
  end: number;
}

export function bytesIn(pieces: Piece[]): number {
  return pieces.reduce((sum, { start, end }) => sum + end - start, 0);
}

/** Calls `visit` with each intact record of a piece, and its line. */
export function eachRecord({ file, start, end }: Piece, visit: (located: Located, line: Line) => void): void {
  withFile(file, (fd) => {
    for (const line of linesForward(fd, start, end)) for (const located of parseLine(line, file)) visit(located, line);
  });
}

/**
 * Calls `visit` with the lines that hold one of the needles, in order and several at a time. Their bytes are valid
 * until it returns. The other lines are never cut apart, so this runs at nearly the speed of reading.
 */
export function linesContaining({ file, start, end }: Piece, needles: Buffer[], visit: (lines: Line[]) => void): void {
  withFile(file, (fd) => {
    for (let position = start; position < end; ) {
      let chunk = readInto(fd, buffer.subarray(0, end - position), position);
      if (chunk.length === buffer.length) chunk = chunk.subarray(0, chunk.lastIndexOf(NEWLINE) + 1);
      if (chunk.length === 0) {
        const [long] = linesForward(fd, position, end);
        if (!long) return;
        chunk = long.bytes;
      }
      const lines = needles.flatMap((needle) => linesWith(needle, chunk, position));
      visit(needles.length === 1 ? lines : inOrder(lines));
      position += chunk.length;
    }
  });
}

function linesWith(needle: Buffer, chunk: Buffer, offset: number): Line[] {
  const lines: Line[] = [];
  for (let at = chunk.indexOf(needle); at >= 0; ) {
    const from = chunk.lastIndexOf(NEWLINE, at) + 1;
    const to = chunk.indexOf(NEWLINE, at);
    lines.push({ bytes: chunk.subarray(from, to < 0 ? chunk.length : to), offset: offset + from, isEnded: to >= 0 });
    at = to < 0 ? to : chunk.indexOf(needle, to);
  }
  return lines;
}

function inOrder(lines: Line[]): Line[] {
  return lines.sort((a, b) => a.offset - b.offset).filter((line, at) => line.offset !== lines[at - 1]?.offset);
}
