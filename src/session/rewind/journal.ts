import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { readJson } from "../../disk/read.js";
import { quietly, remove, replaceFile, syncFolder } from "../../disk/write.js";
import { BelayError, explain } from "../../errors.js";
import type { Change } from "../../files/entry.js";
import type { Present } from "../../files/present.js";
import { requireAccess } from "../../files/restore/access.js";
import { applyRestore } from "../../files/restore/apply.js";
import { describeRestore, type Restore, stage, unstage } from "../../files/restore/staging.js";
import { sessionFile } from "../../transcript/layout.js";
import { findRecord } from "../../transcript/scan.js";
import type { ProjectHistory } from "../history/project-history.js";
import type { RewindData } from "../history/records.js";

/** A restore that is under way. It counts once its rewind's record is in the transcript; before, no file is touched. */
export interface Journal extends Restore {
  id: string;
  sessionId: string;
  /** The whole plan. `changes` are those still to make. */
  planned: Change[];
}

export interface RestoreRequest {
  id: string;
  sessionId: string;
  changes: Change[];
  /** For a restore that is taken up again: all its changes, the finished ones included. */
  planned?: Change[];
  /** Stores and syncs the rewind's record. */
  commit(): void;
}

/** The caller holds the project's restore lock and the store's shared lock. */
export async function runRestore(history: ProjectHistory, present: Present, request: RestoreRequest): Promise<void> {
  const { id, sessionId, changes, planned, commit } = request;
  const { workspace, activity, journalFile } = history;
  requireAccess(changes, present);
  const states = changes.flatMap(({ before, after }) => [before, after]);
  await workspace.store.write((batch) => present.save(batch, states));
  const journal: Journal = { id, sessionId, ...describeRestore(id, changes, present), planned: planned ?? changes };
  try {
    activity.begin(
      id,
      sessionId,
      journal.planned.map(({ path }) => path),
    );
    replaceFile(journalFile, JSON.stringify({ ...journal, changes: undefined }));
    await stage(journal, present);
    const edited = changes.find(({ path }) => present.hasChanged(path));
    if (edited) throw new BelayError("IO_ERROR", `${edited.path} changed just now, so nothing was changed; try again`);
    commit();
  } catch (error) {
    quietly(() => {
      if (committedRewind(history, journal)) unstage(workspace.root, journal);
      else discard(history, journal);
    });
    throw explain(error);
  }
  try {
    await applyRestore(journal, present, planned);
    quietly(() => activity.end(id, sessionId, { changes: journal.planned }));
    closeJournal(history);
  } catch (error) {
    quietly(() => unstage(workspace.root, journal));
    const cause = explain(error);
    if (!(cause instanceof BelayError)) throw cause;
    throw new BelayError(
      cause.code,
      `${cause.message}. The restore is half done; the next command that changes files finishes it, or \`belay rewind --except\` leaves that path`,
      { cause },
    );
  }
}

export function readJournal({ journalFile }: ProjectHistory): Journal | undefined {
  if (!existsSync(journalFile)) return undefined;
  const journal = readJson<Journal>(journalFile);
  if (!Array.isArray(journal?.planned)) {
    throw new BelayError(
      "DAMAGED",
      `The journal of an unfinished rewind is damaged. Check the project's files, then remove ${journalFile}`,
    );
  }
  return { ...journal, changes: journal.planned };
}

/** The journal's rewind, if its record was written. */
export function committedRewind({ folder }: ProjectHistory, { id, sessionId }: Journal): RewindData | undefined {
  const file = sessionFile(folder, sessionId);
  const isIt = (record: Record<string, unknown>): boolean => (record.rewind as RewindData | undefined)?.id === id;
  return existsSync(file)
    ? (findRecord(file, isIt, { backward: true, containing: [id] })?.rewind as RewindData | undefined)
    : undefined;
}

/** Clears away a restore that never came to count. */
export function discard(history: ProjectHistory, journal: Journal): void {
  unstage(history.workspace.root, journal);
  closeJournal(history);
  history.activity.end(journal.id, journal.sessionId, { changes: [] });
}

/** Synced, because a journal that came back after later steps would undo them. */
function closeJournal({ journalFile }: ProjectHistory): void {
  remove(journalFile);
  syncFolder(dirname(journalFile));
}
