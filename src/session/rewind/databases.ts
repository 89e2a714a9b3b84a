import { databaseFamily } from "../../files/database.js";
import type { State } from "../../files/entry.js";
import type { Present } from "../../files/present.js";
import type { Targets } from "./targets.js";
import type { Reversal } from "./types.js";

/** What a path held before and after the steps that changed its database. Undefined where they did not see it. */
export type FamilyLookup = (family: string[], path: string) => { before: State | undefined; after: State | undefined };

/** The databases among the reversed paths: files that have, or had, a journal beside them. */
export function findDatabases(reversals: Map<string, Reversal[]>, present: Present, lookUp: FamilyLookup): string[][] {
  const families = new Map(
    [...reversals.keys()].map((path) => databaseFamily(path)).map((family) => [family[0], family]),
  );
  const isFileLike = (state: State | undefined): boolean => state?.type === "file" || state?.type === "skipped";
  return [...families.values()].filter((family) => {
    const exists = (path: string): boolean => {
      if (reversals.get(path)?.some(({ before, after }) => isFileLike(before) || isFileLike(after))) return true;
      return present.hasFile(path);
    };
    const [database, ...journals] = family as [string, ...string[]];
    if (journals.some(exists)) return exists(database);
    // A journal that stood unchanged beside the database, and has gone since, held part of its old content.
    return isSqlite(present, database) && journals.some((path) => isFileLike(lookUp(family, path).before));
  });
}

function isSqlite(present: Present, path: string): boolean {
  const state = present.stateOf(path);
  return state?.type === "file" && present.read(state.hash).toString("latin1", 0, 15) === "SQLite format 3";
}

/** A database and its journals go back together or not at all. Returns false if they stay because it is in use. */
export function reverseDatabase(
  family: string[],
  reversals: Map<string, Reversal[]>,
  targets: Targets,
  lookUp: FamilyLookup,
): boolean {
  const { present } = targets;
  const changed = family.filter((path) => reversals.has(path));
  // SQLite can be set to leave an empty rollback journal behind.
  const showsUse = (path: string): boolean =>
    present.hasFile(path) && !(path.endsWith("-journal") && present.statsOf(path)?.size === 0);
  if (family.slice(1).some(showsUse)) {
    for (const path of changed) targets.skip(path, "database-in-use");
    return false;
  }
  for (const path of family) {
    const { before, after } = lookUp(family, path);
    const unchanged = before === undefined ? [] : [{ path, before, after }];
    targets.reverse(path, reversals.get(path) ?? unchanged, { mayMerge: false });
  }
  const reason = family.map((path) => targets.skipped.get(path)).find(Boolean);
  for (const path of reason ? family : []) {
    if (reason && reversals.has(path)) targets.skip(path, reason);
    else targets.set(path, present.stateOf(path));
  }
  return true;
}
