import type { Folders } from "./folders.js";
import type { Word } from "./word.js";

export interface Place {
  folders: Folders;
  /** It is run by another command, such as `sudo`. That one needs the approval, but restrictions reach both. */
  isInner: boolean;
}

export interface Invocation extends Place {
  words: Word[];
  /** The assignments and transparent wrappers that were typed before the words. */
  lead: Word[];
  setsUnsafeVariable: boolean;
}

export interface Redirection extends Place {
  target: Word;
  writes: boolean;
}

/** A command line, taken apart into everything that it may do. */
export interface Script {
  invocations: Invocation[];
  redirections: Redirection[];
  /** Pipelines, lists and redirected commands, for rules that span an operator. */
  phrases: string[];
  /** Syntax that changes what later commands mean, or that runs text which is not in sight. */
  hazards: { description: string; hidesCommands: boolean }[];
  /** Why the line could not be read in full. */
  flaw?: string;
}
