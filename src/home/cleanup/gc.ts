import { lstatSync } from "node:fs";
import { join } from "node:path";
import { withLock } from "../../disk/lock.js";
import { ifExists, listFolder } from "../../disk/read.js";
import { isTemporary, remove } from "../../disk/write.js";
import { BelayError, explain } from "../../errors.js";
import type { HomeScope } from "../../scope.js";
import { requireValid } from "../../settings/problems.js";
import { projectFolders } from "../../transcript/layout.js";
import { HomeConfig, ProjectConfig } from "../config.js";
import { ownerOf } from "../project-folder.js";
import { DAY_MS, Expiry } from "./expiry.js";
import { ProjectStore } from "./project-store.js";

const RETENTION_KEYS = ["cleanupPeriodDays", "transcriptRetentionDays", "maxFileHistoryBytes"];
/** Where Belay writes through temporary files, besides the stores, which are swept under their own lock. */
const FOLDERS_WITH_TEMPORARIES = [
  "cache",
  "flags",
  "locks",
  "plans",
  "projects",
  "session-env",
  "shell-snapshots",
  "telemetry",
  "todos",
];

export interface GcReport {
  /** The ids of the sessions that lost their file history. Their conversations stay. */
  expired: string[];
  /** The ids of the sessions that `transcriptRetentionDays` deleted. */
  removed: string[];
  /** An estimate, in a dry run. */
  freedBytes: number;
  /** Why a project was left as it is. */
  problems: string[];
}

export async function collectGarbage(scope: HomeScope, dryRun: boolean): Promise<GcReport> {
  const settings = await new HomeConfig(scope).settings();
  requireValid(settings, ...RETENTION_KEYS);
  const expiry = new Expiry(scope, dryRun);
  const report: GcReport = { expired: expiry.expired, removed: expiry.removed, freedBytes: 0, problems: [] };
  const run = async (): Promise<GcReport> => {
    for (const folder of projectFolders(scope.dir)) {
      try {
        const root = ownerOf(folder);
        const own = root ? await new ProjectConfig({ home: scope, root, cwd: root }).settings() : settings;
        requireValid(own, ...RETENTION_KEYS);
        const store = new ProjectStore(scope.dir, folder);
        const sessions = store.sessions();
        await expiry.apply(store, sessions, own.values);
        report.freedBytes += dryRun ? store.estimateFreed(sessions) : await store.sweep();
      } catch (thrown) {
        const error = explain(thrown);
        if (!(error instanceof BelayError)) throw error;
        report.problems.push(error.message);
      }
    }
    if (!dryRun)
      for (const folder of ["", ...FOLDERS_WITH_TEMPORARIES]) removeAbandoned(join(scope.dir, folder), folder !== "");
    return report;
  };
  return dryRun ? run() : withLock(join(scope.dir, "locks", "gc"), run);
}

/** No write takes a day, so a temporary file that old was left by a process that died. */
function removeAbandoned(folder: string, isRecursive: boolean): void {
  for (const name of listFolder(folder)) {
    const path = join(folder, name);
    const stats = ifExists(() => lstatSync(path));
    if (stats && isTemporary(name) && Date.now() - stats.mtimeMs > DAY_MS) remove(path);
    else if (isRecursive && stats?.isDirectory()) removeAbandoned(path, true);
  }
}
