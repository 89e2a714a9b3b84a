import type { Word } from "../word.js";

export interface FileUse {
  word: Word;
  /** "list" sees names and sizes only. "remove" is a write that takes the path away. */
  action: "list" | "read" | "write" | "remove";
  /** Whether it goes through a whole folder, and whether it follows the links in there. */
  reach?: "tree" | "linked tree";
}

/** What a program does with its arguments, as far as Belay knows it. */
export interface Usage {
  /** "read" changes nothing, and "edit" only the files that it names. "other" may do more. */
  kind: "read" | "edit" | "other";
  files: FileUse[];
  /** It can run anything, so only a rule without wildcards approves it. */
  needsExactRule?: boolean;
}

export function uses(words: Word[], action: FileUse["action"], reach?: FileUse["reach"]): FileUse[] {
  return words.map((word) => ({ word, action, reach }));
}
