import type { Entry } from "../entry.js";

/** One folder as the last checkpoint found it. It is never changed, so a scan that fails leaves the old one whole. */
export interface Folder {
  path: string;
  hash: string;
  /** Sorted. `stamps` and `entries` are in the same order. */
  names: string[];
  stamps: Float64Array;
  /** Left out by the stat cache: the folder's tree has them, and most folders never need them. */
  entries: Entry[] | undefined;
  children: Map<string, Folder>;
  /** Names whose content could not be read and that git does not ignore. */
  unreadable: string[];
  /** Of the covered files at any depth. */
  files: number;
  bytes: number;
}

/** A folder and all below it, each before its children. */
export function allFolders(root: Folder): Folder[] {
  const folders = [root];
  for (const folder of folders) for (const child of folder.children.values()) folders.push(child);
  return folders;
}

/** The paths to look at again, as a tree of names. */
export class Touched {
  readonly below = new Map<string, Touched>();
  /** Whether this path itself may have changed, rather than only something below it. */
  isSelf = false;

  add(path: string): void {
    let node: Touched = this;
    for (const name of path === "" ? [] : path.split("/")) {
      const child = node.below.get(name) ?? new Touched();
      node.below.set(name, child);
      node = child;
    }
    node.isSelf = true;
  }
}
