import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { listingCacheFile } from "../catalog/listing.js";
import { remove, syncFolder } from "../disk/write.js";
import { openStore } from "../files/workspace.js";
import type { HomeScope } from "../scope.js";
import { type HeldTranscript, holdTranscript } from "../session/holder.js";
import { type SessionLocation, sessionsIn, sideFolder, subagentsOf } from "../transcript/layout.js";

/** Runs `work` while holding every one of the sessions, so that none is in use or can come into use. */
export async function holdingAll<T>(
  scope: HomeScope,
  sessions: SessionLocation[],
  work: () => T | Promise<T>,
): Promise<T> {
  const held: HeldTranscript[] = [];
  try {
    for (const session of sessions) held.push(await holdTranscript(scope.dir, session));
    return await work();
  } finally {
    for (const { release } of held) release();
  }
}

/** The transcript goes last, so that a removal that is cut off can be repeated. Cleanup frees its file history. */
export function removeSession(scope: HomeScope, session: SessionLocation): Promise<void> {
  return holdingAll(scope, [session], async () => {
    for (const { file } of subagentsOf(session)) remove(file);
    remove(sideFolder(session.file));
    remove(listingCacheFile(join(scope.dir, "cache"), dirname(session.file)));
    remove(session.file);
    syncFolder(dirname(session.file));
  });
}

/** Removes a project's folder, file history and caches. The caller holds its sessions. */
export async function removeProjectFolder(scope: HomeScope, folder: string): Promise<void> {
  const name = basename(folder);
  const store = openStore(scope.dir, name);
  await store.exclusive(() => {
    remove(store.dir);
    remove(join(scope.dir, "cache", "stats", name));
    remove(listingCacheFile(join(scope.dir, "cache"), folder));
    for (const { file } of sessionsIn(folder)) remove(file);
    remove(folder);
    if (existsSync(dirname(folder))) syncFolder(dirname(folder));
  });
}
