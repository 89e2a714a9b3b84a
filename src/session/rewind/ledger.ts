import { BelayError } from "../../errors.js";
import { captureKnownPaths } from "../../files/known-paths.js";
import type { Present } from "../../files/present.js";
import { movedIntoView } from "../history/hidden-changes.js";
import type { ProjectHistory } from "../history/project-history.js";
import { isWorkspaceStep, stateLookup, stepChanges } from "../history/step-changes.js";
import type { Step, Timeline, Turn } from "../history/timeline.js";
import { Marks } from "./marks.js";
import { Overlaps } from "./overlap.js";
import type { Reversal } from "./types.js";

/** A step's changes that no rewind has taken back. */
export interface Outstanding {
  step: Step;
  reversals: Reversal[];
}

/** Works out what each step of a session changed, and how much of that still stands. */
export class Ledger {
  private readonly undone = new Marks();
  private readonly kept = new Marks();
  private overlaps: Overlaps | undefined;
  private treeNow: Promise<string> | undefined;

  constructor(
    private readonly timeline: Timeline,
    private readonly history: ProjectHistory,
    private readonly present: Present,
  ) {
    for (const { undone, kept, redonePaths } of timeline.standingRewinds()) {
      this.undone.add(undone, redonePaths);
      this.kept.add(kept, redonePaths);
    }
  }

  /** The steps of `turn` and of all later turns, oldest first. */
  stepsFrom(turn: Turn | undefined): Step[] {
    const steps = [...this.timeline.steps.values()].filter((step) => step.turn.offset >= (turn?.offset ?? 0));
    return steps.sort((a, b) => a.turn.offset - b.turn.offset || (b.comesBefore ?? 0) - (a.comesBefore ?? 0));
  }

  isKept(step: Step, path: string): boolean {
    return this.kept.has(step.id, path);
  }

  /** Newest first. */
  async outstanding(steps: Step[]): Promise<Outstanding[]> {
    const found: Outstanding[] = [];
    const laterPaths = new Set<string>();
    for (const step of steps.toReversed()) {
      if (this.undone.hasAll(step.id)) continue;
      const all = this.changesOf(step) ?? (await this.suspectsOf(step, laterPaths));
      const reversals = all.filter(({ path }) => !this.undone.has(step.id, path));
      for (const { path } of reversals) laterPaths.add(path);
      found.push({ step, reversals });
    }
    return found;
  }

  /** All of a step's own changes, taken back or not. Undefined if it never ended. */
  changesOf(step: Step): Reversal[] | undefined {
    const { end } = step;
    if (end && !step.resolved && end.before === end.after && end.changes.length === 0) return [];
    if (this.timeline.isExpired(step.beganAt)) throw expiredError(this.timeline);
    const changes = stepChanges(step, this.history.workspace.trees);
    if (!changes || !isWorkspaceStep(step)) return changes;
    this.overlaps ??= new Overlaps(this.history, this.timeline);
    return this.overlaps.ownChanges(step.id, changes);
  }

  /** For a step that never ended: every path that may not be as it began, once the later steps are taken back. */
  private async suspectsOf(step: Step, laterPaths: Set<string>): Promise<Reversal[]> {
    const { workspace } = this.history;
    const { tree, paths = [], backups = [] } = step.begin ?? {};
    const treeNow = tree && (await this.checkpointNow());
    const named = paths.filter(Boolean).map((path) => ({ path }));
    const changed = treeNow ? workspace.trees.diff(tree, treeNow) : [];
    const suspects = [...changed, ...backups, ...named];
    const moved = movedIntoView(changed, { beganAt: Date.parse(step.begin?.timestamp ?? "") }, workspace.root);
    const origins = new Map(moved.map(({ path, before }) => [path, before]));
    const now = captureKnownPaths(this.present, paths, workspace.home, Number.POSITIVE_INFINITY);
    const stateBefore = stateLookup(step, "before", workspace.trees);
    return [...new Set([...suspects.map(({ path }) => path), ...now.keys(), ...laterPaths])].flatMap(
      (path): Reversal[] => {
        const before = origins.get(path) ?? stateBefore(path);
        if (before === undefined) return [];
        const isNow = treeNow ? workspace.trees.stateAt(treeNow, path) : now.get(path);
        // What is skipped now stays whoever made it, and what was skipped then is worth naming only if it changed.
        if (isNow?.type === "skipped" && !laterPaths.has(path)) {
          return before?.type === "skipped" && before.stamp === isNow.stamp
            ? []
            : [{ path, before, after: isNow, doubt: "interrupted" }];
        }
        return [{ path, before, after: undefined, doubt: "interrupted" }];
      },
    );
  }

  private checkpointNow(): Promise<string> {
    const { history } = this;
    this.treeNow ??= history
      .settings()
      .then((settings) =>
        history.shared((generation) => history.workspace.checkpointOrEmpty({ generation, settings })),
      );
    return this.treeNow;
  }
}

export function expiredError({ expired }: Timeline): BelayError {
  return new BelayError(
    "HISTORY_EXPIRED",
    `This session's file history expired because ${expired?.because}, so only its conversation can be rewound (--chat). \`belay pin\` keeps a session's history`,
  );
}

/**
 * All reversals in the order to apply them. Steps that ran at the same time saw each other's changes, so they count
 * as one: from the state that the first of them found to the state that the last one left.
 */
export function inOrder(outstanding: Outstanding[]): Reversal[] {
  const groups: Outstanding[][] = [];
  let groupEnd = -1;
  for (const one of outstanding.toReversed()) {
    const { beganAt, endedAt, begin } = one.step;
    if (begin && endedAt !== undefined && beganAt < groupEnd) groups.at(-1)?.push(one);
    else groups.push([one]);
    groupEnd = endedAt === undefined || !begin ? -1 : Math.max(groupEnd, endedAt);
  }
  return groups
    .reverse()
    .flatMap((group) => (group.length === 1 ? (group[0] as Outstanding).reversals : joined(group)));
}

function joined(group: Outstanding[]): Reversal[] {
  const byPath = new Map<string, Reversal>();
  for (const { reversals } of group)
    for (const reversal of reversals) if (!byPath.has(reversal.path)) byPath.set(reversal.path, { ...reversal });
  for (const { reversals } of group.toSorted((a, b) => (a.step.endedAt ?? 0) - (b.step.endedAt ?? 0))) {
    for (const { path, after, doubt } of reversals)
      Object.assign(byPath.get(path) as Reversal, { after }, doubt && { doubt });
  }
  return [...byPath.values()];
}
