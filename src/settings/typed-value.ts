import { parseJson } from "../disk/read.js";
import type { KeyPath } from "./json.js";
import { parseJsonc } from "./jsonc-syntax.js";
import { schemaAt } from "./validate.js";

/** What a value typed on a command line means: JSON, unless it is not JSON or the key takes text. */
export function parseTypedValue(path: KeyPath, typed: string): unknown {
  const parsed = parseJson(typed);
  if (typeof parsed === "string") return parsed;
  if (schemaAt(path)?.type.includes("string")) return typed;
  // A list or an object with a slip in it must not be stored as text.
  if (/^\s*[[{]/.test(typed)) return parseJsonc(typed, "The value");
  const losesDigits = typeof parsed === "number" && Math.abs(parsed) > Number.MAX_SAFE_INTEGER;
  return parsed === undefined || losesDigits ? typed : parsed;
}
