import { lstatSync } from "node:fs";
import { join } from "node:path";
import { ifReadable } from "../../catalog/reading/transcripts.js";
import { listFolder, parseJson, readIfExists } from "../../disk/read.js";
import { sys } from "../../disk/sys.js";
import type { HomeScope } from "../../scope.js";
import { isObject } from "../../settings/json.js";
import { readHomeIndex } from "../../state/home-index.js";
import { projectFolders, recordedProjectPath } from "../../transcript/layout.js";
import { claimProjectFolder, findProjectFolder, ownerOf } from "../project-folder.js";
import { problem, tryRepair } from "./problem.js";
import type { Problem } from "./types.js";

const OTHERS = 0o077;
/** What lies in these was made elsewhere and keeps its modes. */
const COPIED_IN = ["local", "plugins", "skills"];

/** A problem, and how to mend it. */
type Finding = [Problem, mend: () => unknown];

/** Checks the modes, the index and the project records of a Belay home. */
export async function checkHomeFiles(scope: HomeScope, repair: boolean): Promise<Problem[]> {
  const findings = [...openPaths(scope.dir, true), ...damagedIndex(scope), ...unrecordedProjects(scope.dir)];
  for (const [found, mend] of repair ? findings : []) await tryRepair([found], mend);
  return findings.map(([found]) => found);
}

function* openPaths(path: string, isTop = false, isOpaque = false): Generator<Finding> {
  const stats = ifReadable(() => lstatSync(path));
  if (!stats || stats.isSymbolicLink()) return;
  if (stats.mode & OTHERS) {
    const message = `Other users have access (mode ${(stats.mode & 0o777).toString(8)})`;
    yield [problem("mode", path, message), () => sys.chmod(path, stats.mode & 0o700)];
  }
  if (!stats.isDirectory() || isOpaque) return;
  for (const name of ifReadable(() => listFolder(path)) ?? [])
    yield* openPaths(join(path, name), false, isTop && COPIED_IN.includes(name));
}

function* damagedIndex(scope: HomeScope): Generator<Finding> {
  const file = join(scope.dir, "belay.json");
  const text = ifReadable(() => readIfExists(file))?.toString();
  if (text === undefined || isObject(parseJson(text.trim()))) return;
  const message = "The index is damaged; its last good copy takes its place";
  yield [problem("settings", file, message, { isRepairable: true }), () => readHomeIndex(scope)];
}

function* unrecordedProjects(home: string): Generator<Finding> {
  for (const folder of projectFolders(home)) {
    const root = ifReadable(() => !recordedProjectPath(folder) && ownerOf(folder));
    if (!root || findProjectFolder(home, root) !== folder) continue;
    const message = `The record of which project this is (${root}) is missing or damaged`;
    yield [problem("project-record", join(folder, "project.json"), message), () => claimProjectFolder(home, root)];
  }
}
