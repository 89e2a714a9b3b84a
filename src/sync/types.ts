import { BelayError, type ErrorCode } from "../errors.js";
import type { ImportedSession } from "../exchange/import/import-copy.js";
import { plural } from "../text.js";

/** What a run cost. Bytes are those of the objects. */
export interface Traffic {
  requests: number;
  sentBytes: number;
  receivedBytes: number;
}

/** Why one session was not synced, or not all of it. */
export interface Problem {
  /** Null for a session that could not be read far enough to tell. */
  id: string | null;
  code: ErrorCode;
  message: string;
}

export interface PushOptions {
  /** Only this session, by its id or a unique prefix. */
  id?: string;
  /** Reads back what the store holds, and sends again whatever is missing or damaged there. */
  verify?: boolean;
}

export interface PushResult extends Traffic {
  /** The sessions that had something new. */
  sessions: { id: string; records: number }[];
}

export interface PullOptions {
  /** Only this session. One that is not here yet needs its whole id. */
  id?: string;
  /** Reads everything again, and brings back the sessions that were removed here. */
  restore?: boolean;
}

export interface PulledSession extends ImportedSession {
  /** Messages of another branch arrived. This machine's branch stays the active one. */
  diverged: boolean;
}

export interface PullResult extends Traffic {
  /** The sessions that are new or changed. */
  sessions: PulledSession[];
  /** The ids of sessions that are open for writing. A later pull brings what is new in them. */
  waiting: string[];
  /** How many of the store's sessions were left out because they were removed here. */
  removed: number;
}

export interface SyncStatus extends Traffic {
  url: string;
  /** The name that the project has on every machine. */
  project: string;
  keyFile: string;
  /** The ids of the sessions that have something to push, and of those here that have something to pull. */
  ahead: string[];
  behind: string[];
  /** How many sessions only the store has, how many more were removed here, and how many are the same on both sides. */
  remoteOnly: number;
  removed: number;
  upToDate: number;
}

/** Some sessions could not be synced. All the others were. */
export class SyncError extends BelayError {
  constructor(readonly problems: [Problem, ...Problem[]]) {
    const [{ id, code, message }, ...more] = problems;
    const others = more.length > 0 ? ` (${plural(more.length, "more session")} failed too)` : "";
    super(code, `${id && !message.includes(id) ? `Session ${id}: ` : ""}${message}${others}`);
  }
}
