import { statSync } from "node:fs";
import { dirname } from "node:path";
import { sizeOf } from "../../disk/read.js";
import { BelayError } from "../../errors.js";
import { truncate } from "../../text.js";
import { readGitExcludes } from "../git.js";
import { IgnoreRules } from "../ignore-rules.js";
import { absolutePath, childPath } from "../paths.js";
import { mergeSmallPacks } from "../store/repack.js";
import { type ContentStore, type Inventory, MissingContent } from "../store/store.js";
import type { Trees } from "../tree.js";
import { type Coverage, DEEPEST_FOLDER, isTooDeep } from "./coverage.js";
import type { Folder } from "./folder.js";
import { seal } from "./seal.js";
import { hasOtherLinks } from "./stamps.js";
import { loadStatCache, saveStatCache } from "./stat-cache.js";
import { Survey } from "./survey.js";
import { Touched } from "./touched.js";
import { Walker } from "./walk.js";
import { Watcher } from "./watcher.js";

// No event tells of a write through a memory map, so the walk is preferred wherever its cost does not show:
/** in a workspace this small, */
const ALWAYS_WALKED = 1000;
/** after a step that ran ten times as long as a walk takes, */
const STEP_MS_PER_FILE = 0.05;
/** and once a minute. */
const LONGEST_WITHOUT_WALK_MS = 60_000;

/** Setting up the watches costs about a walk, which a process that takes no more checkpoints than this never gets back. */
const CHECKPOINTS_BEFORE_WATCHING = 2;

const LONGEST_PATH = 4096;
const CACHE_BYTES_PER_PATH = 64;
/** Rereading a file or folder costs the next process as much as saving this many paths in the stat cache. */
const PATHS_PER_REREAD = 200;
const BYTES_PER_REREAD = 50_000;

export interface Progress {
  /** Files are first found, then saved. */
  phase: "finding" | "saving" | "done";
  files: number;
  total?: number;
}

export interface ScanRequest {
  generation: string;
  coverage: Coverage;
  /** True before a step: a workspace that is too large or cannot be read then stops it. After one, all is recorded. */
  isStrict: boolean;
  /** How long the step ran, if this checkpoint ends one. */
  stepMs?: number;
}

export interface Checkpoint {
  tree: string;
  /** How the changed paths were found, and how many files were read. */
  source: "events" | "stats" | "full";
  filesRead: number;
}

/** Takes checkpoints of one workspace, rereading only what changed since the last. One call at a time. */
export class Scanner {
  private top: Folder | undefined;
  /** What `top` was before the last checkpoint. */
  private previous: Folder | undefined;
  /** The store's files when `top` was made. */
  private inventory: Inventory | undefined;
  private key = "";
  private watcher: Watcher | undefined;
  private readonly walker = new Walker();
  /** A write through another link is reported to that link's folder, so these files are always looked at. */
  private hardLinked = new Set<string>();
  private walkedAt = 0;
  private checkpoints = 0;
  /** What a new process would have to read again, if the stat cache stayed as it is. */
  private rereads = 0;
  private mayHaveUnreadable = false;

  constructor(
    private readonly place: { root: string; store: ContentStore; trees: Trees; cacheFile: string },
    private readonly onProgress: (progress: Progress) => void,
  ) {}

  async checkpoint(request: ScanRequest): Promise<Checkpoint> {
    try {
      return await this.take(request);
    } catch (error) {
      // The events that this scan took are gone with it.
      this.stopWatching();
      if (!(error instanceof MissingContent)) throw error;
      this.place.store.distrust(error.hash);
      this.top = undefined;
      return this.take(request);
    }
  }

  private async take(request: ScanRequest): Promise<Checkpoint> {
    const { root, store, cacheFile } = this.place;
    const excludes = readGitExcludes(root);
    const { maxFileSize, exclude } = request.coverage.settings;
    const key = JSON.stringify([request.generation, root, statSync(root).ino, excludes, maxFileSize, exclude]);
    if (key !== this.key) {
      this.stopWatching();
      this.key = key;
      await this.walker.prepare(sizeOf(cacheFile) / CACHE_BYTES_PER_PATH);
      ({ top: this.top, inventory: this.inventory } = loadStatCache(cacheFile, key) ?? {});
    }
    // Content that was removed behind Belay's back has to be saved again before a step can destroy it.
    if (this.top && store.hasLostFiles(this.inventory)) {
      this.rereads = Number.POSITIVE_INFINITY;
      if (!this.place.trees.isWhole(this.top.hash, store)) {
        this.stopWatching();
        this.top = undefined;
      }
    }
    this.previous = this.top;
    const rules = new IgnoreRules(excludes);
    const events = await this.watcher?.drain();
    const hadTop = this.top !== undefined;
    let checkpoint: Checkpoint | undefined;
    if (events) {
      // Also before a walk, which cannot tell that a folder was replaced and needs a new watch.
      for (const path of this.hardLinked) events.add(path);
      const linksKnown = this.hardLinked.size;
      checkpoint = await this.update(request, rules, events, "events");
      // A new link may have been written through, and its other name is not known.
      if (this.hardLinked.size > linksKnown || this.prefersWalk(request)) checkpoint = undefined;
    } else {
      this.startWatching(request);
    }
    if (!checkpoint) {
      this.walkedAt = Date.now();
      const touched = this.top ? await this.walker.findTouched(root, this.top) : new Touched();
      checkpoint = await this.update(request, rules, touched, hadTop ? "stats" : "full");
    }

    this.checkpoints++;
    if (await mergeSmallPacks(store)) this.rereads = Number.POSITIVE_INFINITY;
    this.inventory = store.inventory();
    if ((this.top as Folder).files <= ALWAYS_WALKED) this.stopWatching();
    if (checkpoint.filesRead > ALWAYS_WALKED) this.saveCache();
    if (request.isStrict) this.refuseUnreadable();
    return checkpoint;
  }

  inodesIn(tree: string): Set<number> | undefined {
    return this.previous?.hash === tree ? this.previous.coveredInodes() : undefined;
  }

  private prefersWalk({ stepMs = 0 }: ScanRequest): boolean {
    return stepMs > (this.top?.files ?? 0) * STEP_MS_PER_FILE || Date.now() - this.walkedAt > LONGEST_WITHOUT_WALK_MS;
  }

  private async update(
    request: ScanRequest,
    rules: IgnoreRules,
    touched: Touched,
    source: Checkpoint["source"],
  ): Promise<Checkpoint> {
    const { root, store, trees } = this.place;
    if (this.top && !touched.isSelf && touched.below.size === 0) return { tree: this.top.hash, source, filesRead: 0 };
    const survey = new Survey({
      root,
      trees,
      coverage: request.coverage,
      watcher: this.watcher,
      isFromEvents: source === "events",
      enforcesLimits: request.isStrict,
      onProgress: (files) => this.onProgress({ phase: "finding", files }),
    });
    try {
      const top = survey.run(this.top, touched, rules);
      const total = survey.unreadFiles;
      await store.write((batch) =>
        seal(root, survey.drafts, batch, (files) => this.onProgress({ phase: "saving", files, total })),
      );
      // The step that ends with this checkpoint compares these trees next.
      for (const { folder, old } of survey.drafts) if (old) for (const known of [old, folder]) trees.remember(known);
      if (total > 0 || top.hash !== this.top?.hash) {
        this.rereads += total + survey.drafts.length + survey.unreadBytes / BYTES_PER_REREAD;
      }
      this.top = top;
    } finally {
      this.onProgress({ phase: "done", files: survey.unreadFiles });
    }
    for (const path of survey.hardLinked) this.hardLinked.add(path);
    for (const { folder } of survey.drafts) if (folder.unreadable) this.mayHaveUnreadable = true;
    return { tree: this.top.hash, source, filesRead: survey.unreadFiles };
  }

  private refuseUnreadable(): void {
    const folder = this.mayHaveUnreadable ? this.top?.all().find(({ unreadable }) => unreadable) : undefined;
    this.mayHaveUnreadable = folder !== undefined;
    if (!folder) return;
    const path = childPath(folder.path, folder.unreadable?.[0] as string);
    const absolute = absolutePath(this.place.root, path);
    const wayOut = "or list it in .gitignore or checkpoint.exclude";
    if (isTooDeep(path) || Buffer.byteLength(absolute) >= LONGEST_PATH) {
      const start = truncate(absolute, 200);
      throw new BelayError(
        "LIMIT_EXCEEDED",
        `${start}… is nested deeper than ${DEEPEST_FOLDER} folders or than a path allows. Flatten it, ${wayOut}`,
      );
    }
    throw new BelayError(
      "UNREADABLE",
      `Cannot read ${absolute} (permission denied), so it cannot be backed up. Make it readable, ${wayOut}`,
    );
  }

  private startWatching({ coverage }: ScanRequest): void {
    const { root, cacheFile } = this.place;
    this.stopWatching();
    const isWorthIt = !this.top || (this.top.files > ALWAYS_WALKED && this.checkpoints >= CHECKPOINTS_BEFORE_WATCHING);
    if (!coverage.settings.watch || !isWorthIt) return;
    this.watcher = new Watcher(root, dirname(cacheFile));
    for (const { path, names, stamps } of this.top?.all() ?? []) {
      this.watcher.watch(path);
      for (let index = 0; index < names.length; index++) {
        if (hasOtherLinks(stamps, index)) this.hardLinked.add(childPath(path, names[index] as string));
      }
    }
  }

  private stopWatching(): void {
    this.watcher?.close();
    this.watcher = undefined;
    this.hardLinked = new Set();
  }

  saveCache(): void {
    if (!this.top || this.rereads * PATHS_PER_REREAD <= this.top.files) return;
    saveStatCache(this.place.cacheFile, this.key, { top: this.top, inventory: this.inventory });
    this.rereads = 0;
  }

  close(): void {
    this.stopWatching();
    this.walker.close();
    this.saveCache();
  }
}
