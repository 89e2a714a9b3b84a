import type { Change, State } from "../files/entry.js";
import type { Present } from "../files/present.js";
import { isPrivateSettings } from "../files/scan/coverage.js";
import { ignoredBy } from "./history/ignored-paths.js";
import type { ProjectHistory } from "./history/project-history.js";
import { STEP, type StepResolved } from "./history/records.js";
import { stateLookup } from "./history/step-changes.js";
import type { Timeline } from "./history/timeline.js";
import { Ledger } from "./rewind/ledger.js";
import type { Reversal } from "./rewind/types.js";

export interface PortableOptions {
  /** Also the content of git-ignored files, private settings and files outside the project. */
  withIgnored?: boolean;
  /** Also the steps that never ended, as they compare with the present. Not for a session whose step may be running. */
  withUnfinished?: boolean;
  /** Steps and rewinds to leave out, by id, because the other side has them. */
  isKnown?: (id: string) => boolean;
}

/** A session's file history in a form that needs neither this store's trees nor its other sessions. */
export interface PortableHistory {
  /** One for each step and rewind. Appended to a copy of the transcript, they make it rewindable anywhere. */
  records: StepResolved[];
  /** The content that they name. */
  hashes: string[];
  read(hash: string): Buffer;
}

/** Only what the steps changed travels. What must stay behind is marked as skipped, so that no rewind deletes it. */
export async function portableHistory(
  timeline: Timeline,
  history: ProjectHistory,
  present: Present,
  options: PortableOptions,
): Promise<PortableHistory> {
  const { withIgnored, withUnfinished, isKnown } = options;
  const { trees } = history.workspace;
  const ledger = new Ledger(timeline.update(), history, present);
  const isIgnoredNow = ignoredBy(present, (path) => present.stateOf(path));
  const ignoredThen = new Set<string>();
  const records: StepResolved[] = [];
  const hashes = new Set<string>();

  const add = (stepId: string, changes: Reversal[], turn?: string): void => {
    const portable = changes.map((change) => {
      const { path, before, after } = change;
      const staysBehind = !withIgnored && (ignoredThen.has(path) || isPrivateSettings(path) || isIgnoredNow(path));
      return staysBehind
        ? { ...change, before: withheld(before, "before"), after: after && withheld(after, "after") }
        : change;
    });
    for (const state of portable.flatMap(({ before, after }) => [before, after]))
      if (state?.type === "file") hashes.add(state.hash);
    records.push({ type: STEP, phase: "resolved", stepId, turn, changes: portable as Change[] });
  };

  const steps = ledger.stepsFrom(undefined).filter((step) => !timeline.isExpired(step.beganAt) && !isKnown?.(step.id));
  for (const step of steps) {
    const changes =
      ledger.changesOf(step) ?? (withUnfinished ? ((await ledger.outstanding([step]))[0]?.reversals ?? []) : undefined);
    if (!changes) continue;
    const atEachEnd = (["before", "after"] as const).map((side) => ignoredBy(present, stateLookup(step, side, trees)));
    for (const { path } of withIgnored ? [] : changes)
      if (atEachEnd.some((isIgnored) => isIgnored(path))) ignoredThen.add(path);
    add(step.id, changes, step.turn.uuid);
  }
  for (const { id, changes, offset } of timeline.rewinds.values())
    if (!timeline.isExpired(offset) && !isKnown?.(id)) add(id, changes);
  return { records, hashes: [...hashes], read: (hash) => present.read(hash) };
}

function withheld(state: State, side: string): State {
  return state?.type === "file" || state?.type === "link" ? { type: "skipped", reason: "ignored", stamp: side } : state;
}
