import type { Stats } from "node:fs";
import { absolutePath, childPath, lstat } from "../paths.js";

// A stamp is what a stat says of a path, as numbers in a shared array. The change time cannot be set by programs, so
// it gives away an edit that keeps the size and puts the modification time back.
export const STAMP_SIZE = 5;
const [SIZE, MODIFIED, CHANGED, INODE, LINKS] = [0, 1, 2, 3, 4] as const;

/** A file written twice within one tick of the file system's clock keeps its times. */
const TICK_MS = 25;
const WHOLE_SECOND_TICK_MS = 2000;

/** `now` is a time from before the stat. A path that changed as late as that is not trusted to be as it was read. */
export function writeStamp(stamps: Float64Array, index: number, stats: Stats, now: number): void {
  const at = index * STAMP_SIZE;
  const tick = stats.ctimeMs % 1000 === 0 ? WHOLE_SECOND_TICK_MS : TICK_MS;
  stamps[at + SIZE] = stats.size;
  stamps[at + MODIFIED] = stats.mtimeMs;
  stamps[at + CHANGED] = stats.ctimeMs > now - tick ? Number.NaN : stats.ctimeMs;
  stamps[at + INODE] = stats.ino;
  stamps[at + LINKS] = stats.isFile() ? stats.nlink : 0;
}

/** Makes the next walk look at the path again, whatever its stat says. */
export function voidStamp(stamps: Float64Array, index: number): void {
  stamps[index * STAMP_SIZE + CHANGED] = Number.NaN;
}

export function copyStamp(from: Float64Array, fromIndex: number, to: Float64Array, toIndex: number): void {
  for (let slot = 0; slot < STAMP_SIZE; slot++)
    to[toIndex * STAMP_SIZE + slot] = from[fromIndex * STAMP_SIZE + slot] as number;
}

export function matchesStamp(stamps: Float64Array, index: number, stats: Stats): boolean {
  const at = index * STAMP_SIZE;
  return (
    stamps[at + CHANGED] === stats.ctimeMs &&
    stamps[at + MODIFIED] === stats.mtimeMs &&
    stamps[at + SIZE] === stats.size &&
    stamps[at + INODE] === stats.ino
  );
}

export function stampedSize(stamps: Float64Array, index: number): number {
  return stamps[index * STAMP_SIZE + SIZE] as number;
}

export function stampedInode(stamps: Float64Array, index: number): number {
  return stamps[index * STAMP_SIZE + INODE] as number;
}

export function hasOtherLinks(stamps: Float64Array, index: number): boolean {
  return (stamps[index * STAMP_SIZE + LINKS] as number) > 1;
}

export function splitNames(joined: string): string[] {
  return joined ? joined.split("/") : [];
}

/** One walk, which several threads can share: each takes the next folder until none is left. */
export interface Walk {
  root: string;
  /** Each folder's path, and its names joined by slashes. NULs divide the folders: one string is the quickest to send. */
  folders: string;
  names: string;
  /** For each folder, where its stamps start. */
  starts: Int32Array;
  stamps: Float64Array;
  /** The number of folders taken, and the number finished. */
  progress: Int32Array;
  /** Set to 1 for each stamp that no longer matches. */
  differs: Uint8Array;
}

export function compareStamps(walk: Walk): void {
  const { root, starts, stamps, progress, differs } = walk;
  const [folders, names] = [walk.folders.split("\0"), walk.names.split("\0")];
  for (let next = Atomics.add(progress, 0, 1); next < folders.length; next = Atomics.add(progress, 0, 1)) {
    const prefix = childPath(absolutePath(root, folders[next] as string), "");
    let index = (starts[next] as number) / STAMP_SIZE;
    for (const name of splitNames(names[next] as string)) {
      if (!stillMatches(prefix + name, stamps, index)) differs[index] = 1;
      index++;
    }
    Atomics.add(progress, 1, 1);
  }
}

function stillMatches(path: string, stamps: Float64Array, index: number): boolean {
  try {
    const stats = lstat(path);
    return stats !== undefined && matchesStamp(stamps, index, stats);
  } catch {
    // The scan that follows meets the same error, and knows what to do with it.
    return false;
  }
}
