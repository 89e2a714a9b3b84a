import { parseJson } from "../disk/read.js";
import { type JsonObject, type KeyPath, nest } from "./json.js";
import { parseJsonc } from "./jsonc-syntax.js";
import { findWrongValues, isKnownKey } from "./schema.js";

/** What a value typed on a command line means: JSON, unless it is not JSON or the key takes only text. */
export function parseTypedValue(path: KeyPath, typed: string): unknown {
  const parsed = parseJson(typed);
  if (typeof parsed === "string") return parsed;
  const takesText = isKnownKey(path) && findWrongValues(nest(path, typed) as JsonObject).length === 0;
  if (takesText) return typed;
  // A list or an object with a slip in it must not be stored as text.
  if (/^\s*[[{]/.test(typed)) return parseJsonc(typed, "The value");
  const losesDigits = typeof parsed === "number" && Math.abs(parsed) > Number.MAX_SAFE_INTEGER;
  return parsed === undefined || losesDigits ? typed : parsed;
}
