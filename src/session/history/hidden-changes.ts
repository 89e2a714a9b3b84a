import { type Change, type State, sameState, skippedEntry } from "../../files/entry.js";
import { absolutePath, ancestorsOf, lstat } from "../../files/paths.js";
import type { Present } from "../../files/present.js";
import type { Trees } from "../../files/tree.js";

/** Corrects what two checkpoints say of a step that moved paths across the line between covered and skipped. */
export function hiddenChanges(before: string, after: string, trees: Trees, present: Present): Change[] {
  const changes = trees.diff(before, after);
  return [...noLongerCovered(changes, before, trees, present), ...movedIntoView(changes, present.root)];
}

/** A file that became ignored, or whose folder grew past a limit, has its backup: so it is still compared. */
function noLongerCovered(changes: Change[], root: string, trees: Trees, present: Present): Change[] {
  return changes.flatMap(({ path, before, after }) => {
    if (after?.type !== "skipped" || !before || before.type === "skipped" || after.reason === "unreadable") return [];
    const now = present.stateOf(path);
    const itself = now?.type === "file" ? [{ path, before, after: now }] : [];
    const inside = (before.type === "folder" ? trees.below(root, path) : [])
      .filter((known) => known.after?.type !== "skipped")
      .map((known) => ({ path: known.path, before: known.after, after: present.stateOf(known.path) }));
    return [...itself, ...inside.filter((change) => !sameState(change.before, change.after))];
  });
}

/** What was skipped and then moved looks like an addition, but taking that back would delete the only copy. */
function movedIntoView(changes: Change[], root: string): Change[] {
  const vanished = new Map<string, State>();
  for (const { before } of changes) if (before?.type === "skipped") vanished.set(before.stamp, before);
  if (vanished.size === 0) return [];
  const moved = new Map<string, State>();
  return changes.flatMap(({ path, before, after }) => {
    if (before || after?.type === "skipped") return [];
    const inMoved = ancestorsOf(path).find((above) => moved.has(above));
    const stats = inMoved ? undefined : lstat(absolutePath(root, path));
    const origin = inMoved ? moved.get(inMoved) : stats && vanished.get(skippedEntry("ignored", stats).stamp);
    if (!origin) return [];
    moved.set(path, origin);
    return [{ path, before: origin, after }];
  });
}
