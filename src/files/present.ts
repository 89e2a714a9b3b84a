import type { Stats } from "node:fs";
import { BelayError, explain } from "../errors.js";
import { MODE_BITS, type State, sha256, skippedEntry } from "./entry.js";
import { absolutePath, childPath, lstat, parentPath, readLink, readNames } from "./paths.js";
import { isDenied, readWorkspaceFile } from "./read-file.js";
import type { Batch } from "./store/batch.js";
import type { ContentSource } from "./store/store.js";

const MOST_HELD_BYTES = 32 * 1024 * 1024;

/**
 * The files as they are now, each looked at once, and any content derived from them. Nothing is stored until `save`.
 * A path below a link does not exist here, so that no read or write is ever led out of its folder.
 */
export class Present implements ContentSource {
  private readonly seen = new Map<string, { state: State; stats: Stats | undefined }>();
  /** By hash: the bytes, or the path to read them from again. */
  private readonly contents = new Map<string, Buffer | string>();
  private heldBytes = 0;

  /** @param stored Where to find content that is in none of the files. */
  constructor(
    readonly root: string,
    private readonly maxFileSize: number,
    private readonly stored: ContentSource,
  ) {}

  stateOf(path: string): State {
    let seen = this.seen.get(path);
    if (!seen) {
      const parent = parentPath(path);
      const isReachable = parent === "" || parent === "/" || this.stateOf(parent)?.type === "folder";
      seen = isReachable ? this.inspect(absolutePath(this.root, path)) : { state: null, stats: undefined };
      this.seen.set(path, seen);
    }
    return seen.state;
  }

  statsOf(path: string): Stats | undefined {
    this.stateOf(path);
    return this.seen.get(path)?.stats;
  }

  /** Whether a file is there, without reading it. */
  hasFile(path: string): boolean {
    try {
      return lstat(absolutePath(this.root, path))?.isFile() ?? false;
    } catch (error) {
      if (isDenied(error)) return false;
      throw error;
    }
  }

  childrenOf(folder: string): string[] {
    return readNames(absolutePath(this.root, folder)).map((name) => childPath(folder, name));
  }

  /** Whether a path is no longer as `stateOf` found it. */
  hasChanged(path: string): boolean {
    const before = this.statsOf(path);
    const parent = parentPath(path);
    if (!before && parent !== "" && parent !== "/" && this.stateOf(parent)?.type !== "folder") return false;
    const now = lstat(absolutePath(this.root, path));
    if (!before || !now) return before !== now;
    if (before.isDirectory()) return !now.isDirectory();
    return now.ctimeMs !== before.ctimeMs || now.size !== before.size || now.ino !== before.ino;
  }

  /** Makes new content, such as the result of a merge, readable by its hash. */
  hold(bytes: Buffer): string {
    const hash = sha256(bytes);
    this.contents.set(hash, bytes);
    return hash;
  }

  holds(hash: string): boolean {
    return this.contents.has(hash);
  }

  read(hash: string): Buffer {
    const content = this.contents.get(hash);
    if (typeof content !== "string") return content ?? this.stored.read(hash);
    const bytes = lstat(content)?.isFile() ? readWorkspaceFile(content, 0) : undefined;
    return bytes && sha256(bytes) === hash ? bytes : this.readOutdated(hash, content);
  }

  /** Adds the content of these states to the store, where it is not there yet. */
  async save(batch: Batch, states: Iterable<State>): Promise<void> {
    for (const state of states)
      if (state?.type === "file" && batch.needs(state.hash)) await batch.add(this.read(state.hash));
  }

  private readOutdated(hash: string, path: string): Buffer {
    try {
      return this.stored.read(hash);
    } catch (cause) {
      throw new BelayError("IO_ERROR", `${path} changed while it was being read; try again`, { cause });
    }
  }

  private inspect(path: string): { state: State; stats: Stats | undefined } {
    let stats: Stats | undefined;
    try {
      stats = lstat(path);
      return { state: stats ? this.stateFrom(path, stats) : null, stats };
    } catch (error) {
      if (isDenied(error)) return { state: { type: "skipped", reason: "unreadable", stamp: "" }, stats };
      throw explain(error, `read ${path}`);
    }
  }

  private stateFrom(path: string, stats: Stats): State {
    if (stats.isDirectory()) return { type: "folder", mode: stats.mode & MODE_BITS };
    if (stats.isSymbolicLink()) return { type: "link", target: readLink(path) };
    if (!stats.isFile()) return skippedEntry("special", stats);
    if (stats.size > this.maxFileSize) return skippedEntry("too-large", stats);
    const bytes = readWorkspaceFile(path, stats.size);
    const hash = sha256(bytes);
    this.heldBytes += bytes.length;
    if (!this.contents.has(hash)) this.contents.set(hash, this.heldBytes <= MOST_HELD_BYTES ? bytes : path);
    return { type: "file", hash, mode: stats.mode & MODE_BITS };
  }
}
