import { type Stats, statSync } from "node:fs";
import { basename, join } from "node:path";
import { ifExists, readJson } from "../disk/read.js";
import { quietly, replaceFile } from "../disk/write.js";
import { recordedProjectPath, type SessionLocation, sessionsIn } from "../transcript/layout.js";
import { type Facts, isCurrent, readDetails, readFacts } from "./facts.js";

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
  stats: Stats;
  folder: FolderCache;
}

/** The facts known of one project's transcripts. They count only while a file's stat is the same. */
class FolderCache {
  readonly path: string | undefined;
  private readonly file: string | undefined;
  private loaded: Map<string, Facts> | undefined;
  private isChanged = false;

  constructor(
    folder: string,
    cacheDir: string | undefined,
    private readonly ids: string[],
  ) {
    this.path = recordedProjectPath(folder);
    this.file = cacheDir && listingCacheFile(cacheDir, folder);
  }

  facts({ id, file, stats }: Candidate): Facts {
    const rows = this.loaded ? undefined : this.file && readJson<[string, Facts][]>(this.file);
    this.loaded ??= new Map(Array.isArray(rows) ? rows : []);
    let facts = this.loaded.get(id);
    if (!facts || !isCurrent(facts, stats)) {
      facts = readFacts(file, stats);
      this.loaded.set(id, facts);
      this.isChanged = true;
    }
    return facts;
  }

  info(candidate: Candidate, updatedAt: number): SessionInfo {
    const facts = this.facts(candidate);
    this.isChanged ||= !facts.details;
    facts.details ??= readDetails(candidate);
    const { customTitle, aiTitle, summary, firstPrompt, cwd, createdAt, source, isPinned = false } = facts.details;
    const title = customTitle ?? aiTitle ?? summary ?? firstPrompt ?? "";
    const { id, file } = candidate;
    return {
      id,
      title,
      cwd: this.path ?? cwd ?? "",
      createdAt,
      updatedAt: new Date(updatedAt).toISOString(),
      source,
      isPinned,
      file,
    };
  }

  save(): void {
    const { file, loaded } = this;
    if (!file || !loaded || !this.isChanged) return;
    const rows = this.ids.filter((id) => loaded.has(id)).map((id) => [id, loaded.get(id)]);
    quietly(() => replaceFile(file, JSON.stringify(rows), { sync: "none" }));
  }
}

export function listingCacheFile(cacheDir: string, folder: string): string {
  return join(cacheDir, "listing", `${basename(folder)}.json`);
}

/** The sessions in these project folders, newest first. Only the files that could be among them are opened. */
export function listSessions(
  folders: string[],
  cacheDir: string | undefined,
  { limit = 20, filter }: ListOptions = {},
): SessionInfo[] {
  const caches: FolderCache[] = [];
  const byModified: Candidate[] = [];
  for (const path of folders) {
    const sessions = sessionsIn(path);
    const folder = new FolderCache(
      path,
      cacheDir,
      sessions.map(({ id }) => id),
    );
    caches.push(folder);
    for (const { id, file } of sessions) {
      const stats = statSync(file, { throwIfNoEntry: false });
      if (stats?.isFile() && stats.size > 0) byModified.push({ id, file, stats, folder });
    }
  }
  byModified.sort((a, b) => b.stats.mtimeMs - a.stats.mtimeMs);

  const sessions: SessionInfo[] = [];
  for (const { candidate, time } of newestFirst(byModified)) {
    const info = ifExists(() => candidate.folder.info(candidate, time));
    if (info && (!filter || filter(info)) && sessions.push(info) === limit) break;
  }
  for (const cache of caches) cache.save();
  return sessions;
}

/** By their last record, so that a copy or a rename does not make a session new. It is never later than the file's time. */
function* newestFirst(byModified: Candidate[]): Generator<{ candidate: Candidate; time: number }> {
  /** Oldest first. */
  const waiting: { candidate: Candidate; time: number; lastTime: number }[] = [];
  for (const [index, candidate] of byModified.entries()) {
    const lastTime = ifExists(() => candidate.folder.facts(candidate).lastTime);
    if (lastTime !== undefined) {
      const time = Math.min(lastTime, candidate.stats.mtimeMs);
      const before = waiting.findLastIndex((other) => (other.time - time || other.lastTime - lastTime) <= 0);
      waiting.splice(before + 1, 0, { candidate, time, lastTime });
    }
    const newestUnread = byModified[index + 1]?.stats.mtimeMs ?? Number.NEGATIVE_INFINITY;
    while ((waiting.at(-1)?.time ?? newestUnread) > newestUnread) yield waiting.pop() as (typeof waiting)[number];
  }
}
