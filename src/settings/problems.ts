import { BelayError } from "../errors.js";
import { type KeyPath, merge, startsWith } from "./json.js";
import { parseKey } from "./keys.js";
import type { LayerValues, Settings, SettingsProblem } from "./types.js";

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
export function withCaution(values: LayerValues, problems: SettingsProblem[]): LayerValues {
  if (problems.length === 0) return values;
  const doubts = (...keys: string[]): boolean => problemWith(problems, ...keys) !== undefined;
  const plugins = problems.flatMap(({ path: [key, name] }) =>
    key === "enabledPlugins" && name ? [[name, false]] : [],
  );
  const cautions: (LayerValues | false)[] = [
    doubts("permissions.deny", "permissions.ask") && { permissions: { ask: ["*"] } },
    doubts("permissions.deny", "permissions.ask", "permissions.disableBypassPermissionsMode") && {
      permissions: { disableBypassPermissionsMode: "disable" },
    },
    doubts("permissions.defaultMode") && { permissions: { defaultMode: "default" } },
    doubts("telemetry.enabled") && { telemetry: { enabled: false } },
    doubts("sync") && { sync: { auto: false } },
    plugins.length > 0 && { enabledPlugins: Object.fromEntries(plugins) },
  ];
  return cautions.filter(Boolean).reduce(merge, values) as LayerValues;
}
