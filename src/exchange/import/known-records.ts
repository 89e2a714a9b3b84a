import { existsSync } from "node:fs";
import { sha256 } from "../../files/entry.js";
import { HOOK_SOURCE } from "../../session/history/hook-records.js";
import { idOf } from "../../transcript/link.js";
import { isMessage, type TranscriptRecord } from "../../transcript/records.js";
import { scanRecords } from "../../transcript/scan.js";
import { toJson } from "../lines.js";

/** The records that a transcript has already, to be ticked off against those that arrive. */
export class KnownRecords {
  /** How many records with each key have not been ticked off. */
  private readonly left = new Map<string, number>();
  private readonly messages = new Set<string>();

  constructor(file: string) {
    for (const located of existsSync(file) ? scanRecords(file) : []) {
      const { record } = located;
      const key = isMessage(record) ? idOf(located) : keyOf(record);
      this.left.set(key, (this.left.get(key) ?? 0) + 1);
      if (isMessage(record) && record.promptSource !== HOOK_SOURCE) this.messages.add(key);
    }
  }

  /** Whether the record is new. Equal records are counted, since a title may be set, changed and set again. */
  isNew(record: TranscriptRecord): boolean {
    if (this.left.size === 0) return true;
    const key = keyOf(record);
    const left = this.left.get(key) ?? 0;
    if (left > 0) this.left.set(key, left - 1);
    this.messages.delete(key);
    return left === 0;
  }

  /** Whether the transcript has messages that did not arrive: the conversation went on here. */
  get hasOwnMessages(): boolean {
    return this.messages.size > 0;
  }
}

/** `cwd` is left out because an import rewrites it. */
export function keyOf(record: TranscriptRecord): string {
  return typeof record.uuid === "string" ? record.uuid : sha256(toJson({ ...record, cwd: undefined }));
}
