import { diffArrays } from "diff";

/** Myers' search is quadratic in the number of edits. Past this, the whole middle counts as replaced. */
const MOST_EDITS = 3000;

/** Lines `[oldStart, oldEnd)` became lines `[newStart, newEnd)`. */
export interface Hunk {
  oldStart: number;
  oldEnd: number;
  newStart: number;
  newEnd: number;
}

/** Each line keeps its ending, so joining them gives the text back exactly. */
export function splitLines(text: string): string[] {
  return text.match(/[^\n]*\n|[^\n]+/g) ?? [];
}

export function findHunks(old: string[], current: string[]): Hunk[] {
  let start = 0;
  while (start < old.length && old[start] === current[start]) start++;
  let [oldEnd, newEnd] = [old.length, current.length];
  while (oldEnd > start && newEnd > start && old[oldEnd - 1] === current[newEnd - 1]) {
    oldEnd--;
    newEnd--;
  }

  const hunks: Hunk[] = [];
  let [oldStart, newStart] = [start, start];
  const common = commonLines(old.slice(start, oldEnd), current.slice(start, newEnd));
  for (const [oldAt, newAt] of [...common, [oldEnd - start, newEnd - start] as const]) {
    const hunk = { oldStart, oldEnd: start + oldAt, newStart, newEnd: start + newAt };
    if (hunk.oldEnd > oldStart || hunk.newEnd > newStart) hunks.push(hunk);
    [oldStart, newStart] = [hunk.oldEnd + 1, hunk.newEnd + 1];
  }
  return hunks;
}

/** Pairs of positions whose lines stay. Lines found on one side only are set aside first: most edits are such lines. */
function commonLines(old: string[], current: string[]): [number, number][] {
  const alsoIn = (lines: string[], others: string[]): number[] => {
    const known = new Set(others);
    return [...lines.keys()].filter((index) => known.has(lines[index] as string));
  };
  const [left, right] = [alsoIn(old, current), alsoIn(current, old)];
  const parts = diffArrays(
    left.map((index) => old[index]),
    right.map((index) => current[index]),
    { maxEditLength: MOST_EDITS },
  );
  const pairs: [number, number][] = [];
  let [leftAt, rightAt] = [0, 0];
  for (const { added, removed, count } of parts ?? []) {
    for (let step = 0; step < count && !added && !removed; step++) {
      pairs.push([left[leftAt + step] as number, right[rightAt + step] as number]);
    }
    if (!added) leftAt += count;
    if (!removed) rightAt += count;
  }
  return pairs;
}
