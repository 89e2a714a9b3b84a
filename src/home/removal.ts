import { basename, dirname, join } from "node:path";
import { forgetSessions } from "../catalog/forget.js";
import { listFolder } from "../disk/read.js";
import { remove, syncFolder } from "../disk/write.js";
import { openStore } from "../files/workspace.js";
import type { HomeScope } from "../scope.js";
import { type HeldTranscript, holdTranscript } from "../session/holder.js";
import { removeSession as removeSessionState } from "../state/session-files.js";
import { type SessionLocation, sideFolder, subagentsOf } from "../transcript/layout.js";
import { ProjectStore } from "./cleanup/project-store.js";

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

/** Removes a session, and the file history that no other session needs. */
export async function removeSession(scope: HomeScope, session: SessionLocation): Promise<void> {
  await holdingAll(scope, [session], () => removeSessionData(scope, session));
  await new ProjectStore(scope.dir, dirname(session.file)).sweep();
}

/** The caller holds the session. The transcript goes last, so that a removal that is cut off can be repeated. */
export async function removeSessionData(scope: HomeScope, session: SessionLocation): Promise<void> {
  await removeSessionState(scope, session.id);
  for (const { file } of subagentsOf(session)) remove(file);
  remove(sideFolder(session.file));
  remove(session.file);
  syncFolder(dirname(session.file));
  await forgetSessions(scope, [session.file]);
}

/** Removes a project's folder, file history and caches. The caller holds its sessions. */
export async function removeProjectFolder(scope: HomeScope, folder: string): Promise<void> {
  const name = basename(folder);
  const store = openStore(scope.dir, name);
  await store.exclusive(() => {
    // First, so that no cache vouches for what is left if this is cut off.
    remove(join(store.dir, "generation"));
    remove(store.dir);
    remove(join(scope.dir, "cache", "stats", name));
    for (const entry of listFolder(folder)) if (entry !== "project.json") remove(join(folder, entry));
    remove(folder);
    syncFolder(dirname(folder));
  });
  await forgetSessions(scope, [join(folder, "project.json")]);
}
