import { statSync } from "node:fs";
import type { TranscriptRecord } from "../../transcript/records.js";
import { scanRecords } from "../../transcript/scan.js";

interface Progress<T> {
  value: T;
  /** Tells the file from a later one of the same name. */
  identity: string;
  size: number;
  /** Where the last record that was read ends. */
  end: number;
}

/** A value folded over each transcript's records, which reads only what any process has appended since last time. */
export class Progressive<T> {
  /** The one used longest ago first. */
  private readonly files = new Map<string, Progress<T>>();

  constructor(private readonly mostFiles: number) {}

  of(file: string, initial: () => T, add: (value: T, record: TranscriptRecord) => T): T {
    const { ino, birthtimeMs, size } = statSync(file);
    const identity = `${ino}:${birthtimeMs}`;
    const known = this.files.get(file);
    const isSameFile = known?.identity === identity && known.size <= size;
    const progress = isSameFile ? known : { value: initial(), identity, size: 0, end: 0 };
    for (const { record, offset, length } of progress.size < size ? scanRecords(file, { start: progress.end }) : []) {
      progress.value = add(progress.value, record);
      progress.end = offset + length;
    }
    progress.size = size;
    this.files.delete(file);
    this.files.set(file, progress);
    if (this.files.size > this.mostFiles) this.files.delete(this.files.keys().next().value as string);
    return progress.value;
  }
}
