import type { FileChange, Plan, Skipped } from "../../index.js";
import { changeLines, type Pen, previewLines, skippedText, type Verbs } from "../../session/rewind/wording.js";
import { cell, paint } from "../output.js";

const MOST_LISTED = 200;

const pen: Pen = (text, tone) => (tone ? paint(tone, cell(text)) : cell(text));

export function describeSkipped(skipped: Skipped): string {
  return cell(skippedText(skipped));
}

export function listChanges(changes: FileChange[], verbs: Verbs, most = MOST_LISTED): string[] {
  return changeLines(changes, verbs, pen, most);
}

export function preview(plan: Plan, action: "Rewind" | "Redo"): string {
  const isCut = [plan.changes, plan.conflicts, plan.skipped].some(({ length }) => length > MOST_LISTED);
  return [...previewLines(plan, action, pen, MOST_LISTED), ...(isCut ? ["--json lists all."] : [])].join("\n");
}
