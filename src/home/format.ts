import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { ifExists, listFolder, readIfExists } from "../disk/read.js";
import { sys } from "../disk/sys.js";
import { ensureFolder, PRIVATE_FOLDER, replaceFile } from "../disk/write.js";
import { attempt, BelayError } from "../errors.js";

/** The layout that this code reads and writes; see docs/format.md. */
export const FORMAT_VERSION = 1;

/** Makes sure that `dir` is a Belay home which this version may write, and creates it if it is new. */
export function prepareHome(dir: string): void {
  // Looked at before the version, which a process that is creating the home writes first.
  const hasProjects = existsSync(join(dir, "projects"));
  if (checkFormat(dir)) return;
  if (hasProjects) {
    throw new BelayError(
      "FOREIGN_HOME",
      `${dir} has projects/ but no version file, so it belongs to another program. Read it with --from, or choose another home`,
    );
  }
  ensureFolder(dir);
  if (listFolder(dir).length === 0) attempt(`make ${dir} private`, () => sys.chmod(dir, PRIVATE_FOLDER));
  replaceFile(join(dir, "version"), `${FORMAT_VERSION}\n`);
}

/** Whether `dir` is a Belay home. Throws if it is one that this version cannot read. */
export function checkFormat(dir: string): boolean {
  if (ifExists(() => statSync(dir))?.isDirectory() === false) {
    throw new BelayError("INVALID_INPUT", `${dir} is a file, so it cannot be a home`);
  }
  const file = join(dir, "version");
  const text = attempt(`read ${file}`, () => readIfExists(file)?.toString().trim());
  if (text === undefined) return false;
  if (!/^\d+$/.test(text)) throw new BelayError("DAMAGED", `${file} should hold a format number, such as 1`);
  if (Number(text) > FORMAT_VERSION) {
    throw new BelayError(
      "NEWER_FORMAT",
      `${dir} was written by a newer Belay (format ${text}; this one reads ${FORMAT_VERSION}). Upgrade Belay`,
    );
  }
  return true;
}
