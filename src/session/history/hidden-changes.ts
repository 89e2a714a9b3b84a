import type { Stats } from "node:fs";
import { type Change, type State, sameState, skippedEntry } from "../../files/entry.js";
import { absolutePath, ancestorsOf, lstat } from "../../files/paths.js";
import type { Present } from "../../files/present.js";
import { reportsEveryChange } from "../../files/scan/inotify.js";
import type { Trees } from "../../files/tree.js";

/** A file's times come from a clock that lags by up to a tick. */
const CLOCK_TICK_MS = 20;

export interface StepStart {
  /** When the step began, in milliseconds. */
  beganAt: number;
  /** The inodes of the files that its first checkpoint covers, if they are still known. */
  coveredInodes?: () => Set<number> | undefined;
}

/** Corrects what two checkpoints say of a step that moved paths across the line between covered and skipped. */
export function hiddenChanges(
  comparison: StepStart & { before: string; after: string },
  trees: Trees,
  present: Present,
): Change[] {
  const changes = trees.diff(comparison.before, comparison.after);
  return [
    ...noLongerCovered(changes, comparison.before, trees, present),
    ...movedIntoView(changes, comparison, present.root),
  ];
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

/** What was moved here from where no checkpoint looks seems an addition, but taking that back would delete the only copy. */
export function movedIntoView(changes: Change[], start: StepStart, root: string): Change[] {
  const vanished = new Map<string, State>();
  for (const { before } of changes) if (before?.type === "skipped") vanished.set(before.stamp, before);
  const isFromElsewhere = olderThanStep(changes, start, root);
  const moved = new Map<string, State>();
  const originOf = ({ path, after }: Change): State | undefined => {
    const inMoved = moved.size > 0 && ancestorsOf(path).find((above) => moved.has(above));
    if (inMoved) return moved.get(inMoved);
    const stats = lstat(absolutePath(root, path));
    const entry = stats && skippedEntry("moved-in", stats);
    return entry && (vanished.get(entry.stamp) ?? (isFromElsewhere(after, stats) ? entry : undefined));
  };
  return changes.flatMap((change) => {
    const origin = change.before || change.after?.type === "skipped" ? undefined : originOf(change);
    if (!origin) return [];
    moved.set(change.path, origin);
    return [{ ...change, before: origin }];
  });
}

/** Tells a file that was born before the step, has no other name, and was no covered file. */
function olderThanStep(
  changes: Change[],
  { beganAt, coveredInodes }: StepStart,
  root: string,
): (state: State, stats: Stats) => boolean {
  let known: { isLocal: boolean; replaced: Set<string>; inodes: Set<number> | undefined } | undefined;
  return (state, { birthtimeMs, nlink, ino }) => {
    if (state?.type !== "file" || nlink > 1 || birthtimeMs <= 0 || !(birthtimeMs < beganAt - CLOCK_TICK_MS))
      return false;
    known ??= {
      // Another machine's clock cannot be compared with ours.
      isLocal: reportsEveryChange(root),
      replaced: new Set(changes.flatMap(({ before }) => (before?.type === "file" ? before.hash : []))),
      inodes: coveredInodes?.(),
    };
    if (!known.isLocal || known.replaced.has(state.hash)) return false;
    // Without inodes, any covered file that went may be this one, renamed and edited.
    return known.inodes ? !known.inodes.has(ino) : known.replaced.size === 0;
  };
}
