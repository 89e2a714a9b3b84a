import type { State } from "../../files/entry.js";
import type { TranscriptRecord } from "../../transcript/records.js";
import { findRecord } from "../../transcript/scan.js";

const SNAPSHOT = "file-history-snapshot";
/** An amended snapshot repeats all its paths. Past this many, each new one gets a record of its own instead. */
const MOST_REPEATED = 64;

interface Backup {
  backupFileName: string | null;
  version: number;
  backupTime: string;
}

interface Snapshot {
  messageId: string;
  trackedFileBackups: Record<string, Backup>;
  timestamp: string;
}

/** The `file-history-snapshot` of the current turn, in Claude Code's shape. */
export class TurnSnapshot {
  private readonly tracked: Set<string>;

  constructor(private snapshot: Snapshot) {
    this.tracked = new Set(Object.keys(snapshot.trackedFileBackups ?? {}));
  }

  static empty(promptUuid: string, timestamp: string): TurnSnapshot {
    return new TurnSnapshot({ messageId: promptUuid, trackedFileBackups: {}, timestamp });
  }

  /** The last one in a transcript. */
  static readLast(file: string): TurnSnapshot | undefined {
    const isSnapshot = (record: TranscriptRecord): boolean => record.type === SNAPSHOT && Boolean(record.snapshot);
    const record = findRecord(file, isSnapshot, { backward: true, containing: [SNAPSHOT] });
    return record && new TurnSnapshot(record.snapshot as Snapshot);
  }

  get promptUuid(): string {
    return this.snapshot.messageId;
  }

  toRecord(isSnapshotUpdate: boolean): TranscriptRecord {
    return { type: SNAPSHOT, messageId: this.promptUuid, snapshot: this.snapshot, isSnapshotUpdate };
  }

  /** Hands `store` the records that add these backups. A path keeps the first backup that it got in the turn. */
  amend(states: Map<string, State>, backupTime: string, store: (records: TranscriptRecord[]) => void): void {
    const added: [string, Backup][] = [];
    for (const [path, state] of states) {
      if (this.tracked.has(path) || (state && state.type !== "file")) continue;
      added.push([path, { backupFileName: state?.hash ?? null, version: 1, backupTime }]);
    }
    const { promptUuid: messageId } = this;
    if (added.length === 0 || this.tracked.size + added.length > MOST_REPEATED) {
      store(
        added.map(([trackingPath, backup]) => ({
          type: "file-history-delta",
          messageId,
          snapshotMessageId: messageId,
          trackingPath,
          backup,
        })),
      );
    } else {
      const trackedFileBackups = { ...this.snapshot.trackedFileBackups, ...Object.fromEntries(added) };
      const amended = new TurnSnapshot({ ...this.snapshot, trackedFileBackups });
      store([amended.toRecord(true)]);
      this.snapshot = amended.snapshot;
    }
    for (const [path] of added) this.tracked.add(path);
  }
}
