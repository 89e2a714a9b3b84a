import { randomUUID } from "node:crypto";
import { checkRecord } from "../../exchange/import/check-record.js";
import { withUuid } from "../../exchange/session-copy.js";
import { type Change, sameState } from "../../files/entry.js";
import type { Present } from "../../files/present.js";
import { type RewindData, STEP, type StepResolved } from "../../session/history/records.js";
import { BRANCH, isMessage, OWN_ENTRYPOINT, REWIND, type TranscriptRecord } from "../../transcript/records.js";
import { scanRecords } from "../../transcript/scan.js";
import { VERSION } from "../../version.js";
import { ASIDE, advance, chainLink, LOCAL, type Position, takeNote } from "./trail.js";

/** One record of the conversation, and the one that was written before it. */
interface Move {
  id: Position;
  /** Where the conversation stands after it. */
  to: Position;
  previous?: Move;
}

interface Arrival {
  id: string;
  /** Where the conversation stood when it began. */
  move: Move | undefined;
  at: Position | undefined;
}

/**
 * Decides which of the arriving records go on from where the session stands on this machine. The others form another
 * machine's branch. Its messages are kept, but it does not become the active one, and its steps and rewinds are left
 * out, since they changed that machine's files and not these.
 */
export class Course {
  /** Whether messages arrived that belong to another branch. */
  diverged = false;
  /** The arriving steps and rewinds that count here, in their portable form. */
  readonly resolved: StepResolved[] = [];
  private position: Position = null;
  /** Whether a record of another branch comes after this machine's last. */
  private endsAside = false;
  /** The conversation's records that are here already, and whether each came as part of another branch. */
  private readonly here = new Map<Position, { isAside: boolean }>();
  private readonly stepsHere = new Set<string>();
  /** The ids of the steps and rewinds that count here. */
  private readonly counted = new Set<string>();
  private readonly followed = new Set<Position>();

  /** @param file The session's transcript, if it has one here. */
  constructor(
    file: string | undefined,
    private readonly present: Present,
  ) {
    for (const located of file ? scanRecords(file) : []) {
      const record = withUuid(located);
      if (record.type === STEP) this.stepsHere.add(String(record.stepId));
      const counted = record.type === STEP ? record.stepId : rewindIn(record)?.id;
      if (counted) this.counted.add(String(counted));
      const link = chainLink(record);
      if (!link || this.here.has(link.id)) continue;
      this.position = advance(this.position, record);
      this.endsAside = record[ASIDE] === true;
      this.here.set(link.id, { isAside: this.endsAside });
    }
  }

  /**
   * Reads all that arrives, before any of it is stored. Of several ways on, it takes the one that was pushed last.
   * @param active Records of the active branch whose steps count too, though they arrived beside it at first.
   */
  plan(arriving: Iterable<TranscriptRecord>, active = new Set<Position>()): void {
    let last: Move = { id: null, to: this.position };
    const start = last;
    const reached = new Map<Position | undefined, Move>([[this.position, last]]);
    const seen = new Set<string>();
    const steps = new Map<string, Arrival>();
    const rewinds = new Map<string, RewindData>();
    const resolved: StepResolved[] = [];
    for (const sent of arriving) {
      const { record, note } = takeNote(checkRecord(sent));
      const link = chainLink(record);
      if (record.type === STEP) {
        const id = record.stepId as string;
        // A step that was worked out from another program's backups has only this record, and goes with its turn.
        const turn = record.phase === "resolved" ? (record.turn as string | undefined) : undefined;
        const at = turn ?? note.at;
        const move = turn && this.here.get(turn)?.isAside === false ? start : reached.get(at);
        if (!steps.has(id)) steps.set(id, { id, at, move });
        if (record.phase === "resolved" && Array.isArray(record.changes)) resolved.push(record as StepResolved);
      } else if (link && !this.here.has(link.id) && !seen.has(link.id)) {
        seen.add(link.id);
        const from = note.at === undefined ? (link.parent ?? null) : note.at;
        const previous = record[ASIDE] ? undefined : reached.get(from);
        if (!previous) continue;
        last = { id: link.id, to: advance(from, record), previous };
        reached.set(last.to, last);
        const rewind = rewindIn(record);
        if (rewind) rewinds.set(link.id, rewind);
      }
    }

    const line = new Set([start]);
    for (let move = last; move.previous; move = move.previous) {
      line.add(move);
      this.followed.add(move.id);
    }
    this.position = last.to;
    for (const { id, move, at } of steps.values())
      if ((move && line.has(move)) || (at !== undefined && active.has(at))) this.counted.add(id);
    for (const [id, rewind] of rewinds)
      if (this.followed.has(id) && this.holdsHere(rewind)) this.counted.add(rewind.id);
    for (const record of resolved) if (this.counted.has(record.stepId)) this.resolved.push(record);
  }

  /** Whether this record takes the conversation on from where it stands here. */
  follows(record: TranscriptRecord): boolean {
    return this.followed.has(record.uuid ?? "");
  }

  /** The record as it is to be stored; undefined if it is left out. */
  admit(record: TranscriptRecord): TranscriptRecord | undefined {
    if (record.type === STEP) return this.counted.has(record.stepId as string) ? record : undefined;
    const link = chainLink(record);
    if (!link || this.here.has(link.id)) return record;
    const rewind = rewindIn(record);
    const kept = rewind && !this.counted.has(rewind.id) ? { ...record, rewind: undefined } : record;
    if (this.follows(record)) return kept;
    this.endsAside = true;
    this.diverged ||= isMessage(record);
    return { ...kept, [ASIDE]: true };
  }

  /** Every reader takes the last branch in the file for the active one, so these lead back to this machine's. */
  closing(sessionId: string, cwd: string): TranscriptRecord[] {
    if (!this.endsAside) return [];
    const uuid = randomUUID();
    const envelope = { sessionId, cwd, version: VERSION, entrypoint: OWN_ENTRYPOINT, isSidechain: false };
    const marker = { type: "system", subtype: BRANCH, content: "Kept this machine's branch", level: "info" };
    return [
      { parentUuid: this.position, ...envelope, ...marker, uuid, timestamp: new Date().toISOString(), [LOCAL]: true },
      { type: "last-prompt", leafUuid: "00000000-0000-0000-0000-000000000000", sessionId, [LOCAL]: true },
    ];
  }

  /** A rewind elsewhere does not settle a step whose changes still stand in the files here. */
  private holdsHere({ redoes, undone, changes }: RewindData): boolean {
    if (redoes) return this.counted.has(redoes);
    const stillStands = ({ path, before }: Change): boolean =>
      !path.startsWith("/") && sameState(before, this.present.stateOf(path));
    return !Object.keys(undone ?? {}).some((id) => this.stepsHere.has(id)) || !changes.some(stillStands);
  }
}

function rewindIn(record: TranscriptRecord): RewindData | undefined {
  return record.subtype === REWIND ? ((record.rewind ?? undefined) as RewindData | undefined) : undefined;
}
