import type { Stats } from "node:fs";
import { ifExists } from "../../disk/read.js";
import { BelayError } from "../../errors.js";
import { type Entry, MODE_BITS, type SkipReason, skippedEntry } from "../entry.js";
import type { IgnoreRules } from "../ignore-rules.js";
import { absolutePath, childPath, lstat, readLink, readNames } from "../paths.js";
import { isDenied, readWorkspaceFile } from "../read-file.js";
import type { Trees } from "../tree.js";
import { CACHE_TAG, type Coverage, isTooDeep } from "./coverage.js";
import { Folder } from "./folder.js";
import { copyStamp, matchesStamp, STAMP_SIZE, stampedSize, voidStamp, writeStamp } from "./stamps.js";
import type { Touched } from "./touched.js";
import type { Watcher } from "./watcher.js";

const GITIGNORE = ".gitignore";

/** A folder that may have changed, before its new files are read and its tree is known. */
export interface Draft {
  folder: Folder;
  /** Undefined where a name turned out not to exist. */
  entries: (Entry | undefined)[];
  old: Folder | undefined;
  rules: IgnoreRules;
  isIgnored: boolean;
  /** Positions of the files whose content has to be read. */
  unread: number[];
}

export interface SurveyContext {
  root: string;
  coverage: Coverage;
  trees: Trees;
  watcher: Watcher | undefined;
  /** Whether the touched paths come from the watcher, which says nothing of what a replaced folder holds. */
  isFromEvents: boolean;
  enforcesLimits: boolean;
  onProgress(files: number): void;
}

interface Visit {
  path: string;
  old: Folder | undefined;
  touched: Touched | undefined;
  rules: IgnoreRules;
  isIgnored: boolean;
  /** Look at everything below, touched or not. */
  isDeep: boolean;
}

/** The first half of a checkpoint: stats what was touched and decides what is covered, without reading any content. */
export class Survey {
  /** Children before their parents. */
  readonly drafts: Draft[] = [];
  readonly hardLinked: string[] = [];
  unreadFiles = 0;
  unreadBytes = 0;

  constructor(private readonly context: SurveyContext) {}

  run(old: Folder | undefined, touched: Touched, rules: IgnoreRules): Folder {
    const isDeep = !old || (this.context.isFromEvents && touched.isSelf);
    const visit = { path: "", old, touched, rules, isIgnored: false, isDeep };
    const top = this.visitFolder(visit, this.namesOf(visit));
    this.checkLimits(top.files, top.bytes);
    return top;
  }

  private namesOf({ path, old, touched, isDeep }: Visit): string[] {
    if (old && !isDeep && !touched?.isSelf) {
      const names = new Set([...old.names, ...(touched?.below.keys() ?? [])]);
      return names.size > old.names.length ? [...names].sort() : old.names;
    }
    if (isDeep) this.context.watcher?.watch(path);
    return readNames(absolutePath(this.context.root, path)).sort();
  }

  private visitFolder(visit: Visit, names: string[]): Folder {
    const { path, old, touched } = visit;
    const hasRules = names.includes(GITIGNORE);
    const rules = hasRules && !visit.isIgnored ? visit.rules.with(this.readRules(path), path) : visit.rules;
    const isDeep = visit.isDeep || touched?.below.has(GITIGNORE) || hasRules !== old?.names.includes(GITIGNORE);
    const stamps = new Float64Array(names.length * STAMP_SIZE);
    const folder = new Folder(path, names, stamps);
    const draft: Draft = { folder, entries: [], old, rules, isIgnored: visit.isIgnored, unread: [] };
    if (old) old.entries ??= [...this.context.trees.read(old.hash).values()];

    const now = Date.now();
    let oldIndex = 0;
    for (let index = 0; index < names.length; index++) {
      const name = names[index] as string;
      while (old && oldIndex < old.names.length && (old.names[oldIndex] as string) < name) oldIndex++;
      const known = old?.names[oldIndex] === name ? oldIndex : -1;
      const below = touched?.below.get(name);
      const isKept = old && known >= 0 && !below && !isDeep;
      const entry = isKept
        ? this.keep(draft, index, old, known)
        : this.examine(draft, index, known, { touched: below, isDeep, now });
      draft.entries.push(entry);
      const child = entry?.type === "folder" ? folder.children.get(name) : undefined;
      folder.files += child ? child.files : entry && entry.type !== "skipped" ? 1 : 0;
      folder.bytes += child ? child.bytes : entry?.type === "file" ? stampedSize(stamps, index) : 0;
    }
    this.drafts.push(draft);
    return folder;
  }

  private keep({ folder }: Draft, index: number, old: Folder, known: number): Entry | undefined {
    const name = folder.names[index] as string;
    const entry = old.entries?.[known];
    copyStamp(old.stamps, known, folder.stamps, index);
    if (entry?.type === "folder") folder.addChild(name, old.children.get(name) as Folder);
    else if (entry?.type === "skipped" && old.unreadable?.includes(name)) addUnreadable(folder, name);
    return entry;
  }

  private examine(
    draft: Draft,
    index: number,
    known: number,
    { touched, isDeep, now }: { touched: Touched | undefined; isDeep: boolean; now: number },
  ): Entry | undefined {
    const { root, coverage } = this.context;
    const { folder, old } = draft;
    const name = folder.names[index] as string;
    const path = childPath(folder.path, name);
    let stats: Stats | undefined;
    try {
      stats = lstat(childPath(root, path));
      if (!stats) return undefined;
      writeStamp(folder.stamps, index, stats, now);
      const reason = coverage.skipByName(path, name, stats);
      if (reason) return skippedEntry(reason, stats);
      if (stats.isSymbolicLink()) return { type: "link", target: readLink(childPath(root, path)) };
      if (stats.isDirectory()) {
        if (isTooDeep(path)) return markUnreadable(draft, index, true);
        const matches = old !== undefined && known >= 0 && matchesStamp(old.stamps, known, stats);
        return this.examineFolder(draft, index, stats, { touched, isDeep, matches });
      }
    } catch (error) {
      if (isDenied(error)) return markUnreadable(draft, index, stats?.isDirectory() ?? false);
      if ((error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
      throw error;
    }

    if (stats.nlink > 1) this.hardLinked.push(path);
    const reason = coverage.skipFile(stats.size, () => draft.isIgnored || draft.rules.ignores(path, false));
    if (reason) return skippedEntry(reason, stats);
    const before = old?.entries?.[known];
    if (old && before?.type === "file" && matchesStamp(old.stamps, known, stats)) return before;
    draft.unread.push(index);
    this.unreadBytes += stats.size;
    this.checkLimits(++this.unreadFiles, this.unreadBytes);
    if (this.unreadFiles % 1024 === 0) this.context.onProgress(this.unreadFiles);
    return { type: "file", hash: "", mode: stats.mode & MODE_BITS };
  }

  private examineFolder(
    draft: Draft,
    index: number,
    stats: Stats,
    { touched, isDeep, matches }: { touched: Touched | undefined; isDeep: boolean; matches: boolean },
  ): Entry {
    const { coverage, watcher, isFromEvents, root } = this.context;
    const { folder } = draft;
    const name = folder.names[index] as string;
    const path = childPath(folder.path, name);
    const old = draft.old?.children.get(name);
    const skip = (reason: SkipReason): Entry => {
      // What makes it skipped lies inside it, where its own stamp does not see.
      voidStamp(folder.stamps, index);
      return skippedEntry(reason, stats);
    };
    const isIgnored = draft.isIgnored || draft.rules.ignores(path, true);
    if (isIgnored && !draft.isIgnored && coverage.isTooLargeIgnored(path, (inner) => watcher?.watch(inner))) {
      return skip("ignored");
    }
    const goesDeep = isDeep || !old || (isFromEvents && touched?.isSelf === true);
    const visit = { path, old, touched, rules: draft.rules, isIgnored, isDeep: goesDeep };
    // Without a new listing, the new stamp would vouch for names that came after the last event was taken.
    if (!goesDeep && !touched?.isSelf && !matches) voidStamp(folder.stamps, index);
    const names = this.namesOf(visit);
    if (names.includes(CACHE_TAG) && lstat(`${absolutePath(root, path)}/${CACHE_TAG}`)) return skip("cache");
    folder.addChild(name, this.visitFolder(visit, names));
    return { type: "folder", mode: stats.mode & MODE_BITS, tree: "" };
  }

  private readRules(folder: string): string {
    const path = absolutePath(this.context.root, childPath(folder, GITIGNORE));
    try {
      return lstat(path)?.isFile() ? (ifExists(() => readWorkspaceFile(path, 0).toString()) ?? "") : "";
    } catch (error) {
      if (isDenied(error)) return "";
      throw error;
    }
  }

  private checkLimits(files: number, bytes: number): void {
    const { root, coverage, enforcesLimits } = this.context;
    const { maxFiles, maxBytes } = coverage.settings;
    if (!enforcesLimits || (files <= maxFiles && bytes <= maxBytes)) return;
    const [limit, setting] = files > maxFiles ? [`${maxFiles} files`, "maxFiles"] : [`${maxBytes} bytes`, "maxBytes"];
    throw new BelayError(
      "LIMIT_EXCEEDED",
      `${root} holds more than ${limit}, too much to checkpoint. Raise checkpoint.${setting}, or list folders in checkpoint.exclude`,
    );
  }
}

export function markUnreadable({ folder, rules, isIgnored }: Draft, index: number, isFolder: boolean): Entry {
  const name = folder.names[index] as string;
  voidStamp(folder.stamps, index);
  if (!isIgnored && !rules.ignores(childPath(folder.path, name), isFolder)) addUnreadable(folder, name);
  return { type: "skipped", reason: "unreadable", stamp: "" };
}

function addUnreadable(folder: Folder, name: string): void {
  folder.unreadable ??= [];
  folder.unreadable.push(name);
}
