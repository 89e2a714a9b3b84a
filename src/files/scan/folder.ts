import type { Entry } from "../entry.js";
import { splitNames, stampedInode } from "./stamps.js";

const NO_CHILDREN: ReadonlyMap<string, Folder> = new Map();

/**
 * One folder as the last checkpoint found it. A scan makes new ones and leaves the old whole, in case it fails.
 * A new process makes one for every folder and looks inside few, so whatever can wait is worked out on first use.
 */
export class Folder {
  hash = "";
  /** In the order of `names`. Left out by the stat cache, since the folder's tree has them. */
  entries: Entry[] | undefined;
  /** Names whose content could not be read and that git does not ignore. */
  unreadable: string[] | undefined;
  /** Of the covered files at any depth. */
  files = 0;
  bytes = 0;
  private subfolders: Map<string, Folder> | undefined;

  /**
   * @param listed The sorted names, as a list or joined by slashes.
   * @param stamps One for each name.
   */
  constructor(
    readonly path: string,
    private listed: string[] | string,
    public stamps: Float64Array,
  ) {}

  get names(): string[] {
    if (typeof this.listed === "string") this.listed = splitNames(this.listed);
    return this.listed;
  }

  set names(names: string[]) {
    this.listed = names;
  }

  get joinedNames(): string {
    return typeof this.listed === "string" ? this.listed : this.listed.join("/");
  }

  get children(): ReadonlyMap<string, Folder> {
    return this.subfolders ?? NO_CHILDREN;
  }

  addChild(name: string, child: Folder): void {
    this.subfolders ??= new Map();
    this.subfolders.set(name, child);
  }

  /** At any depth. A skipped file counts too where a folder's entries were never needed, since none has left that folder. */
  coveredInodes(): Set<number> {
    const inodes = new Set<number>();
    for (const { names, stamps, entries } of this.all()) {
      for (const index of names.keys())
        if (entries?.[index]?.type !== "skipped") inodes.add(stampedInode(stamps, index));
    }
    return inodes;
  }

  /** This folder and all below it, each before its children. */
  all(): Folder[] {
    const folders: Folder[] = [this];
    for (let at = 0; at < folders.length; at++) folders[at]?.subfolders?.forEach((child) => void folders.push(child));
    return folders;
  }
}

/** The stamps of these folders in one array that threads can share, and for each folder the index of its first number. */
export function joinStamps(folders: Folder[]): { stamps: Float64Array; starts: Int32Array } {
  const starts = new Int32Array(folders.length + 1);
  for (let at = 0; at < folders.length; at++)
    starts[at + 1] = (starts[at] as number) + (folders[at] as Folder).stamps.length;
  const stamps = new Float64Array(new SharedArrayBuffer((starts[folders.length] as number) * 8));
  for (let at = 0; at < folders.length; at++) stamps.set((folders[at] as Folder).stamps, starts[at]);
  return { stamps, starts };
}
