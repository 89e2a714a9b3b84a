// The records that undo adds to a transcript. Except for a rewind's marker they stand outside the chain, where other
// readers pass over them.
import type { Change, State } from "../../files/entry.js";
import type { GitHead } from "../../files/git.js";
import type { TranscriptRecord } from "../../transcript/records.js";

export const STEP = "belay-step";
/** The steps before this record came from another machine. */
export const IMPORTED = "belay-imported";
/** Cleanup has removed the file history of the steps before this record. */
export const EXPIRED = "belay-expired";
export const PIN = "belay-pin";

interface StepRecord extends TranscriptRecord {
  type: typeof STEP;
  stepId: string;
  /** The uuid of the turn's prompt, where the writer knew it. Otherwise the step belongs to the last prompt before it. */
  turn?: string;
}

/** A workspace step has `tree`. A step with known paths has `paths` and `backups`. */
export interface StepBegin extends StepRecord {
  phase: "begin";
  timestamp: string;
  head: GitHead | null;
  tree?: string;
  paths?: string[];
  backups?: { path: string; state: State }[];
}

export interface StepEnd extends StepRecord {
  phase: "end";
  head: GitHead | null;
  /** A workspace step's two roots. */
  before?: string;
  after?: string;
  /** All changes of a step with known paths. For a workspace step, those that its trees get wrong or leave out. */
  changes: Change[];
  error?: string;
}

/** States all changes of a step or rewind outright, in place of what its own records say. */
export interface StepResolved extends StepRecord {
  phase: "resolved";
  changes: Change[];
}

/** By step id: the paths concerned, or true for all of the step's. */
export type StepPaths = Record<string, string[] | true>;

/** The `rewind` field of a rewind's marker. A redo is a rewind of a rewind. */
export interface RewindData {
  id: string;
  /** The prompt that it went back before; for a redo, absent. */
  to?: string;
  /** For a redo: the id of the rewind that it takes back. */
  redoes?: string;
  /** For a redo: the paths that it leaves to a later one, and those whose later edits it was forced to overwrite. */
  leaves?: string[];
  overwrites?: string[];
  /** Where the conversation ended before, if it was moved. */
  leftAt?: string | null;
  /** Whether it settled the files of all turns from `to` on. */
  settlesFiles: boolean;
  branch: string | null;
  changes: Change[];
  undone: StepPaths;
  /** What the user chose to keep, which later rewinds then leave alone unless they are told otherwise. */
  kept: StepPaths;
}
