import { statSync } from "node:fs";
import type { Change } from "../../files/entry.js";
import { oneLine } from "../../text.js";
import { Chain } from "../../transcript/chain.js";
import { idOf, type Link, toLink } from "../../transcript/link.js";
import {
  contentOf,
  isPrompt,
  OWN_ENTRYPOINT,
  REWIND,
  type TranscriptRecord,
  textOf,
} from "../../transcript/records.js";
import { type Located, scanRecords } from "../../transcript/scan.js";
import { HOOK_SOURCE, SAME_PROMPT, UNPROTECTED } from "./hook-records.js";
import {
  EXPIRED,
  IMPORTED,
  PIN,
  type RewindData,
  STEP,
  type StepBegin,
  type StepEnd,
  type StepResolved,
} from "./records.js";
import { isWellFormedRewind, isWellFormedStep } from "./well-formed.js";

const TURN_TEXT = 200;

export interface Turn {
  /** Its prompt's. */
  uuid: string;
  text: string;
  timestamp: string | undefined;
  /** Git's branch when it began; undefined outside a repository. */
  branch: string | undefined;
  offset: number;
  /** Set while its prompt is a hook's copy of one that Claude Code's transcript holds too. */
  hooked?: { clientPromptId: unknown };
  /** Why some of its changes were not recorded. */
  unprotected?: string;
}

export interface Step {
  id: string;
  turn: Turn;
  /** Either record may be missing: the end after a crash, and any through damage. */
  begin?: StepBegin;
  end?: StepEnd;
  resolved?: Change[];
  /** Offsets in the transcript, which order the steps of one session. */
  beganAt: number;
  endedAt?: number;
  /** Set for what a forced redo overwrote: the higher, the earlier in its turn the step counts. */
  comesBefore?: number;
}

export interface Rewind extends RewindData {
  offset: number;
  /** Where it left the conversation. */
  leaf: string | null;
  isRedone: boolean;
  /** What partial redos have brought back so far. */
  redonePaths: Set<string>;
}

/** A session's turns, steps and rewinds, as its transcript tells them. It holds no message bodies. */
export class Timeline {
  /** In file order, on whichever branch. */
  readonly turns = new Map<string, Turn>();
  readonly steps = new Map<string, Step>();
  readonly rewinds = new Map<string, Rewind>();
  /** What lies before these offsets was imported, or has expired. */
  importedAt = 0;
  expired: { offset: number; because: unknown } | undefined;
  isPinned = false;
  private readonly links: Link[] = [];
  /** By the uuid that they had before. */
  private readonly moved = new Map<string, Turn>();
  private lastTurn: Turn | undefined;
  private marksPrompts = false;
  private lastOffset = -1;
  private sizeRead = 0;

  constructor(readonly file: string) {}

  /** Reads what was appended since the last call. `onRecord` sees each record once it has been taken in. */
  update(onRecord?: (located: Located) => void): this {
    const { size } = statSync(this.file);
    if (size === this.sizeRead) return this;
    // From the last record on, since the line after it may have been only half written.
    for (const located of scanRecords(this.file, { start: Math.max(this.lastOffset, 0) })) {
      if (located.offset <= this.lastOffset) continue;
      this.add(located);
      onRecord?.(located);
      this.lastOffset = located.offset;
    }
    this.sizeRead = size;
    return this;
  }

  chain(): Chain {
    return new Chain(this.links);
  }

  isExpired(offset: number): boolean {
    return offset < (this.expired?.offset ?? 0);
  }

  private add(located: Located): void {
    const { record, offset } = located;
    const link = toLink(located);
    if (link) this.links.push(link);
    if (record.type === "user") this.addPrompt(located);
    else if (record.type === STEP && isWellFormedStep(record))
      this.addStep(record as StepBegin | StepEnd | StepResolved, offset);
    else if (record.subtype === REWIND && isWellFormedRewind(record.rewind)) this.addRewind(record, offset);
    else if (record.type === IMPORTED) this.importedAt = record.isUnfinished ? Number.POSITIVE_INFINITY : offset;
    else if (record.type === SAME_PROMPT) this.moveTurn(record.hookUuid as string, record.clientUuid as string);
    else if (record.type === UNPROTECTED && this.lastTurn && typeof record.reason === "string")
      this.lastTurn.unprotected ??= record.reason;
    else if (record.type === EXPIRED) this.expired = { offset, because: record.because };
    else if (record.type === PIN) this.isPinned = record.isPinned === true;
  }

  private addPrompt(located: Located): void {
    const { record, offset } = located;
    const uuid = idOf(located);
    const isOwn = record.entrypoint === OWN_ENTRYPOINT;
    const isMarked = isOwn && record.promptId === uuid;
    this.marksPrompts ||= isMarked;
    // A program that calls `prompt` may append user messages in the middle of a turn too.
    const startsTurn = isMarked || (!(isOwn && this.marksPrompts) && !record.isSidechain && isPrompt(record));
    if (!startsTurn || this.turns.has(uuid)) return;
    // Copied, since a slice would keep the whole prompt in memory.
    const text = Buffer.from(oneLine(textOf(contentOf(record)), TURN_TEXT)).toString();
    // Claude Code names the branch "HEAD" outside a repository too.
    const branch = (isOwn || record.gitBranch !== "HEAD") && record.gitBranch ? record.gitBranch : undefined;
    const hooked = record.promptSource === HOOK_SOURCE ? { clientPromptId: record.clientPromptId } : undefined;
    this.addTurn({ uuid, text, timestamp: record.timestamp, branch, offset, hooked });
  }

  /** Makes a hook's turn, with its steps, the turn of the client's own record of that prompt. */
  private moveTurn(hookUuid: string, clientUuid: string): void {
    const turn = this.turns.get(hookUuid);
    const prompt = this.links.findLast(({ id }) => id === clientUuid);
    if (!turn || !prompt) return;
    const replaced = this.turns.get(clientUuid);
    for (const step of replaced ? this.steps.values() : []) if (step.turn === replaced) step.turn = turn;
    for (const rewind of this.rewinds.values()) if (rewind.to === hookUuid) rewind.to = clientUuid;
    Object.assign(turn, { uuid: clientUuid, offset: prompt.offset, hooked: undefined });
    this.moved.set(hookUuid, turn);
    const inOrder = [...this.turns.values()].filter((one) => one !== replaced).sort((a, b) => a.offset - b.offset);
    this.turns.clear();
    for (const one of inOrder) this.addTurn(one);
  }

  /** Adds a step that no record states: one worked out from another program's backups. */
  assume(record: StepResolved): void {
    this.addStep(record, this.sizeRead + this.steps.size);
  }

  private addTurn(turn: Turn): Turn {
    this.turns.set(turn.uuid, turn);
    this.lastTurn = turn;
    return turn;
  }

  private addStep(record: StepBegin | StepEnd | StepResolved, offset: number): void {
    const { stepId: id } = record;
    const rewind = this.rewinds.get(id);
    if (rewind && record.phase === "resolved") {
      rewind.changes = record.changes;
      return;
    }
    const step = this.steps.get(id) ?? { id, turn: this.turnOf(record, offset), beganAt: offset };
    this.steps.set(id, step);
    if (record.phase === "begin") step.begin = record;
    else if (record.phase === "end") step.end = record;
    else step.resolved = record.changes;
    if (record.phase !== "begin") step.endedAt ??= offset;
  }

  /** A step whose prompt is damaged, or that never had one, still gets a turn to be rewound by. */
  private turnOf(record: StepBegin | StepEnd | StepResolved, offset: number): Turn {
    const known = record.turn ? (this.turns.get(record.turn) ?? this.moved.get(record.turn)) : this.lastTurn;
    const branch = record.phase === "resolved" ? undefined : record.head?.branch;
    return (
      known ??
      this.addTurn({ uuid: record.turn ?? record.stepId, text: "", timestamp: record.timestamp, branch, offset })
    );
  }

  private addRewind(record: TranscriptRecord, offset: number): void {
    const data = record.rewind as RewindData;
    if (this.rewinds.has(data.id)) return;
    this.rewinds.set(data.id, {
      ...data,
      offset,
      leaf: record.parentUuid ?? null,
      isRedone: false,
      redonePaths: new Set(),
    });
    const redone = this.rewinds.get(data.redoes ?? "");
    if (redone) this.addRedo(data, redone);
  }

  private addRedo({ id, changes, leaves = [], overwrites = [] }: RewindData, rewind: Rewind): void {
    const left = new Set(leaves);
    rewind.isRedone = left.size === 0;
    for (const { path } of rewind.changes) if (!left.has(path)) rewind.redonePaths.add(path);
    const turn = this.turns.get(rewind.to ?? "");
    if (!turn || overwrites.length === 0) return;
    // What forcing overwrote becomes the first thing that the turn changed, so that rewinding it again brings it back.
    const forced = new Set(overwrites);
    const rewound = new Map(rewind.changes.map(({ path, after }) => [path, after]));
    const resolved = changes
      .filter(({ path }) => forced.has(path))
      .map(({ path, before }) => ({ path, before, after: rewound.get(path) ?? null }));
    const step = { id: `${id}-overwritten`, turn, resolved, beganAt: turn.offset, endedAt: turn.offset };
    this.steps.set(step.id, { ...step, comesBefore: this.rewinds.size });
  }

  /** The rewinds whose effect stands, oldest first. */
  standingRewinds(): Rewind[] {
    return [...this.rewinds.values()].filter((rewind) => !rewind.redoes && !rewind.isRedone);
  }
}
