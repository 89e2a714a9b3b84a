import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { AppendLog } from "../../disk/append-log.js";
import { ifExists, readIfExists, sizeOf } from "../../disk/read.js";
import { syncFolder } from "../../disk/write.js";
import { retainOnly } from "../../files/store/repack.js";
import type { ContentStore } from "../../files/store/store.js";
import { Trees } from "../../files/tree.js";
import { openStore } from "../../files/workspace.js";
import { ActivityLog } from "../../session/history/activity.js";
import { activityFile, journalFile } from "../../session/history/project-history.js";
import { sessionsIn } from "../../transcript/layout.js";
import { hashesIn, SessionNeeds } from "./session-needs.js";

/** One project's store, and what its sessions need of it. */
export class ProjectStore {
  private readonly store: ContentStore;
  private readonly trees: Trees;
  private known = new Map<string, SessionNeeds>();

  constructor(
    home: string,
    readonly folder: string,
  ) {
    this.store = openStore(home, basename(folder));
    this.trees = new Trees(this.store);
  }

  /** Brought up to date with the transcripts. */
  sessions(): SessionNeeds[] {
    const found = sessionsIn(this.folder).flatMap(
      (session) => ifExists(() => (this.known.get(session.id) ?? new SessionNeeds(session)).update()) ?? [],
    );
    this.known = new Map(found.map((needs) => [needs.session.id, needs]));
    return found;
  }

  /** Removes what no session needs, and returns the bytes freed. */
  async sweep(): Promise<number> {
    if (!existsSync(this.store.dir)) return 0;
    // The long part is done first, so that steps wait only while the latest records are read.
    const kept = new Set<string>();
    const seen = new Set<string>();
    this.mark(this.sessions(), kept, seen);
    return this.store.exclusive(async () => {
      const before = sizeOf(this.store.dir);
      const sessions = this.sessions();
      this.mark(sessions, kept, seen);
      // What frees content, an expiry or a removal, must not be undone by a power cut once that content is gone.
      for (const { hasExpired, session } of sessions) if (hasExpired) AppendLog.syncFile(session.file);
      ifExists(() => syncFolder(this.folder));
      this.store.removeTemporaries();
      if (await retainOnly(this.store, kept)) {
        new ActivityLog(activityFile(this.store.dir)).dropBefore(
          new Set(sessions.flatMap(({ stepIds }) => [...stepIds])),
        );
      }
      return Math.max(before - sizeOf(this.store.dir), 0);
    });
  }

  /** About the bytes that the store takes if only these sessions are kept. Objects in a pack count as equal in size. */
  estimate(sessions: SessionNeeds[]): number {
    const kept = new Set<string>();
    this.mark(sessions, kept, new Set());
    const { dir, looseHashes, packs } = this.store;
    let bytes = 0;
    for (const hash of looseHashes) if (kept.has(hash)) bytes += sizeOf(join(dir, hash));
    for (const pack of packs) {
      const hashes = pack.hashes();
      bytes += (pack.storedBytes * hashes.filter((hash) => kept.has(hash)).length) / Math.max(hashes.length, 1);
    }
    return Math.round(bytes);
  }

  /** About the bytes that a sweep would free. */
  estimateFreed(kept: SessionNeeds[]): number {
    const { dir, looseHashes, packs } = this.store;
    const stored =
      looseHashes.reduce((sum, hash) => sum + sizeOf(join(dir, hash)), 0) +
      packs.reduce((sum, pack) => sum + pack.storedBytes, 0);
    return Math.max(stored - this.estimate(kept), 0);
  }

  private mark(sessions: SessionNeeds[], kept: Set<string>, seen: Set<string>): void {
    for (const hash of hashesIn(readIfExists(journalFile(this.store.dir))?.toString() ?? "")) kept.add(hash);
    for (const { hashes, roots } of sessions) {
      for (const hash of hashes) kept.add(hash);
      // What a lost tree held cannot be reached by any rewind.
      for (const root of roots) this.trees.collect(root, kept, seen, { passOverLost: true });
    }
  }
}
