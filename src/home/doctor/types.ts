import type { ReadProgress } from "../../catalog/reading/threads.js";
import type { Damage } from "../../transcript/records.js";

export interface DoctorOptions {
  /** Mends what can be mended. A home that is only read needs `out`. */
  repair?: boolean;
  /** Writes a mended copy of the sessions into this new or empty folder, and changes nothing in the home. */
  out?: string;
  /** Checks only this session, with its subagents and file history. */
  sessionId?: string;
  /** A project folder whose settings are checked too. */
  project?: string;
  onProgress?: (progress: ReadProgress) => void;
}

/** What Belay reads past, but Claude Code stumbles on. Looked for only in another program's home, or for a copy. */
export type Quirk = "no-final-newline" | "byte-order-mark" | "unknown-link" | "incomplete-record";

export type ProblemKind =
  | Damage["reason"]
  | Quirk
  | "inaccessible"
  | "missing-backup"
  | "damaged-object"
  | "unfinished-rewind"
  | "project-record"
  | "settings"
  | "mode"
  | "secret";

export interface Problem {
  kind: ProblemKind;
  /** An error means that something is lost or cannot be used. */
  severity: "error" | "warning";
  /** One line. It never holds a secret. */
  message: string;
  file: string | undefined;
  sessionId?: string;
  /** In bytes from the start of the file. */
  offset?: number;
  length?: number;
  isRepairable: boolean;
  /** In the home or, with `out`, in the copy. */
  isRepaired: boolean;
  /** Where the bytes of a transcript that was mended in place are kept. */
  original?: string;
}

export interface DoctorReport {
  /** Whether no error is left. */
  ok: boolean;
  problems: Problem[];
  checked: { transcripts: number; backups: number };
  /** The folder that the mended copy is in. */
  out?: string;
}
