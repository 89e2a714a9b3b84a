import { existsSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { ifExists } from "../../disk/read.js";
import { remove, syncFolder } from "../../disk/write.js";
import { BelayError } from "../../errors.js";
import type { Home } from "../../home/home.js";
import { removeSession } from "../../home/removal.js";
import { requireWritable } from "../../scope.js";
import { holdTranscript } from "../../session/holder.js";
import { sessionsIn, sideFolder } from "../../transcript/layout.js";
import { scanRecords } from "../../transcript/scan.js";
import { inChunks } from "../lines.js";
import { fileOf, findSession, foldersOf, placeSession, subpathsOf } from "./keys.js";
import { Progressive } from "./progressive.js";
import type { FoldSummary, SessionKey, SessionStore, SessionStoreEntry, SessionSummary } from "./types.js";

/** The SDK gives up on an append after a minute. */
const WAIT_MS = 15_000;
const MOST_OPEN_SESSIONS = 64;
const MOST_SUMMARIES = 20_000;

export class HomeSessionStore implements SessionStore {
  private readonly uuids = new Progressive<Set<string>>(MOST_OPEN_SESSIONS);
  private readonly summaries = new Progressive<SessionSummary | undefined>(MOST_SUMMARIES);
  /** By session id: the last call, which the next one waits for. */
  private readonly queues = new Map<string, Promise<unknown>>();

  constructor(
    private readonly home: Home,
    private readonly fold: FoldSummary,
  ) {}

  append(key: SessionKey, entries: SessionStoreEntry[]): Promise<void> {
    return this.inOrder(key, async () => {
      requireWritable(this.home.scope);
      if (!Array.isArray(entries) || entries.some((entry) => typeof entry?.type !== "string"))
        throw new BelayError("INVALID_INPUT", "Entries are a list of objects that each have a `type`");
      if (entries.length === 0) return;
      const { dir } = this.home;
      const session = findSession(dir, key) ?? (await placeSession(dir, key, entries));
      const file = fileOf(session, key.subpath);
      const { log, release } = await holdTranscript(dir, { id: session.id, file }, { create: true, wait: WAIT_MS });
      try {
        const stored = this.uuids.of(file, () => new Set(), addUuid);
        const batch = new Set<unknown>();
        const isNew = ({ uuid }: SessionStoreEntry): boolean =>
          typeof uuid !== "string" || (!stored.has(uuid) && batch.size < batch.add(uuid).size);
        for (const lines of [...inChunks(entries.filter(isNew))]) log.append(lines);
        log.sync();
      } finally {
        release();
      }
    });
  }

  load(key: SessionKey): Promise<SessionStoreEntry[] | null> {
    return this.inOrder(key, () => {
      const session = findSession(this.home.dir, key);
      const file = session && fileOf(session, key.subpath);
      const entries = file && existsSync(file) ? Array.from(scanRecords(file), ({ record }) => record) : [];
      return entries.length > 0 ? entries : null;
    });
  }

  async listSessions(projectKey: string): Promise<{ sessionId: string; mtime: number }[]> {
    return this.stored(projectKey).map(({ sessionId, mtime }) => ({ sessionId, mtime }));
  }

  async listSessionSummaries(projectKey: string): Promise<SessionSummary[]> {
    return this.stored(projectKey).map(({ sessionId, mtime, file }) => {
      const summary = this.summaries.of(
        file,
        () => undefined,
        (previous, entry) => this.fold(previous, { projectKey, sessionId }, [entry]),
      );
      return { sessionId, mtime, data: { ...summary?.data } };
    });
  }

  delete(key: SessionKey): Promise<void> {
    return this.inOrder(key, async () => {
      requireWritable(this.home.scope);
      const session = findSession(this.home.dir, key);
      if (!session) return;
      const file = fileOf(session, key.subpath);
      if (file === session.file && existsSync(file)) return removeSession(this.home.scope, session);
      remove(file === session.file ? sideFolder(file) : file);
      ifExists(() => syncFolder(dirname(file)));
    });
  }

  listSubkeys({ projectKey, sessionId }: SessionKey): Promise<string[]> {
    const key = { projectKey, sessionId };
    return this.inOrder(key, () => {
      const session = findSession(this.home.dir, key);
      return session ? subpathsOf(session) : [];
    });
  }

  private stored(projectKey: string): { sessionId: string; mtime: number; file: string }[] {
    return foldersOf(this.home.dir, projectKey)
      .flatMap(sessionsIn)
      .flatMap(({ id, file }) => {
        const stats = statSync(file, { throwIfNoEntry: false });
        return stats?.size ? [{ sessionId: id, mtime: Math.floor(stats.mtimeMs), file }] : [];
      });
  }

  private inOrder<T>({ sessionId }: SessionKey, work: () => T | Promise<T>): Promise<T> {
    const call = (this.queues.get(sessionId) ?? Promise.resolve()).then(work, work).finally(() => {
      if (this.queues.get(sessionId) === call) this.queues.delete(sessionId);
    });
    this.queues.set(sessionId, call);
    return call;
  }
}

function addUuid(uuids: Set<string>, { uuid }: SessionStoreEntry): Set<string> {
  return typeof uuid === "string" ? uuids.add(uuid) : uuids;
}
