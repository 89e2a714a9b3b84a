import { isObject, type KeyPath, valueAt } from "./json.js";
import { formatKey } from "./keys.js";
import type { Settings, SettingsLayer, SettingsScope } from "./types.js";

export interface SettingEntry {
  key: string;
  value: unknown;
  scope: SettingsScope | "default";
  /** Null for a default and for the flags layer. */
  file: string | null;
}

/** Each value in effect, with where it comes from. A list has one entry for each layer that adds to it. */
export function listSettings({ values, layers }: Settings): SettingEntry[] {
  return leaves(values).flatMap(([path, value]): SettingEntry[] => {
    const setting = layers.filter((layer) => valueAt(layer.values, path) !== undefined);
    const entries = setting.map((layer) => entry(layer, path, valueAt(layer.values, path)));
    if (Array.isArray(value)) return entries.slice(entries.findLastIndex((one) => !Array.isArray(one.value)) + 1);
    if (typeof value === "number" && !Number.isFinite(value)) return [];
    if (entries.length > 0) return entries.slice(-1);
    return [{ key: formatKey(path), value, scope: "default", file: null }];
  });
}

/** Every value that one layer sets. */
export function listLayer(layer: SettingsLayer): SettingEntry[] {
  return leaves(layer.values).map(([path, value]) => entry(layer, path, value));
}

function entry({ scope, file }: SettingsLayer, path: KeyPath, value: unknown): SettingEntry {
  return { key: formatKey(path), value, scope, file: file ?? null };
}

function leaves(value: unknown, path: KeyPath = []): [KeyPath, unknown][] {
  if (!isObject(value)) return [[path, value]];
  return Object.entries(value).flatMap(([name, inner]) => leaves(inner, [...path, name]));
}
