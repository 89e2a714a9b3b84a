import { basename, join } from "node:path";
import { recordedProjectPath, type SessionLocation, sessionsIn } from "../transcript/layout.js";
import { readCache, writeCache } from "./cache-file.js";
import { type Facts, readDetails, readFacts } from "./facts.js";
import { type FileState, isUnchanged, stateIfFilled } from "./reading/growth.js";
import { ifReadable } from "./reading/transcripts.js";

export interface SessionInfo {
  id: string;
  title: string;
  /** The project's path. */
  cwd: string;
  createdAt: string | undefined;
  updatedAt: string;
  /** The first prompt's `promptSource`: "run" for the sessions of `belay run`. */
  source: string | undefined;
  isPinned: boolean;
  file: string;
}

export interface ListOptions {
  /** 20 by default; 0 for all. */
  limit?: number;
  filter?: (session: SessionInfo) => boolean;
}

interface Candidate extends SessionLocation {
  stats: FileState;
  folder: FolderCache;
}

/** By project folder, for homes that have nowhere to keep a cache. */
const inMemory = new Map<string, string>();

/** The facts known of one project's transcripts. They count only while a file's stat is the same. */
class FolderCache {
  private recorded: { path: string | undefined } | undefined;
  /** By id. Each is JSON until it is needed, since a listing looks at few of them. */
  private loaded: Map<string, Facts | string> | undefined;
  private isChanged = false;

  constructor(
    private readonly folder: string,
    private readonly cacheDir: string | undefined,
    private readonly ids: string[],
  ) {}

  private get file(): string | undefined {
    return this.cacheDir && listingCacheFile(this.cacheDir, this.folder);
  }

  facts({ id, file, stats }: Candidate): Facts {
    this.loaded ??= this.load();
    const row = this.loaded.get(id);
    let facts: Facts | undefined = typeof row === "string" ? JSON.parse(row) : row;
    if (!facts || !isUnchanged(facts.stamp, stats)) {
      facts = { ...readFacts(file, stats), details: facts?.details };
      this.isChanged = true;
    }
    this.loaded.set(id, facts);
    return facts;
  }

  info(candidate: Candidate, updatedAt: number): SessionInfo {
    const facts = this.facts(candidate);
    if (!facts.details || !isUnchanged(facts.details.mark.stamp, candidate.stats)) {
      facts.details = readDetails(candidate, candidate.stats, facts.details);
      this.isChanged = true;
    }
    const { customTitle, aiTitle, summary, firstPrompt, cwd, createdAt, source, isPinned = false } = facts.details;
    const title = customTitle ?? aiTitle ?? summary ?? firstPrompt ?? "";
    const { id, file } = candidate;
    this.recorded ??= { path: recordedProjectPath(this.folder) };
    return {
      id,
      title,
      cwd: this.recorded.path ?? cwd ?? "",
      createdAt,
      updatedAt: new Date(updatedAt).toISOString(),
      source,
      isPinned,
      file,
    };
  }

  save(): void {
    if (!this.loaded || !this.isChanged) return;
    const { file, loaded } = this;
    const asJson = (row: Facts | string | undefined): string => (typeof row === "string" ? row : JSON.stringify(row));
    const text = this.ids.flatMap((id) => (loaded.has(id) ? [id, asJson(loaded.get(id))] : [])).join("\0");
    if (file) writeCache(file, Buffer.from(text));
    else inMemory.set(this.folder, text);
  }

  private load(): Map<string, Facts | string> {
    const { file } = this;
    const fields = (file ? readCache(file)?.toString() : inMemory.get(this.folder))?.split("\0") ?? [];
    const rows = new Map<string, Facts | string>();
    for (let at = 1; at < fields.length; at += 2) rows.set(fields[at - 1] as string, fields[at] as string);
    return rows;
  }
}

export function listingCacheFile(cacheDir: string, folder: string): string {
  return join(cacheDir, "listing", `${basename(folder)}.list`);
}

/** The sessions in these project folders, newest first. Only the files that could be among them are opened. */
export function listSessions(
  folders: string[],
  cacheDir: string | undefined,
  { limit = 20, filter }: ListOptions = {},
  notify?: (message: string) => void,
): SessionInfo[] {
  const caches: FolderCache[] = [];
  const byModified: Candidate[] = [];
  for (const path of folders) {
    const sessions = ifReadable(() => sessionsIn(path), notify) ?? [];
    if (sessions.length === 0) continue;
    const folder = new FolderCache(
      path,
      cacheDir,
      sessions.map(({ id }) => id),
    );
    caches.push(folder);
    for (const { id, file } of sessions) {
      const stats = ifReadable(() => stateIfFilled(file), notify);
      if (stats) byModified.push({ id, file, stats, folder });
    }
  }
  byModified.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);

  const sessions: SessionInfo[] = [];
  for (const { candidate, time } of newestFirst(byModified, notify)) {
    const info = ifReadable(() => candidate.folder.info(candidate, time), notify);
    if (info && (!filter || filter(info)) && sessions.push(info) === limit) break;
  }
  for (const cache of caches) cache.save();
  return sessions;
}

/** By their last record, so that a copy or a rename does not make a session new. It is never later than the file's time. */
function* newestFirst(
  byModified: Candidate[],
  notify: ((message: string) => void) | undefined,
): Generator<{ candidate: Candidate; time: number }> {
  /** Oldest first. */
  const waiting: { candidate: Candidate; time: number; lastTime: number }[] = [];
  for (const [index, candidate] of byModified.entries()) {
    const lastTime = ifReadable(() => candidate.folder.facts(candidate).lastTime, notify);
    if (lastTime !== undefined) {
      const time = Math.min(lastTime, candidate.stats.mtimeMs);
      const place = countLeading(waiting, (other) => (other.time - time || other.lastTime - lastTime) <= 0);
      waiting.splice(place, 0, { candidate, time, lastTime });
    }
    const newestUnread = byModified[index + 1]?.stats.mtimeMs ?? Number.NEGATIVE_INFINITY;
    while ((waiting.at(-1)?.time ?? newestUnread) > newestUnread) yield waiting.pop() as (typeof waiting)[number];
  }
}

/** How many items pass a test that, once it fails, fails for all that follow. */
function countLeading<T>(items: T[], passes: (item: T) => boolean): number {
  let [low, high] = [0, items.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (passes(items[middle] as T)) low = middle + 1;
    else high = middle;
  }
  return low;
}
