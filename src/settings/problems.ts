import { BelayError } from "../errors.js";
import { type KeyPath, merge, startsWith } from "./json.js";
import { parseKey } from "./keys.js";
import type { LayerValues, Settings, SettingsProblem, SettingsValues } from "./types.js";

function touches({ path }: SettingsProblem, key: KeyPath): boolean {
  return startsWith(path, key) || startsWith(key, path);
}

/** The first problem that leaves one of the keys in doubt. */
export function problemWith(problems: SettingsProblem[], ...keys: (string | KeyPath)[]): SettingsProblem | undefined {
  const paths = keys.map(parseKey);
  return problems.find((problem) => paths.some((path) => touches(problem, path)));
}

/** Throws INVALID_SETTINGS if a file could not be read, or if one of the keys is in doubt. */
export function requireValid({ problems }: Settings, ...keys: (string | KeyPath)[]): void {
  const problem = problems.find(({ unreadable }) => unreadable) ?? problemWith(problems, ...keys);
  if (problem) throw new BelayError("INVALID_SETTINGS", problem.message);
}

/** Where a layer may have meant to forbid or switch off something, takes it that it did. */
export function withCaution(values: LayerValues, problems: SettingsProblem[], below: SettingsValues): LayerValues {
  if (problems.length === 0) return values;
  const doubts = (...keys: (string | KeyPath)[]): boolean => problemWith(problems, ...keys) !== undefined;
  const doubtsRules = doubts("permissions.deny", "permissions.ask");
  const mode = values.permissions?.defaultMode ?? below.permissions.defaultMode;
  const cautions: [isNeeded: boolean, caution: LayerValues][] = [
    [doubtsRules, { permissions: { ask: ["*"] } }],
    [
      doubtsRules || doubts("permissions.disableBypassPermissionsMode"),
      { permissions: { disableBypassPermissionsMode: "disable" } },
    ],
    [
      (mode === "acceptEdits" || mode === "bypassPermissions") && doubts("permissions.defaultMode"),
      { permissions: { defaultMode: "default" } },
    ],
    [doubts("telemetry.enabled"), { telemetry: { enabled: false } }],
    [doubts("sync"), { sync: { auto: false } }],
  ];
  for (const name of Object.keys({ ...below.enabledPlugins, ...values.enabledPlugins })) {
    cautions.push([doubts(["enabledPlugins", name]), { enabledPlugins: { [name]: false } }]);
  }
  const needed = cautions.filter(([isNeeded]) => isNeeded).map(([, caution]) => caution);
  return needed.reduce<unknown>(merge, values) as LayerValues;
}
