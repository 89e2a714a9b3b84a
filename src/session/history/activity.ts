import { statSync } from "node:fs";
import { AppendLog } from "../../disk/append-log.js";
import { ifExists } from "../../disk/read.js";
import { replaceFile } from "../../disk/write.js";
import type { TranscriptRecord } from "../../transcript/records.js";
import { scanRecords } from "../../transcript/scan.js";
import type { StepEnd } from "./records.js";

/** What a step did, in the terms of its end record. */
export type Outcome = Pick<StepEnd, "before" | "after" | "changes">;

export interface Activity {
  stepId: string;
  sessionId: string;
  pid: number;
  /** Absent for a workspace step. */
  paths: string[] | undefined;
  /** Offsets in the log, which order the steps of all sessions without any clock. */
  beganAt: number;
  endedAt?: number;
  outcome?: Outcome;
}

/** When each step of a project began and ended, whatever its session: how a rewind learns who else was at work. */
export class ActivityLog {
  private activities = new Map<string, Activity>();
  private read = { inode: 0, offset: -1 };
  private hasUnsynced = false;

  constructor(readonly file: string) {}

  /** Call before the step's first look at the files, under the store's shared lock. */
  begin(stepId: string, sessionId: string, paths: string[] | undefined): void {
    this.append({ type: "begin", stepId, sessionId, pid: process.pid, paths });
  }

  /** Call after its last look. */
  end(stepId: string, sessionId: string, { before, after, changes }: Outcome): void {
    this.append({ type: "end", stepId, sessionId, outcome: { before, after, changes } });
  }

  sync(): void {
    if (this.hasUnsynced) AppendLog.with(this.file, (log) => log.sync());
    this.hasUnsynced = false;
  }

  /** By step id, in the order that they began. */
  all(): Map<string, Activity> {
    const inode = ifExists(() => statSync(this.file).ino) ?? 0;
    if (inode !== this.read.inode) this.forget(inode);
    if (inode === 0) return this.activities;
    for (const { record, offset } of scanRecords(this.file, { start: Math.max(this.read.offset, 0) })) {
      if (offset > this.read.offset) this.add(record, offset);
      this.read.offset = offset;
    }
    return this.activities;
  }

  /** Call when the store's generation changes: the file may have been rewritten under the same inode number. */
  forget(inode = 0): void {
    this.activities = new Map();
    this.read = { inode, offset: -1 };
  }

  /** Drops the steps that ended before any of these began. The caller holds the store's exclusive lock. */
  dropBefore(stepIds: ReadonlySet<string>): void {
    const all = this.all();
    const firstKept = [...all.values()].find(({ stepId }) => stepIds.has(stepId))?.beganAt ?? Number.POSITIVE_INFINITY;
    const isOld = (stepId: unknown): boolean =>
      (all.get(stepId as string)?.endedAt ?? Number.POSITIVE_INFINITY) < firstKept;
    if (![...all.keys()].some(isOld)) return;
    const kept = [...scanRecords(this.file)].filter(({ record }) => !isOld(record.stepId));
    replaceFile(this.file, kept.map(({ record }) => `${JSON.stringify(record)}\n`).join(""));
  }

  private add(record: TranscriptRecord, offset: number): void {
    const { stepId, sessionId, pid, paths, outcome } = record as unknown as Activity;
    const known = this.activities.get(stepId);
    if (record.type === "begin") this.activities.set(stepId, { stepId, sessionId, pid, paths, beganAt: offset });
    else if (known) Object.assign(known, { endedAt: offset, outcome });
  }

  /** One write in append mode, so lines of different processes do not mix. */
  private append(record: TranscriptRecord): void {
    AppendLog.with(this.file, (log) => log.append(`${JSON.stringify(record)}\n`));
    this.hasUnsynced = true;
  }
}
