import { type Stats, statSync } from "node:fs";
import { linesBackward, linesForward } from "../../disk/lines.js";
import { readRange, withFile } from "../../disk/read.js";
import { checksum } from "../cache-file.js";
import type { Piece } from "./pieces.js";

const NEWLINE = 0x0a;
const CHECKED_BYTES = 512;
/** Small enough to share one huge file among threads. */
const PIECE_BYTES = 4 << 20;

export type FileState = Pick<Stats, "ino" | "size" | "mtimeMs" | "ctimeMs" | "birthtimeMs" | "nlink">;

export type Stamp = [inode: number, size: number, modified: number, changed: number];

/** How far a transcript has been read, and what tells whether it has only grown since. */
export interface Mark {
  stamp: Stamp;
  /** The end of the last whole line. A line without its newline is read again, since it may not be complete. */
  end: number;
  /** Of the first and last bytes before `end`. */
  check: string;
}

export interface Growth {
  mark: Mark;
  /** Whether what was read before still counts. If not, `pieces` cover the whole file. */
  isContinued: boolean;
  pieces: Piece[];
}

/** Undefined unless it is a file with content. A whole `Stats` for each of thousands is slow to keep. */
export function stateIfFilled(file: string): FileState | undefined {
  const stats = statSync(file, { throwIfNoEntry: false });
  if (!stats?.isFile() || stats.size === 0) return undefined;
  const { ino, size, mtimeMs, ctimeMs, birthtimeMs, nlink } = stats;
  return { ino, size, mtimeMs, ctimeMs, birthtimeMs, nlink };
}

export function stampOf({ ino, size, mtimeMs, ctimeMs }: FileState): Stamp {
  return [ino, size, mtimeMs, ctimeMs];
}

export function isUnchanged(stamp: Stamp, { ino, size, mtimeMs, ctimeMs }: FileState): boolean {
  return stamp[0] === ino && stamp[1] === size && stamp[2] === mtimeMs && stamp[3] === ctimeMs;
}

/** What is still to be read of a file that changed after `earlier`. */
export function growthOf(file: string, stats: FileState, earlier: Mark | undefined): Growth {
  return withFile(file, (fd) => {
    const { ino, size } = stats;
    const isContinued =
      earlier?.stamp[0] === ino && size > earlier.stamp[1] && checkOf(fd, earlier.end) === earlier.check;
    const pieces: Piece[] = [];
    for (let start = isContinued ? earlier.end : 0; start < size; ) {
      const end = endOfLineAt(fd, start + PIECE_BYTES, size);
      pieces.push({ file, start, end });
      start = end;
    }
    const [unended] = readRange(fd, size - 1, 1)[0] === NEWLINE ? [] : linesBackward(fd, size);
    const end = unended?.offset ?? size;
    return { mark: { stamp: stampOf(stats), end, check: checkOf(fd, end) }, isContinued, pieces };
  });
}

function checkOf(fd: number, end: number): string {
  const length = Math.min(end, CHECKED_BYTES);
  return checksum(readRange(fd, 0, length), readRange(fd, end - length, length)).toString("base64url", 0, 9);
}

function endOfLineAt(fd: number, position: number, size: number): number {
  const [line] = position < size ? linesForward(fd, position, size) : [];
  return line ? Math.min(size, line.offset + line.bytes.length + 1) : size;
}
