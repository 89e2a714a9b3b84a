import type { KeyPath } from "./json.js";
import { readText } from "./text-file.js";

/** Told of a key given twice with different values; the last is used. `place` names file, line and column. */
export type OnDuplicate = (path: KeyPath, place: () => string) => void;

/**
 * Reads JSON that may have comments and trailing commas. Undefined if the file is missing or holds no value.
 * If it does not parse, the error is INVALID_SETTINGS, with line and column. `__proto__` keys are left out.
 */
export async function readJsonc(path: string, onDuplicate?: OnDuplicate): Promise<unknown> {
  const text = await readText(path);
  if (!text) return undefined;
  const { parseJsonc } = await import("./jsonc-syntax.js");
  return parseJsonc(text, path, onDuplicate);
}
