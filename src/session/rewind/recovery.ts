import { existsSync } from "node:fs";
import { AppendLog } from "../../disk/append-log.js";
import { withLock } from "../../disk/lock.js";
import { type Change, sameState, sha256 } from "../../files/entry.js";
import type { Present } from "../../files/present.js";
import { isOnTheWay } from "../../files/restore/apply.js";
import { unstage } from "../../files/restore/staging.js";
import { sessionFile } from "../../transcript/layout.js";
import type { TranscriptWriter } from "../../transcript/writer.js";
import type { ProjectHistory } from "../history/project-history.js";
import { type RewindData, STEP, type StepResolved } from "../history/records.js";
import { describeChanges } from "./describe.js";
import { committedRewind, discard, type Journal, readJournal, runRestore } from "./journal.js";
import { Selection } from "./selection.js";
import { Targets } from "./targets.js";
import { ConflictError, type Plan, type RedoOptions, summarize } from "./types.js";

/** A rewind or redo that was cut off after its record was written. */
export interface Unfinished {
  journal: Journal;
  rewind: RewindData;
}

/** One restore at a time in a project, and none while cleanup runs. */
export function withRestoreLock<T>(history: ProjectHistory, work: () => Promise<T>): Promise<T> {
  return withLock(history.workspace.lockFile("restore"), () => history.shared(work));
}

/** Finishes a restore that was cut off. Whatever changes files calls this first. */
export async function recover(history: ProjectHistory): Promise<void> {
  if (!existsSync(history.journalFile)) return;
  await withRestoreLock(history, async () => {
    const unfinished = findUnfinished(history, {});
    if (unfinished) await finish(history, unfinished, {});
  });
}

export function findUnfinished(history: ProjectHistory, { dryRun }: RedoOptions): Unfinished | undefined {
  const journal = readJournal(history);
  const rewind = journal && committedRewind(history, journal);
  if (journal && !rewind && !dryRun) discard(history, journal);
  return journal && rewind && { journal, rewind };
}

/** Conflicts can be settled only through the `writer` of the rewind's own session, which must record the outcome. */
export async function finish(
  history: ProjectHistory,
  { journal, rewind }: Unfinished,
  options: RedoOptions,
  writer?: TranscriptWriter,
): Promise<Plan> {
  const { workspace } = history;
  workspace.requireRoot();
  if (!options.dryRun) unstage(workspace.root, journal);
  const present = workspace.present(await history.settings());
  const { targets, planned } = whatRemains(journal, present, new Selection(workspace.root, options));
  const changes = targets.changes();
  const plan: Plan = {
    changes: describeChanges(changes, present),
    conflicts: targets.conflicts(),
    skipped: [...targets.skipped].map(([path, reason]) => ({ path, reason })),
    commits: [],
    unprotected: [],
    turn: null,
    conversation: false,
    finishes: true,
    digest: sha256(journal.id),
  };
  if (options.dryRun) return plan;
  if (plan.conflicts.length > 0 && !options.force) {
    const action = rewind.redoes ? "redo" : "rewind";
    throw new ConflictError(
      plan,
      `A ${action} was cut off and cannot be finished. ${summarize(plan.conflicts)}. Run \`belay ${action} ${journal.sessionId}\` with --force or --except`,
    );
  }
  const { id, sessionId } = journal;
  const amended: StepResolved = { type: STEP, phase: "resolved", stepId: id, sessionId, changes: planned };
  const commit = (): void => {
    writer?.write([amended]);
    AppendLog.syncFile(sessionFile(history.folder, sessionId));
  };
  await runRestore(history, present, { id, sessionId, changes, planned, commit });
  return plan;
}

/** The changes still to make, and the whole plan with what forcing overwrites and without what the user keeps. */
function whatRemains(
  journal: Journal,
  present: Present,
  selection: Selection,
): { targets: Targets; planned: Change[] } {
  const targets = new Targets(present);
  const planned = new Map<string, Change>();
  for (const change of journal.planned) {
    const { path, after } = change;
    const now = present.stateOf(path);
    const isExpected = sameState(now, after) || isOnTheWay(change, now);
    if (now?.type === "skipped") targets.skip(path, now.reason);
    if (now?.type === "skipped" || (!sameState(now, after) && !selection.includes(change))) continue;
    targets.set(path, after, isExpected ? undefined : "edited");
    planned.set(path, isExpected ? change : { path, before: now, after });
  }
  targets.fitTogether();
  for (const change of targets.changes()) if (!planned.has(change.path)) planned.set(change.path, change);
  return { targets, planned: [...planned.values()] };
}
