import type { FileChange, Skipped, SkipReason } from "../../index.js";
import { plural } from "../../text.js";
import { cell, paint, type Style } from "../output.js";

const MOST_LISTED = 200;

const SKIP_REASONS: Record<SkipReason, string> = {
  "too-large": "larger than checkpoint.maxFileSize",
  ignored: "git-ignored and large",
  dependencies: "a dependency folder",
  cache: "a cache folder",
  excluded: "listed in checkpoint.exclude",
  git: "git's own files",
  private: "private settings or Belay's home",
  special: "not a regular file",
  unreadable: "not readable",
  "database-in-use": "a journal shows this database in use; close it and rewind again",
};

const KIND_STYLES: Record<FileChange["kind"], Style> = { added: "green", modified: "yellow", deleted: "red" };

export function describeSkipped({ path, reason }: Skipped): string {
  return `${cell(path)} (${SKIP_REASONS[reason] ?? cell(reason)})`;
}

/** A line for each change, with its line counts. `verbs` name the kinds. */
export function listChanges(
  changes: FileChange[],
  verbs: Record<FileChange["kind"], string>,
  most = MOST_LISTED,
): string[] {
  const lines = changes.slice(0, most).map((change) => {
    const { path, kind, type } = change;
    return `  ${paint(KIND_STYLES[kind], verbs[kind].padEnd(8))} ${cell(path)}${type === "folder" ? "/" : ""}  ${paint("dim", sizeOf(change))}`.trimEnd();
  });
  if (changes.length > most) lines.push(`  … and ${plural(changes.length - most, "more path")} (--json lists all)`);
  return lines;
}

function sizeOf(change: FileChange): string {
  if (change.type !== "file") return change.type === "link" ? "link" : "";
  if (change.isBinary) return "binary";
  const { linesAdded, linesRemoved, kind } = change;
  return linesAdded + linesRemoved === 0 && kind === "modified" ? "mode" : `+${linesAdded} -${linesRemoved}`;
}
