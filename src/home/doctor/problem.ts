import { BelayError, explain } from "../../errors.js";
import type { Problem, ProblemKind } from "./types.js";

/** For each kind, its severity and whether `repair` may be able to mend it. */
const KINDS: Record<ProblemKind, [Problem["severity"], isRepairable: boolean]> = {
  unreadable: ["error", true],
  "torn-tail": ["error", true],
  "missing-parent": ["error", true],
  "parent-cycle": ["error", true],
  "no-final-newline": ["warning", true],
  "byte-order-mark": ["warning", true],
  "unknown-link": ["warning", true],
  "incomplete-record": ["warning", true],
  inaccessible: ["error", false],
  "missing-backup": ["error", false],
  "damaged-object": ["warning", true],
  "unfinished-rewind": ["warning", false],
  "project-record": ["warning", true],
  settings: ["error", false],
  mode: ["warning", true],
  secret: ["warning", false],
};

export function problem(
  kind: ProblemKind,
  file: string | undefined,
  message: string,
  more: Partial<Problem> = {},
): Problem {
  const [severity, isRepairable] = KINDS[kind];
  return { kind, severity, message, file, isRepairable, isRepaired: false, ...more };
}

/** The message of an expected failure. Anything else is thrown on. */
export function reasonOf(thrown: unknown): string {
  const error = explain(thrown);
  if (error instanceof BelayError) return error.message;
  throw error;
}

/** Marks the problems as repaired if `mend` works, and else adds why not. One failure must not stop the other repairs. */
export async function tryRepair(problems: Problem[], mend: () => unknown): Promise<void> {
  try {
    await mend();
    for (const mended of problems) mended.isRepaired = true;
  } catch (error) {
    for (const left of problems) left.message += `. Not repaired: ${reasonOf(error)}`;
  }
}
