import { findHunks, splitLines } from "./hunks.js";

const LARGEST_MERGED = 32 * 1024 * 1024;

interface Edit {
  start: number;
  end: number;
  text: string;
}

/**
 * Applies to `base` both the edits that lead to `one` and those that lead to `other`. Undefined if they overlap or
 * touch, as git judges it, or if a file is binary. Bytes are compared as they are, so any encoding survives.
 */
export function mergeThreeWay(base: Buffer, one: Buffer, other: Buffer): Buffer | undefined {
  if ([base, one, other].some((bytes) => bytes.length > LARGEST_MERGED || bytes.includes(0))) return undefined;
  const baseLines = splitLines(base.toString("latin1"));
  const editsTo = (side: Buffer): Edit[] => {
    const lines = splitLines(side.toString("latin1"));
    return findHunks(baseLines, lines).map(({ oldStart, oldEnd, newStart, newEnd }) => ({
      start: oldStart,
      end: oldEnd,
      text: lines.slice(newStart, newEnd).join(""),
    }));
  };

  let merged = "";
  let last: Edit | undefined;
  for (const edit of [...editsTo(one), ...editsTo(other)].sort((a, b) => a.start - b.start)) {
    if (last?.start === edit.start && last.end === edit.end && last.text === edit.text) continue;
    if (last && edit.start <= last.end) return undefined;
    merged += baseLines.slice(last?.end ?? 0, edit.start).join("") + edit.text;
    last = edit;
  }
  return Buffer.from(merged + baseLines.slice(last?.end ?? 0).join(""), "latin1");
}
