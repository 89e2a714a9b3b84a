import type { SkipReason } from "../../files/entry.js";
import { plural } from "../../text.js";
import { asTyped } from "../../transcript/records.js";
import type { ConflictReason, FileChange, Plan, Skipped } from "./types.js";

export type Tone = "bold" | "dim" | "red" | "green" | "yellow";

/** Makes stored text safe for one line of a screen, and colours it. */
export type Pen = (text: string, tone?: Tone) => string;

export type Verbs = Record<FileChange["kind"], string>;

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
  "database-in-use": "a journal shows this database in use; close it, then run this again with --only and its name",
  "moved-in": "moved here from where no checkpoint looks, so it may be the only copy",
};

const CONFLICT_REASONS: Record<ConflictReason, string> = {
  edited: "edited since, in a way that does not merge",
  interrupted: "the step was cut off, so this may be your own later change",
  overlap: "another session's step ran at the same time and may have made this change",
  branch: "git is on another branch now",
  outside: "outside the project, in a session from another machine",
};

const KIND_TONES: Record<FileChange["kind"], Tone> = { added: "green", modified: "yellow", deleted: "red" };

export function skippedText({ path, reason }: Skipped): string {
  return `${path} (${SKIP_REASONS[reason] ?? reason})`;
}

/** A line for each of the first `most` changes, with its line counts. `verbs` name the kinds. */
export function changeLines(changes: FileChange[], verbs: Verbs, pen: Pen, most: number): string[] {
  return atMost(most, changes, "path", (change) => {
    const { path, kind, type } = change;
    const name = pen(`${path}${type === "folder" ? "/" : ""}`);
    return `  ${pen(verbs[kind].padEnd(8), KIND_TONES[kind])} ${name}  ${pen(sizeOf(change), "dim")}`.trimEnd();
  });
}

/** What a rewind or redo would do: a heading, and then up to `most` lines of each kind. */
export function previewLines(plan: Plan, action: "Rewind" | "Redo", pen: Pen, most: number): string[] {
  const { changes, conflicts, skipped, commits, turn, conversation, finishes } = plan;
  const subject = turn?.text ? ` ${action === "Rewind" ? "to before " : ""}"${asTyped(turn.text)}"` : "";
  const files = changes.length > 0 ? plural(changes.length, "path") : "no files";
  const heading = finishes ? "Finish a restore that was cut off" : action + subject;
  return [
    pen(`${heading}: ${files}${conversation ? " and the conversation" : ""}`, "bold"),
    ...changeLines(changes, { added: "restore", modified: "revert", deleted: "remove" }, pen, most),
    ...atMost(most, skipped, "skipped path", (one) => `  ${pen("skipped ", "dim")} ${pen(skippedText(one))}`),
    ...atMost(
      most,
      conflicts,
      "conflict",
      ({ path, reason }) => `  ${pen("conflict", "red")} ${pen(path)} (${reason}: ${CONFLICT_REASONS[reason]})`,
    ),
    ...plan.unprotected.map((reason) =>
      pen(`A turn was unprotected, so some of its changes may stay: ${reason}`, "red"),
    ),
    ...commits.map(({ commit, branch, command }) =>
      pen(`Commit ${commit.slice(0, 12)} stays on ${branch}. To take it back too: ${command}`),
    ),
  ];
}

function atMost<T>(most: number, items: T[], noun: string, line: (item: T) => string): string[] {
  const lines = items.slice(0, most).map(line);
  return items.length > most ? [...lines, `  … and ${plural(items.length - most, `more ${noun}`)}`] : lines;
}

function sizeOf(change: FileChange): string {
  if (change.type !== "file") return change.type === "link" ? "link" : "";
  if (change.isBinary) return "binary";
  const { linesAdded, linesRemoved, kind } = change;
  return linesAdded + linesRemoved === 0 && kind === "modified" ? "mode" : `+${linesAdded} -${linesRemoved}`;
}
