import { fstatSync } from "node:fs";
import { linesBackward, linesForward } from "../../disk/lines.js";
import { isLocked } from "../../disk/lock.js";
import { readRange, withFile } from "../../disk/read.js";
import { attempt } from "../../errors.js";
import { withLine } from "../../exchange/lines.js";
import { withUuid } from "../../exchange/session-copy.js";
import { EXPIRED, IMPORTED, type RewindData, STEP } from "../../session/history/records.js";
import { type Damage, REWIND, type TranscriptRecord } from "../../transcript/records.js";
import { type Located, parseLine } from "../../transcript/scan.js";
import { type Cursor, digest, item, type Stock } from "./stock.js";
import { advance, chainLink, LOCAL, type Note, withNote } from "./trail.js";

const CHECKED_BYTES = 512;

interface Place {
  offset: number;
  length: number;
  note: Note;
}

/** What one transcript has that the store lacks. It reads only what was appended since the last push. */
export class Unsent {
  readonly items = new Set<string>();
  /** The ids of the steps and of the rewinds whose changes have to go with the records. */
  readonly steps = new Set<string>();
  readonly rewinds = new Set<string>();
  readonly damage: Damage[] = [];
  private readonly places: Place[] = [];
  private readonly cursor: Cursor;

  /** @param agentId Empty for the session's own transcript. */
  constructor(
    readonly file: string,
    readonly agentId: string,
    private readonly stock: Stock,
    session: string,
  ) {
    this.cursor = attempt(`read ${file}`, () => withFile(file, (fd) => this.scan(fd, session)));
  }

  get count(): number {
    return this.places.length;
  }

  /** Whether the transcript has grown since it was last looked at. */
  get hasRead(): boolean {
    return this.cursor.offset !== this.stock.cursors[digest(this.agentId)]?.offset;
  }

  /** They are read again, so that a session of any size fits in memory. */
  *records(): Generator<TranscriptRecord> {
    for (let next = 0; next < this.places.length; next += 64) {
      const some = this.places.slice(next, next + 64);
      yield* withFile(this.file, (fd) => some.map((place) => recordAt(fd, place)));
    }
  }

  markSent(): void {
    for (const id of this.items) this.stock.items.add(id);
    this.stock.cursors[digest(this.agentId)] = this.cursor;
  }

  private scan(fd: number, session: string): Cursor {
    const checkAt = (offset: number): string =>
      digest(readRange(fd, Math.max(0, offset - CHECKED_BYTES), Math.min(offset, CHECKED_BYTES)));
    const last = this.stock.cursors[digest(this.agentId)];
    const cursor: Cursor =
      last && last.check === checkAt(last.offset)
        ? { ...last, counts: { ...last.counts } }
        : { offset: 0, check: "", position: null, counts: {} };
    const end = wholeLines(fd, cursor.offset, session);
    const seen = new Set<string>();
    for (const line of linesForward(fd, cursor.offset, end))
      for (const located of parseLine(line, this.file, this.damage)) this.consider(located, cursor, seen);
    return { ...cursor, offset: end, check: checkAt(end) };
  }

  private consider(located: Located, cursor: Cursor, seen: Set<string>): void {
    const record = withUuid(located);
    // An expiry is this machine's own affair, unless it explains why steps arrive without their content.
    if (record[LOCAL] || record.type === IMPORTED || (record.type === EXPIRED && this.steps.size === 0)) return;
    const isStep = record.type === STEP && typeof record.stepId === "string";
    const note: Note = {};
    let id = item.record(this.agentId, record);
    if (typeof record.uuid === "string" || isStep) {
      if (seen.has(id)) return;
      seen.add(id);
    } else {
      const count = (cursor.counts[id] ?? 0) + 1;
      cursor.counts[id] = count;
      if (count > 1) [note.repeat, id] = [count, item.record(this.agentId, record, count)];
    }
    const link = chainLink(record);
    if (isStep || (link && link.parent !== cursor.position)) note.at = cursor.position;
    cursor.position = advance(cursor.position, record);
    if (this.stock.items.has(id)) return;

    this.items.add(id);
    if (isStep) this.steps.add(record.stepId as string);
    if (record.subtype === REWIND && record.rewind) this.rewinds.add((record.rewind as RewindData).id);
    // A step's changes travel only in their portable form.
    if (!isStep || record.phase !== "resolved")
      this.places.push({ offset: located.offset, length: located.length, note });
  }
}

/** Where the part that can be sent ends. While the session is open, a last line may be only half written. */
function wholeLines(fd: number, start: number, session: string): number {
  const { size } = fstatSync(fd);
  if (size === start || !isLocked(session)) return size;
  const [last] = linesBackward(fd, size);
  return Math.max(start, last && !last.isEnded ? last.offset : size);
}

function recordAt(fd: number, { offset, length, note }: Place): TranscriptRecord {
  const line = readRange(fd, offset, length);
  return withNote(withUuid({ record: withLine(JSON.parse(line.toString()), line), offset, length }), note);
}
