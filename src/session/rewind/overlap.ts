import { type Change, sameState } from "../../files/entry.js";
import { isWithin } from "../../files/paths.js";
import { MissingContent } from "../../files/store/store.js";
import { sessionFile } from "../../transcript/layout.js";
import type { Activity } from "../history/activity.js";
import type { ProjectHistory } from "../history/project-history.js";
import { outcomeChanges } from "../history/step-changes.js";
import type { Timeline } from "../history/timeline.js";
import { isHeldBy } from "../holder.js";
import type { Reversal } from "./types.js";

/** Tells a workspace step's own changes from those that other sessions made while it ran. */
export class Overlaps {
  private readonly activities: Map<string, Activity>;
  private readonly others: Activity[];

  constructor(
    private readonly history: ProjectHistory,
    timeline: Timeline,
  ) {
    this.activities = history.activity.all();
    // By step and not by session, because a fork has its parent's steps.
    this.others = [...this.activities.values()].filter(
      ({ stepId }) => !timeline.steps.has(stepId) && !timeline.rewinds.has(stepId),
    );
  }

  /** The step's changes, less other sessions' edits of known paths, and in doubt where that cannot be told. */
  ownChanges(stepId: string, changes: Change[]): Reversal[] {
    const own = this.activities.get(stepId);
    const overlapping = own && changes.length > 0 ? this.others.filter((other) => this.ranDuring(other, own)) : [];
    if (overlapping.length === 0) return changes;
    const remaining = new Map(changes.map((change): [string, Reversal & Change] => [change.path, { ...change }]));
    subtractEdits(
      overlapping.filter(({ paths }) => paths),
      remaining,
    );
    for (const other of overlapping) if (!other.paths) this.doubtShared(other, remaining);
    return [...remaining.values()];
  }

  private ranDuring(other: Activity, own: Activity): boolean {
    if (other.beganAt > (own.endedAt ?? Number.POSITIVE_INFINITY)) return false;
    if (other.endedAt !== undefined) return other.endedAt > own.beganAt;
    const session = { id: other.sessionId, file: sessionFile(this.history.folder, other.sessionId) };
    return other.beganAt > own.beganAt || isHeldBy(this.history.workspace.home, session, other.pid);
  }

  private doubtShared(other: Activity, remaining: Map<string, Reversal & Change>): void {
    const theirs = this.changesOf(other);
    for (const own of remaining.values()) {
      const seen = theirs?.get(own.path);
      if (!theirs || (seen && !isInSequence(own, seen))) own.doubt = "overlap";
    }
  }

  /** Undefined if they are not known, so that it may have seen any. */
  private changesOf({ outcome }: Activity): Map<string, Change> | undefined {
    try {
      return (
        outcome && new Map(outcomeChanges(outcome, this.history.workspace.trees).map((change) => [change.path, change]))
      );
    } catch (error) {
      if (error instanceof MissingContent) return undefined;
      throw error;
    }
  }
}

/** Another session's edits of a path come off either end of the step's change. Any that lie in its middle leave a doubt. */
function subtractEdits(editors: Activity[], remaining: Map<string, Reversal & Change>): void {
  for (const { outcome, paths = [] } of editors) {
    for (const own of outcome ? [] : remaining.values())
      if (paths.some((path) => isWithin(own.path, path))) own.doubt = "overlap";
  }
  const peel = (edits: Change[], end: "before" | "after"): Change[] =>
    edits.filter((edit) => {
      const own = remaining.get(edit.path);
      if (!own || !sameState(own[end], edit[end])) return own !== undefined;
      own[end] = edit[end === "before" ? "after" : "before"];
      if (sameState(own.before, own.after)) remaining.delete(own.path);
      return false;
    });
  const oldestFirst = editors.flatMap(({ outcome }) => outcome?.changes ?? []);
  for (const edit of peel(peel(oldestFirst, "before").reverse(), "after")) {
    const own = remaining.get(edit.path);
    if (own && !isInSequence(own, edit)) own.doubt = "overlap";
  }
}

/** Whether one change was complete before the other began, so that neither holds the other. */
function isInSequence(one: Change, other: Change): boolean {
  return sameState(one.before, other.after) || sameState(one.after, other.before);
}
