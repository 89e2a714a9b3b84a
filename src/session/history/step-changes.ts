import type { Change, State } from "../../files/entry.js";
import { ancestorsOf } from "../../files/paths.js";
import type { Trees } from "../../files/tree.js";
import type { Outcome } from "./activity.js";
import type { Step } from "./timeline.js";

/** One list of changes, for either kind of step. */
export function outcomeChanges({ before, after, changes }: Outcome, trees: Trees): Change[] {
  const fromTrees = before && after ? trees.diff(before, after) : [];
  if (changes.length === 0) return fromTrees;
  return [...new Map([...fromTrees, ...changes].map((change) => [change.path, change])).values()];
}

/** Undefined for a step that never ended. */
export function stepChanges(step: Step, trees: Trees): Change[] | undefined {
  return step.resolved ?? (step.end && outcomeChanges(step.end, trees));
}

export function isWorkspaceStep({ begin, end, resolved }: Step): boolean {
  return !resolved && (begin?.tree ?? end?.before) !== undefined;
}

/** Looks up what a path held when a step began, or ended. Undefined if the step did not see that path. */
export function stateLookup(step: Step, side: "before" | "after", trees: Trees): (path: string) => State | undefined {
  const root = step.resolved ? undefined : (step.end?.[side] ?? (side === "before" ? step.begin?.tree : undefined));
  const backups = step.resolved ? [] : (step.begin?.backups ?? []);
  const listed = new Map(backups.map(({ path, state }) => [path, state]));
  for (const change of step.resolved ?? step.end?.changes ?? []) listed.set(change.path, change[side]);
  const named = new Set(step.resolved ? [] : step.begin?.paths);
  return (path) => {
    if (listed.has(path)) return listed.get(path);
    if (root) return path.startsWith("/") ? undefined : trees.stateAt(root, path);
    // A named folder was saved with all that it held.
    const above = ancestorsOf(path);
    if (!above.some((folder) => named.has(folder))) return undefined;
    return above.map((folder) => listed.get(folder)).find((state) => state?.type === "skipped") ?? null;
  };
}
