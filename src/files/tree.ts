import { parseJson } from "../disk/read.js";
import { BelayError } from "../errors.js";
import { type Change, type Entry, isHash, MODE_BITS, type SkipReason, type State, sameState } from "./entry.js";
import { childPath, isPlainName } from "./paths.js";
import type { ContentSource } from "./store/store.js";

/** One folder of a checkpoint, in the order of its names. */
export type Tree = Map<string, Entry>;

type Row = [name: string, type: Entry["type"], first: string, second?: number | string];

const MOST_CACHED_ENTRIES = 200_000;
/** No file system nests deeper within the length of a path. */
const DEEPEST = 2048;

/** A JSON array with a row for each name. `names` are sorted, so equal folders give equal bytes. */
export function encodeTree(names: string[], entries: Entry[]): Buffer {
  const rows = entries.map((entry, index): Row => {
    const name = names[index] as string;
    if (entry.type === "file") return [name, "file", entry.hash, entry.mode];
    if (entry.type === "folder") return [name, "folder", entry.tree as string, entry.mode];
    return entry.type === "link" ? [name, "link", entry.target] : [name, "skipped", entry.reason, entry.stamp];
  });
  return Buffer.from(JSON.stringify(rows));
}

/** Trees arrive in imports too, so nothing in one is taken on trust. */
export function decodeTree(bytes: Buffer): Tree {
  const rows = parseJson<unknown>(bytes.toString());
  if (!Array.isArray(rows)) throw malformed();
  return new Map(rows.map(decodeRow));
}

function decodeRow(row: unknown): [string, Entry] {
  const [name, type, first, second] = (Array.isArray(row) ? row : []) as Row;
  if (typeof name !== "string" || !isPlainName(name) || typeof first !== "string") throw malformed();
  if (type === "skipped") return [name, { type, reason: first as SkipReason, stamp: String(second) }];
  if (type === "link") return [name, { type, target: first }];
  if (!isHash(first) || typeof second !== "number") throw malformed();
  if (type === "file") return [name, { type, hash: first, mode: second & MODE_BITS }];
  if (type === "folder") return [name, { type, tree: first, mode: second & MODE_BITS }];
  throw malformed();
}

function malformed(): BelayError {
  return new BelayError("DAMAGED", "A stored checkpoint holds a folder listing that is not valid");
}

/** Reads and compares the checkpoints in a store. */
export class Trees {
  private readonly cache = new Map<string, Tree>();
  private cachedEntries = 0;

  constructor(private readonly content: ContentSource) {}

  read(hash: string): Tree {
    return this.cache.get(hash) ?? this.keep(hash, decodeTree(this.content.read(hash)));
  }

  private readIfWhole(hash: string): Tree | undefined {
    try {
      return this.read(hash);
    } catch (error) {
      if (error instanceof BelayError) return undefined;
      throw error;
    }
  }

  /** Spares reading a tree that the caller has at hand. */
  remember({ hash, names, entries }: { hash: string; names: string[]; entries: Entry[] | undefined }): void {
    if (!entries || this.cache.has(hash)) return;
    const tree: Tree = new Map();
    for (let index = 0; index < names.length; index++) tree.set(names[index] as string, entries[index] as Entry);
    this.keep(hash, tree);
  }

  private keep(hash: string, tree: Tree): Tree {
    this.cachedEntries += tree.size + 1;
    if (this.cachedEntries > MOST_CACHED_ENTRIES) {
      this.cache.clear();
      this.cachedEntries = tree.size;
    }
    this.cache.set(hash, tree);
    return tree;
  }

  /** What a checkpoint holds at a path. Below a skipped folder that is the skipped entry, for nothing is known there. */
  stateAt(root: string, path: string): State {
    let state: State = { type: "folder", mode: 0, tree: root };
    for (const name of path.split("/")) {
      if (state?.type === "skipped") return state;
      state = state?.type === "folder" ? (this.read(state.tree as string).get(name) ?? null) : null;
    }
    return withoutTree(state);
  }

  /** The paths that differ, folders before what they hold. Nothing is listed below a path skipped on either side. */
  diff(before: string | undefined, after: string | undefined, folder = ""): Change[] {
    const changes: Change[] = [];
    const compare = (left: string | undefined, right: string | undefined, at: string, depth: number): void => {
      if (left === right) return;
      if (depth > DEEPEST) throw malformed();
      const [old, current] = [left, right].map((hash): Tree => (hash ? this.read(hash) : new Map())) as [Tree, Tree];
      const visit = (name: string, was: State, is: State): void => {
        if (!sameState(was, is))
          changes.push({ path: childPath(at, name), before: withoutTree(was), after: withoutTree(is) });
        if (treeOf(was) !== treeOf(is) && was?.type !== "skipped" && is?.type !== "skipped") {
          compare(treeOf(was), treeOf(is), childPath(at, name), depth + 1);
        }
      };
      for (const [name, was] of old) visit(name, was, current.get(name) ?? null);
      for (const [name, is] of current) if (!old.has(name)) visit(name, null, is);
    };
    compare(before, after, folder, 0);
    return changes;
  }

  /** Everything that a checkpoint holds below a folder, as additions. */
  below(root: string, folder: string): Change[] {
    let tree: string | undefined = root;
    for (const name of folder.split("/")) tree &&= treeOf(this.read(tree).get(name) ?? null);
    return this.diff(undefined, tree, folder);
  }

  /** Whether a store has a checkpoint's trees and all the content that they name. */
  isWhole(root: string, store: { has(hash: string): boolean }): boolean {
    const hashes = new Set<string>();
    this.collect(root, hashes, new Set(), { passOverLost: true });
    return [...hashes].every((hash) => store.has(hash));
  }

  /** Adds the hash of a tree, and of all that it needs, to `hashes`. Trees in `seen` are not read again. */
  collect(root: string, hashes: Set<string>, seen = new Set<string>(), { passOverLost = false } = {}): void {
    const waiting = [root];
    for (let hash = waiting.pop(); hash; hash = waiting.pop()) {
      if (seen.has(hash)) continue;
      seen.add(hash);
      hashes.add(hash);
      for (const entry of (passOverLost ? this.readIfWhole(hash) : this.read(hash))?.values() ?? []) {
        if (entry.type === "file") hashes.add(entry.hash);
        else if (entry.type === "folder") waiting.push(entry.tree as string);
      }
    }
  }
}

function treeOf(state: State): string | undefined {
  return state?.type === "folder" ? state.tree : undefined;
}

function withoutTree(state: State): State {
  return state?.type === "folder" ? { type: "folder", mode: state.mode } : state;
}
