import { existsSync, realpathSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { ifExists } from "../../disk/read.js";
import { attempt, BelayError, type ErrorCode } from "../../errors.js";
import type { Home } from "../../home/home.js";
import { realFolder } from "../../home/project-root.js";
import { requireWritable } from "../../scope.js";
import { withBundle } from "../bundle/read.js";
import { importHome } from "./from-home.js";
import { type ImportedSession, importCopy } from "./import-copy.js";

export interface ImportOptions {
  /** A folder of the project to import into. By default, a bundle goes to the working directory's, and a home's sessions to their own paths. */
  project?: string;
  /** For a home: old path to new path, for the sessions at or below it. */
  remap?: Record<string, string>;
  /** For a home: only the sessions whose ids start with one of these. */
  sessions?: string[];
  onProgress?: (progress: { done: number; total: number }) => void;
}

export interface ImportResult {
  sessions: ImportedSession[];
  /** The sessions of a home that could not be imported. */
  failures: { id: string; code: ErrorCode; message: string }[];
}

/** Imports a bundle, a whole home of Claude Code or Belay, or one transcript in such a home. The source is only read. */
export async function importFrom(home: Home, path: string, options: ImportOptions = {}): Promise<ImportResult> {
  requireWritable(home.scope);
  const real = attempt(`read ${path}`, () => ifExists(() => realpathSync.native(path)));
  if (!real) throw new BelayError("NOT_FOUND", `${resolve(path)} does not exist`);
  const project = options.project === undefined ? undefined : realFolder(options.project);
  const stats = statSync(real);
  const projects = dirname(dirname(real));
  if (stats.isFile() && real.endsWith(".jsonl") && basename(projects) === "projects")
    return importHome(home, dirname(projects), { ...options, project }, real);
  if (stats.isFile()) {
    const { path: root } = await home.project(project ?? ".");
    return { sessions: [await withBundle(real, (copy) => importCopy(home, copy, { root }))], failures: [] };
  }
  if (existsSync(join(real, "projects"))) return importHome(home, real, { ...options, project });
  const hint = existsSync(join(real, ".claude", "projects")) ? `; try ${join(real, ".claude")}` : "";
  throw new BelayError("INVALID_INPUT", `${real} is no bundle, and no home either: it has no projects folder${hint}`);
}
