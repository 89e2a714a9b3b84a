import { BelayError } from "../errors.js";
import { isObject, type JsonObject, merge, nest, valueAt } from "./json.js";
import { readJsonc } from "./jsonc-file.js";
import { formatKey } from "./keys.js";
import type { LayerValues, SettingsProblem } from "./types.js";
import { findWrongValues, schemaAt } from "./validate.js";

/** Past this the file counts as unreadable, since finding each one's line reads it from the start. */
const MAX_DUPLICATES = 20;

/** A layer's usable values, and what was wrong with the rest. */
export interface CheckedLayer {
  values: LayerValues;
  problems: SettingsProblem[];
}

export async function readLayer(file: string): Promise<CheckedLayer> {
  const duplicates: SettingsProblem[] = [];
  try {
    const document = await readJsonc(file, (path, place) => {
      if (!schemaAt(path)) return;
      const message = `${place()}: ${formatKey(path)} is given twice with different values; keep one`;
      if (duplicates.length === MAX_DUPLICATES) throw new BelayError("INVALID_SETTINGS", message);
      duplicates.push({ file, path, unreadable: false, message });
    });
    if (document === undefined) return { values: {}, problems: [] };
    if (!isObject(document)) throw new BelayError("INVALID_SETTINGS", `${file} must hold one object, in { }`);
    const { values, problems } = checkLayer(document, file);
    return { values, problems: [...duplicates, ...problems] };
  } catch (error) {
    if (!(error instanceof BelayError)) throw error;
    return { values: {}, problems: [{ file, path: [], unreadable: true, message: error.message }] };
  }
}

/** Leaves out each value of the wrong type. Of a list, only the wrong items go. */
export function checkLayer(document: JsonObject, file: string | undefined): CheckedLayer {
  const values = merge({}, document) as JsonObject;
  const problems: SettingsProblem[] = [];
  const origin = file ?? "The given settings";
  for (const key of Object.keys(values)) {
    // Some editors' own settings are written this way. A deny rule must not be lost to the habit.
    const path = key.split(".");
    if (path.length === 1 || !schemaAt(path)) continue;
    const message = `${origin}: "${key}" must be nested, as in ${JSON.stringify(nest(path, "..."))}`;
    problems.push({ file, path, unreadable: false, message });
  }
  for (const { path, expected } of findWrongValues(values)) {
    problems.push({ file, path, unreadable: false, message: `${origin}: ${formatKey(path)} must be ${expected}` });
    const parent = valueAt(values, path.slice(0, -1)) as JsonObject;
    const name = path.at(-1) as string;
    const wrong = parent[name];
    if (Array.isArray(wrong) && schemaAt(path)?.items) parent[name] = wrong.filter((item) => typeof item === "string");
    else delete parent[name];
  }
  // A port or a switch is often typed without quotes, and can mean only one thing.
  if (isObject(values.env)) for (const [name, value] of Object.entries(values.env)) values.env[name] = String(value);
  return { values, problems };
}
