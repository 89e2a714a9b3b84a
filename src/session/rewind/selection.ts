import { resolve } from "node:path";
import { BelayError } from "../../errors.js";
import { databaseFamily } from "../../files/database.js";
import { resolveKnownPath } from "../../files/known-paths.js";
import { isWithin, storedPath } from "../../files/paths.js";
import type { RedoOptions, Reversal } from "./types.js";

/** Which paths `only` and `except` leave to a rewind. */
export class Selection {
  private readonly only: string[];
  private readonly except: string[];

  constructor(root: string, { only = [], except = [] }: RedoOptions) {
    const stored = (path: string): string =>
      path.startsWith("/") ? (resolveKnownPath(root, path)[0] as string) : storedPath(root, resolve(root, path));
    this.only = only.map(stored);
    this.except = except.map(stored);
  }

  get hasOnly(): boolean {
    return this.only.length > 0;
  }

  get isEverything(): boolean {
    return !this.hasOnly && this.except.length === 0;
  }

  isExcepted(path: string): boolean {
    return covers(this.except, path);
  }

  includes({ path, before, after }: Reversal): boolean {
    if (this.isEverything) return true;
    if (this.isExcepted(path)) return false;
    // A folder that came or went with a chosen file goes with it.
    const isFolderChange = (before?.type === "folder") !== (after?.type === "folder");
    return (
      !this.hasOnly || covers(this.only, path) || (isFolderChange && this.only.some((chosen) => isWithin(chosen, path)))
    );
  }

  /** A mistyped `except` would take back the very file that was meant to stay. */
  requireMatches(paths: string[]): void {
    const unmatched = [...this.only, ...this.except].find((chosen) => !paths.some((path) => covers([chosen], path)));
    if (unmatched === undefined) return;
    throw new BelayError(
      "INVALID_INPUT",
      `There is no change to take back at ${unmatched}; paths are relative to the project`,
    );
  }
}

/** Naming a database or one of its journals names them all. */
function covers(chosen: string[], path: string): boolean {
  return chosen.some((one) => isWithin(path, one) || databaseFamily(one).includes(path));
}
