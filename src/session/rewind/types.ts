import { BelayError } from "../../errors.js";
import type { SkipReason, State } from "../../files/entry.js";
import { plural } from "../../text.js";

export type ConflictReason = "edited" | "interrupted" | "overlap" | "branch" | "outside";

export interface Conflict {
  path: string;
  reason: ConflictReason;
}

export interface Skipped {
  path: string;
  reason: SkipReason;
}

export interface FileChange {
  path: string;
  kind: "added" | "modified" | "deleted";
  type: "file" | "link" | "folder";
  /** In the format that `git apply` takes. This and the three fields below are worked out when first read. */
  readonly patch: string;
  readonly linesAdded: number;
  readonly linesRemoved: number;
  readonly isBinary: boolean;
}

/** A commit made in the rewound steps. It stays, since a rewind never writes in `.git`. */
export interface StayingCommit {
  branch: string;
  commit: string;
  /** The git command that takes it back. */
  command: string;
}

/** What a rewind or redo does, or would do. `changes` lead from the present to the result. */
export interface Plan {
  changes: FileChange[];
  conflicts: Conflict[];
  skipped: Skipped[];
  commits: StayingCommit[];
  /** Why some changes of the rewound turns may not have been recorded, as when a hook failed. */
  unprotected: string[];
  /** The turn that a rewind goes back before. */
  turn: { uuid: string; text: string } | null;
  /** Whether the conversation moves too. */
  conversation: boolean;
  /** Whether this finishes a rewind or redo that was cut off, instead of starting one. */
  finishes: boolean;
  /** Pass it as `expect` to apply exactly what was previewed. */
  digest: string;
}

export interface RedoOptions {
  /** Only these files or folders, relative to the project or absolute. */
  only?: string[];
  except?: string[];
  /** Returns the plan, conflicts included, and changes nothing. */
  dryRun?: boolean;
  /** Overwrites conflicting paths. What they hold is saved first. */
  force?: boolean;
  /** A previewed plan's digest. If the plan is no longer that one, nothing is changed. */
  expect?: string;
}

export interface RewindOptions extends RedoOptions {
  /** A prompt's uuid, or a unique prefix of it. The last turn that has not been rewound by default. */
  to?: string;
  /** Both by default. */
  scope?: "both" | "files" | "chat";
}

/** One change to take back. */
export interface Reversal {
  path: string;
  before: State;
  /** Undefined if the step never ended. */
  after: State | undefined;
  /** Why Belay cannot be sure that the change is the session's to take back. */
  doubt?: ConflictReason;
}

export class ConflictError extends BelayError {
  constructor(
    readonly plan: Plan,
    message = `${summarize(plan.conflicts)}; nothing was changed. Settle it with --force, --only or --except`,
  ) {
    super("CONFLICT", message);
  }
}

export function summarize(conflicts: Conflict[]): string {
  const named = conflicts.slice(0, 3).map(({ path, reason }) => `${path} (${reason})`);
  return `${plural(conflicts.length, "conflict")}: ${named.join(", ")}${conflicts.length > named.length ? ", …" : ""}`;
}
