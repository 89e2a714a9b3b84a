import { statSync } from "node:fs";
import { readRange, withFile } from "../../disk/read.js";
import { EXPIRED, PIN, STEP } from "../../session/history/records.js";
import type { SessionLocation } from "../../transcript/layout.js";
import { type Damage, REWIND, type TranscriptRecord } from "../../transcript/records.js";
import { findRecord, scanRecords } from "../../transcript/scan.js";

export function hashesIn(text: string): string[] {
  return text.match(/\b[0-9a-f]{64}\b/g) ?? [];
}

/** What one session needs of its project's store. Only the lines that undo wrote are parsed. */
export class SessionNeeds {
  /** Anything in its records that may name content. Keeping too much is harmless. */
  readonly hashes = new Set<string>();
  readonly roots = new Set<string>();
  readonly stepIds = new Set<string>();
  isPinned = false;
  hasExpired = false;
  private lastOffset = 0;

  constructor(readonly session: SessionLocation) {}

  /** The time of its last record that has one; the file's own time only if none has. */
  get lastActivity(): number {
    const timeOf = (record: TranscriptRecord | undefined): number => Date.parse(record?.timestamp ?? "");
    const { file } = this.session;
    return timeOf(findRecord(file, (record) => timeOf(record) > 0, { backward: true })) || statSync(file).mtimeMs;
  }

  /** Reads what was appended since the last call. */
  update(): this {
    const { file } = this.session;
    const damage: Damage[] = [];
    for (const { record, offset } of scanRecords(file, {
      start: this.lastOffset,
      containing: ['"belay-', REWIND, '"stepId"'],
      damage,
    })) {
      this.add(record);
      this.lastOffset = offset;
    }
    // A damaged record may yet be mended by hand, so what it names stays.
    for (const { offset, length } of damage) {
      for (const hash of hashesIn(withFile(file, (fd) => readRange(fd, offset, length)).toString("latin1")))
        this.hashes.add(hash);
    }
    return this;
  }

  clear(): void {
    for (const set of [this.hashes, this.roots, this.stepIds]) set.clear();
  }

  private add(record: TranscriptRecord): void {
    if (record.type === PIN) this.isPinned = record.isPinned === true;
    if (record.type === EXPIRED) {
      this.hasExpired = true;
      this.clear();
    }
    if (record.type !== STEP && record.subtype !== REWIND) return;
    if (typeof record.stepId === "string") this.stepIds.add(record.stepId);
    for (const hash of hashesIn(JSON.stringify(record))) this.hashes.add(hash);
    for (const root of [record.tree, record.before, record.after]) if (typeof root === "string") this.roots.add(root);
  }
}
