import { existsSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import type { Piece } from "../../catalog/reading/pieces.js";
import { readOrigin } from "../../catalog/reading/transcripts.js";
import { secretsInText } from "../../catalog/secret-rules.js";
import { linesForward } from "../../disk/lines.js";
import { listFolder, withFile } from "../../disk/read.js";
import { STEP } from "../../session/history/records.js";
import { plural } from "../../text.js";
import { sideFolder } from "../../transcript/layout.js";
import { OWN_ENTRYPOINT, type TranscriptRecord } from "../../transcript/records.js";
import { diagnose, type Flaw } from "./diagnosis.js";
import { problem, reasonOf } from "./problem.js";
import type { Problem } from "./types.js";

const SCANNED_AT_ONCE = 1 << 18;

const DESCRIPTIONS: Record<Flaw["reason"], (bytes: string) => string> = {
  unreadable: (bytes) => `No record can be read from ${bytes}`,
  "torn-tail": (bytes) => `The last record is cut off after ${bytes}`,
  "missing-parent": () => "A record follows one that is not in the file",
  "parent-cycle": () => "Records name each other as parents",
  "no-final-newline": () => "A record has no newline after it, so Claude Code 2.0 may lose the history before it",
  "byte-order-mark": () => "The file starts with a byte order mark, so the Agent SDK loses its first record",
  "unknown-link": () => "A record follows one of an unknown type, where Claude Code 2.0 loses the earlier history",
  "incomplete-record": () => "A message lacks a field that Claude Code needs",
};

export interface ExamineTask extends Piece {
  folder: string;
  home: string;
  forClient: boolean;
  /** Values that are known to be secrets. */
  known: string[];
}

export interface Examination {
  sessionId: string | undefined;
  problems: Problem[];
  hasSteps: boolean;
  /** How many of Claude Code's own backups were looked for. */
  backups: number;
}

/** All checks of one transcript. It only reads, and may run on any thread. */
export function examine(task: ExamineTask): Examination {
  const { file, home, forClient, known } = task;
  const found: Examination = { sessionId: undefined, problems: [], hasSteps: false, backups: 0 };
  try {
    const { sessionId } = readOrigin(task);
    found.sessionId = sessionId;
    const backups = new Set<string>();
    let isBelays = false;
    const { flaws } = diagnose(file, forClient, ({ record }) => {
      found.hasSteps ||= record.type === STEP;
      isBelays ||= record.entrypoint === OWN_ENTRYPOINT;
      for (const name of backupNames(record)) backups.add(name);
    });
    for (const { reason, offset, length } of flaws) {
      found.problems.push(
        problem(reason, file, DESCRIPTIONS[reason](plural(length, "byte")), { sessionId, offset, length }),
      );
    }

    if (!isBelays && !existsSync(join(home, "version"))) {
      found.backups = backups.size;
      const missing = [...backups].filter((name) => !existsSync(join(home, "file-history", sessionId, basename(name))));
      const message = `${plural(missing.length, "file backup")} missing from file-history/, so its own rewind cannot restore all`;
      if (missing.length > 0)
        found.problems.push(problem("missing-backup", file, message, { sessionId, severity: "warning" }));
    }

    const results = join(sideFolder(file), "tool-results");
    for (const path of [file, ...listFolder(results).map((name) => join(results, name))]) {
      const kinds = secretKinds(path, known);
      if (kinds.length > 0)
        found.problems.push(
          problem("secret", path, `Holds what looks like a secret: ${kinds.join(", ")}`, { sessionId }),
        );
    }
  } catch (error) {
    if (existsSync(file))
      found.problems.push(problem("inaccessible", file, reasonOf(error), { sessionId: found.sessionId }));
  }
  return found;
}

/** Claude Code names its backups by path and version, so all that can be checked is that they are there. */
function backupNames({ type, snapshot, backup }: TranscriptRecord): string[] {
  if (!type.startsWith("file-history-")) return [];
  const tracked = (snapshot as { trackedFileBackups?: object } | undefined)?.trackedFileBackups ?? {};
  return [backup, ...Object.values(tracked)]
    .map((entry) => entry?.backupFileName)
    .filter((name) => typeof name === "string");
}

/** The bytes are scanned as they lie, since a secret in any field or damaged line is on the disk all the same. */
function secretKinds(file: string, known: string[]): string[] {
  const stats = statSync(file);
  if (!stats.isFile()) return [];
  const kinds = new Set<string>();
  let text = "";
  const scan = (): void => {
    for (const { kind } of secretsInText(text.replace(/(?<!\\)\\[nrt]/g, "\n"), known)) kinds.add(kind);
    text = "";
  };
  withFile(file, (fd) => {
    for (const { bytes } of linesForward(fd, 0, stats.size)) {
      text += `${bytes}\n`;
      if (text.length > SCANNED_AT_ONCE) scan();
    }
  });
  scan();
  return [...kinds].sort();
}
