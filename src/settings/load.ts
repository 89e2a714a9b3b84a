import fs from "node:fs";
import { codeOf } from "../errors.js";
import type { HomeScope } from "../scope.js";
import { DEFAULTS } from "./defaults.js";
import { homeFiles, projectFiles } from "./files.js";
import { merge, startsWith } from "./json.js";
import { type CheckedLayer, checkLayer, readLayer } from "./layer.js";
import { problemWith, withCaution } from "./problems.js";
import type { Settings, SettingsLayer, SettingsProblem, SettingsScope, SettingsValues } from "./types.js";

/**
 * Reads and merges the layers. A bad file or value never makes it throw, so that sessions are still saved: it is
 * listed in `problems`. Call `requireValid` before deleting, granting or sending anything on a setting's word.
 */
export async function loadSettings(home: HomeScope, project?: { root: string; trusted: boolean }): Promise<Settings> {
  const layers: SettingsLayer[] = [];
  const problems: SettingsProblem[] = [];
  let values = merge({}, DEFAULTS) as SettingsValues;
  function add(scope: SettingsScope, file: string | undefined, layer: CheckedLayer): void {
    const isWithheld = !project?.trusted && (scope === "project" || scope === "local");
    const kept = isWithheld ? restrictionsOf(layer) : layer;
    const own = withCaution(kept.values, kept.problems, values);
    layers.push({ scope, file, values: own });
    values = merge(values, own) as SettingsValues;
    for (const problem of kept.problems) problems.push(problem);
  }

  for (const { scope, file } of [...homeFiles(home), ...(project ? projectFiles(home, project.root) : [])]) {
    if (mayExist(file)) add(scope, file, await readLayer(file));
  }
  if (Object.keys(home.settings).length > 0) {
    add("flags", undefined, checkLayer(home.settings, undefined));
  }

  if (problemWith(problems, "cleanupPeriodDays", "transcriptRetentionDays")) {
    values.cleanupPeriodDays = Number.POSITIVE_INFINITY;
    delete values.transcriptRetentionDays;
  }
  return { values, layers, problems, warnings: problems.map(({ message }) => message) };
}

/** A file that cannot be looked at is not a missing one: reading it names the cause. */
function mayExist(file: string): boolean {
  try {
    return fs.statSync(file, { throwIfNoEntry: false }) !== undefined;
  } catch (error) {
    return codeOf(error) !== "ENOTDIR";
  }
}

/** All that counts of an untrusted project's file: its deny and ask rules, and doubts about them. */
function restrictionsOf({ values, problems }: CheckedLayer): CheckedLayer {
  const { deny, ask } = values.permissions ?? {};
  return {
    values: deny || ask ? { permissions: { ...(deny && { deny }), ...(ask && { ask }) } } : {},
    problems: problems
      .filter((problem) => problemWith([problem], "permissions.deny", "permissions.ask"))
      .map((problem) => (startsWith(problem.path, ["permissions"]) ? problem : { ...problem, path: ["permissions"] })),
  };
}
