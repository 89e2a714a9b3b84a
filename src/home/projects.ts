import { existsSync, readFileSync, realpathSync } from "node:fs";
import { basename, join, resolve } from "node:path";
import { ifExists, listFolder, readIfExists } from "../disk/read.js";
import { sys } from "../disk/sys.js";
import { ensureFolder, isTemporary, remove, syncFolder } from "../disk/write.js";
import { attempt, BelayError } from "../errors.js";
import { isHash } from "../files/entry.js";
import { PACK_SUFFIX } from "../files/store/pack-format.js";
import { openStore } from "../files/workspace.js";
import type { HomeScope } from "../scope.js";
import { activityFile, journalFile } from "../session/history/project-history.js";
import { removeProjectFromDebugLogs } from "../state/debug-log.js";
import { moveProjectPrompts } from "../state/history.js";
import { removeProjectFromIndex } from "../state/home-index.js";
import { removeProjectPrompts, removeSessionFiles } from "../state/session-files.js";
import { projectFolders, sessionsIn } from "../transcript/layout.js";
import { claimProjectFolder, findProjectFolder, ownerOf } from "./project-folder.js";
import { realFolder } from "./project-root.js";
import { holdingAll, removeProjectFolder } from "./removal.js";

export interface ProjectInfo {
  path: string;
  /** False if that folder is gone. */
  exists: boolean;
  sessions: number;
  /** Where its transcripts lie. */
  folder: string;
}

export function listProjects({ dir }: HomeScope): ProjectInfo[] {
  return projectFolders(dir)
    .flatMap((folder) => {
      const path = ownerOf(folder);
      return path ? [{ path, exists: existsSync(path), sessions: sessionsIn(folder).length, folder }] : [];
    })
    .sort((a, b) => (a.path < b.path ? -1 : 1));
}

/** The folder of a project whose own may be gone. */
export function requireProject({ dir }: HomeScope, path: string): { root: string; folder: string } {
  for (const root of [resolve(path), ifExists(() => realpathSync.native(path))]) {
    const folder = root && findProjectFolder(dir, root);
    if (folder) return { root, folder };
  }
  throw new BelayError("NOT_FOUND", `There is no project at ${resolve(path)}; \`belay projects\` lists them`);
}

/**
 * Gives a project's sessions to the project at another path, which may have sessions already. The content arrives
 * before the transcripts that name it, so a move that is cut off loses nothing and can be run again.
 */
export async function moveProject(scope: HomeScope, from: string, to: string): Promise<void> {
  const { root, folder } = requireProject(scope, from);
  const newRoot = realFolder(to);
  if (newRoot === root) throw new BelayError("INVALID_INPUT", `The project is at ${root} already`);
  await holdingAll(scope, sessionsIn(folder), async () => {
    const newFolder = await claimProjectFolder(scope.dir, newRoot);
    const old = openStore(scope.dir, basename(folder));
    const store = openStore(scope.dir, basename(newFolder));
    const isContent = (name: string): boolean => name.endsWith(PACK_SUFFIX) || isHash(name);
    const logs = [activityFile(old.dir), journalFile(old.dir)].map((path) => basename(path));
    await store.shared(() =>
      attempt(`move the project to ${newRoot}`, () => {
        const stored = listFolder(old.dir).filter((name) => isContent(name) || logs.includes(name));
        transfer(stored, old.dir, store.dir, sys.link);
        const transcripts = listFolder(folder).filter((name) => name !== "project.json" && !isTemporary(name));
        const clash = transcripts.find(
          (name) => name.endsWith(".jsonl") && differs(join(folder, name), join(newFolder, name)),
        );
        if (clash) throw new BelayError("INVALID_INPUT", `Both projects have ${clash}; remove one of the two first`);
        transfer(transcripts, folder, newFolder, sys.rename);
      }),
    );
    await moveProjectPrompts(scope, root, newRoot);
    await removeProjectFolder(scope, folder);
  });
}

/** A move that was cut off can leave a transcript in both places, and it may have grown in the new one since. */
function differs(old: string, moved: string): boolean {
  const there = readIfExists(moved);
  const here = there && readFileSync(old);
  return here !== undefined && !here.equals((there as Buffer).subarray(0, here.length));
}

function transfer(names: string[], from: string, to: string, how: (from: string, to: string) => void): void {
  ensureFolder(to);
  for (const name of names) if (!existsSync(join(to, name))) how(join(from, name), join(to, name));
  syncFolder(to);
}

export async function removeProject(scope: HomeScope, path: string): Promise<void> {
  const { root, folder } = requireProject(scope, path);
  const sessions = sessionsIn(folder);
  await holdingAll(scope, sessions, async () => {
    removeSessionFiles(
      scope,
      sessions.map(({ id }) => id),
    );
    await removeProjectPrompts(scope, root);
    await removeProjectFromIndex(scope, root);
    removeProjectFromDebugLogs(scope, root);
    // What was read from another program's home may be of this project too.
    remove(join(scope.dir, "cache", "from"));
    await removeProjectFolder(scope, folder);
  });
}
