import { databaseFamily } from "../../files/database.js";
import type { State } from "../../files/entry.js";
import type { Present } from "../../files/present.js";
import type { Targets } from "./targets.js";
import type { Reversal } from "./types.js";

const SQLITE_HEADER = "SQLite format 3";

export interface DatabaseHistory {
  /** What a path held before and after the steps that changed its database. Undefined where they did not see it. */
  lookUp(family: string[], path: string): { before: State | undefined; after: State | undefined };
  /** Whether a journal is as Belay itself put it there, and so shows no use. */
  wasRestored?(path: string): boolean;
}

/** The databases among the reversed paths: files that have, or had, a journal beside them. */
export function findDatabases(
  reversals: Map<string, Reversal[]>,
  present: Present,
  { lookUp }: DatabaseHistory,
): string[][] {
  const families = new Map(
    [...reversals.keys()].map((path) => databaseFamily(path)).map((family) => [family[0], family]),
  );
  const isFileLike = (state: State | undefined): boolean => state?.type === "file" || state?.type === "skipped";
  const exists = (path: string): boolean =>
    reversals.get(path)?.some(({ before, after }) => isFileLike(before) || isFileLike(after)) || present.hasFile(path);
  return [...families.values()].filter((family) => {
    const [database, ...journals] = family as [string, ...string[]];
    const isSqlite = (): boolean => startOf(present, database).toString("latin1").startsWith(SQLITE_HEADER);
    const found = journals.filter(exists);
    // A journal that stood unchanged beside the database, and has gone since, held part of its old content.
    if (found.length === 0) return isSqlite() && journals.some((path) => isFileLike(lookUp(family, path).before));
    // People name files `work` and `work-journal` too.
    const isCertain = /\.(db|sqlite)3?$/.test(database) || found.some((path) => !path.endsWith("-journal"));
    return exists(database) && (isCertain || present.stateOf(database)?.type !== "file" || isSqlite());
  });
}

function startOf(present: Present, path: string): Buffer {
  const state = present.stateOf(path);
  return state?.type === "file" ? present.read(state.hash).subarray(0, SQLITE_HEADER.length) : Buffer.alloc(0);
}

/** SQLite can be set to leave its rollback journal behind when idle, emptied or with its header zeroed. */
function isIdleJournal(present: Present, path: string): boolean {
  return path.endsWith("-journal") && present.stateOf(path)?.type === "file" && !startOf(present, path).some(Boolean);
}

/** A database and its journals go back together or not at all, and not while a journal shows it in use. */
export function reverseDatabase(
  family: string[],
  reversals: Map<string, Reversal[]>,
  targets: Targets,
  history: DatabaseHistory,
): void {
  const { present } = targets;
  const showsUse = (path: string): boolean =>
    present.hasFile(path) && !isIdleJournal(present, path) && !history.wasRestored?.(path);
  const isInUse = family.slice(1).some(showsUse);
  for (const path of isInUse ? [] : family) {
    const { before, after } = history.lookUp(family, path);
    targets.reverse(path, reversals.get(path) ?? (before === undefined ? [] : [{ path, before, after }]), {
      mayMerge: false,
    });
  }
  const reason = isInUse ? "database-in-use" : family.map((path) => targets.skipped.get(path)).find(Boolean);
  if (!reason) return;
  for (const path of family) {
    if (reversals.has(path)) targets.skip(path, reason);
    else targets.set(path, present.stateOf(path));
  }
}
