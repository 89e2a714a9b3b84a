import { existsSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import { isWithin } from "../../files/paths.js";
import { type ContentStore, MissingContent } from "../../files/store/store.js";
import { Trees } from "../../files/tree.js";
import { BACKUP_STEP } from "../../session/claude-code/history.js";
import { EXPIRED, IMPORTED, STEP, type StepResolved } from "../../session/history/records.js";
import { stepChanges } from "../../session/history/step-changes.js";
import { Timeline } from "../../session/history/timeline.js";
import type { Reversal } from "../../session/rewind/types.js";
import { isMessage, type TranscriptRecord } from "../../transcript/records.js";
import { checkRecord } from "./check-record.js";
import { HookedTurns } from "./hooked-turns.js";
import { KnownRecords } from "./known-records.js";

/** Where the project lay, and where it lies now. */
export interface Move {
  from: string;
  to: string;
}

/** Works out what to append to one transcript, which need not exist yet. The caller keeps other writers out. */
export class Merge {
  added = 0;
  addedMessages = false;
  readonly known: KnownRecords;
  private readonly timeline: Timeline;
  private readonly isNew: boolean;

  constructor(
    file: string,
    private readonly store: ContentStore,
    private readonly move: Move,
  ) {
    this.isNew = !existsSync(file);
    this.known = new KnownRecords(file);
    this.timeline = this.isNew ? new Timeline(file) : new Timeline(file).update();
  }

  /** The new records, between two marks: if an import is cut off, the first one stands for all that follows it. */
  *withMarks(records: Iterable<TranscriptRecord>, source: string | undefined): Generator<TranscriptRecord> {
    let isOpen = this.isNew || this.timeline.importedAt === Number.POSITIVE_INFINITY;
    for (const record of this.newRecords(records)) {
      if (!isOpen) yield { type: IMPORTED, isUnfinished: true };
      isOpen = true;
      this.added++;
      this.addedMessages ||= isMessage(record);
      yield record;
    }
    if (isOpen) yield { type: IMPORTED, timestamp: new Date().toISOString(), source };
  }

  private *newRecords(records: Iterable<TranscriptRecord>): Generator<TranscriptRecord> {
    const hooked = new HookedTurns(this.timeline);
    const resolved = new Map<string, StepResolved>();
    const ended = new Set<unknown>();
    for (const unchecked of records) {
      const record = checkRecord(unchecked);
      hooked.see(record);
      if (record.type === STEP && record.phase === "end") ended.add(record.stepId);
      // Content that has expired there may still be here.
      if (record.type === IMPORTED || (record.type === EXPIRED && !this.isNew)) continue;
      if (record.type === STEP && record.phase === "resolved")
        resolved.set(String(record.stepId), record as StepResolved);
      else if (this.known.isNew(record)) yield moved(record, this.move);
    }
    const joins = hooked.records();
    yield* joins;
    // What a hook saw of a turn is exact, and the client's backups of the same turn would undo it twice.
    const recorded = new Set<unknown>();
    for (const { id, turn } of this.timeline.steps.values()) if (!id.startsWith(BACKUP_STEP)) recorded.add(turn.uuid);
    for (const { hookUuid, clientUuid } of joins) if (recorded.has(hookUuid)) recorded.add(clientUuid);
    const trees = new Trees(this.store);
    for (const record of resolved.values()) {
      const isRedundant = record.stepId.startsWith(BACKUP_STEP) && recorded.has(record.turn);
      // It came here before while it was still running, with a guess for its changes.
      const step = this.timeline.steps.get(record.stepId);
      const hasEndedSince = ended.has(record.stepId) && step?.resolved !== undefined && !step.end;
      if (Array.isArray(record.changes) && !isRedundant && (hasEndedSince || this.improves(record, trees)))
        yield record;
    }
  }

  /** A step that comes back from elsewhere, perhaps without its ignored files, must not replace a fuller account. */
  private improves({ stepId, changes }: StepResolved, trees: Trees): boolean {
    const step = this.timeline.steps.get(stepId);
    let own: Reversal[] | undefined;
    try {
      own = step ? stepChanges(step, trees) : this.timeline.rewinds.get(stepId)?.changes;
    } catch (error) {
      if (error instanceof MissingContent) return true;
      throw error;
    }
    // A step that has not ended here may yet do so, unless it came with an import that was cut off.
    if (!own)
      return !step || step.beganAt < this.timeline.importedAt || changes.every(({ after }) => after !== undefined);
    const gain = this.gapsIn(own) - this.gapsIn(changes);
    if (gain !== 0) return gain > 0;
    // The turn of a client that is still running may have gone on.
    const hashes = (list: Reversal[]): unknown[] => list.map(({ after }) => after?.type === "file" && after.hash);
    return stepId.startsWith(BACKUP_STEP) && !isDeepStrictEqual(hashes(own), hashes(changes));
  }

  /** A backup that is missing weighs more than one that is known to be left out, which stops no rewind. */
  private gapsIn(changes: Reversal[]): number {
    let gaps = 0;
    for (const { before, after, doubt } of changes) {
      if (doubt === "interrupted") gaps++;
      for (const state of [before, after]) {
        if (state === undefined || state?.type === "skipped") gaps++;
        else if (state?.type === "file" && !this.store.has(state.hash)) gaps += 2;
      }
    }
    return gaps;
  }
}

export function moved(record: TranscriptRecord, { from, to }: Move): TranscriptRecord {
  const { cwd } = record;
  if (from === to || typeof cwd !== "string" || !from.startsWith("/") || !isWithin(cwd, from)) return record;
  return { ...record, cwd: cwd === from ? to : `${to}/${cwd.slice(from.length).replace(/^\//, "")}` };
}
