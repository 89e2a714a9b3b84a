import { sys } from "../../disk/sys.js";
import { PRIVATE_FOLDER } from "../../disk/write.js";
import { attempt } from "../../errors.js";
import { byPath, type Change, type State, sameState } from "../entry.js";
import { absolutePath, lstat, native, parentPath } from "../paths.js";
import type { Present } from "../present.js";
import { keepOwner, type Restore, SyncQueue } from "./staging.js";

/** Puts a staged restore in place, durably. It only removes, renames and sets modes, so it needs next to no space. */
export async function applyRestore(restore: Restore, present: Present, alsoSync: Change[] = []): Promise<void> {
  const at = (path: string): string | Buffer => native(absolutePath(present.root, path));
  const temporaries = new Map(restore.staged);
  const parentsFirst = restore.changes.toSorted(byPath);
  const each = (changes: Change[], act: (change: Change) => void): void => {
    for (const change of changes) attempt(`restore ${change.path}`, () => act(change));
  };

  each(parentsFirst.toReversed(), ({ path, before, after }) => {
    if (before?.type === "folder" && after?.type !== "folder") sys.rmdir(at(path));
    else if (before && before.type !== "folder" && (!after || after.type === "folder")) sys.unlink(at(path));
  });
  each(parentsFirst, ({ path, before, after }) => {
    const temporary = temporaries.get(path);
    if (temporary !== undefined) sys.rename(at(temporary), at(path));
    else if (after?.type === "folder" && before?.type !== "folder") {
      sys.mkdir(at(path), PRIVATE_FOLDER);
      keepOwner(at(path), path, present);
    }
  });

  // Modes come last, since a folder's may shut out what goes into it.
  const modes = new Map(restore.opened);
  for (const { path, after } of parentsFirst) {
    if (after?.type === "folder" || (after?.type === "file" && !temporaries.has(path))) modes.set(path, after.mode);
    else modes.delete(path);
  }
  const toSync = new Set([...modes.keys(), ...[...parentsFirst, ...alsoSync].map(({ path }) => parentPath(path))]);
  for (const [, temporary] of restore.staged) toSync.add(parentPath(temporary));
  // A mode that an earlier attempt set may never have been synced.
  for (const { path } of alsoSync) toSync.add(path);
  const gone = new Set(
    [...parentsFirst, ...alsoSync].filter(({ after }) => !after || after.type === "link").map(({ path }) => path),
  );
  const syncs = new SyncQueue();
  try {
    for (const path of [...toSync].sort().reverse()) {
      const mode = modes.get(path);
      if (gone.has(path) || !lstat(absolutePath(present.root, path))) continue;
      await syncs.add(at(path), "r", () => mode !== undefined && sys.chmod(at(path), mode));
    }
  } finally {
    await syncs.finish();
  }
}

/** Whether `state` is one that `applyRestore` passes through on its way from `before` to `after`. */
export function isOnTheWay({ before, after }: Change, state: State): boolean {
  if (sameState(state, before)) return true;
  if (state === null) return (before?.type === "folder") !== (after?.type === "folder");
  return state.type === "folder" && (before?.type === "folder" || after?.type === "folder");
}
