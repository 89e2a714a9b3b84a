import { MAX_DEPTH, type OnDuplicate } from "./json.js";
import { readText } from "./text-file.js";

/**
 * Reads JSON that may have comments and trailing commas. Undefined if the file is missing or holds no value.
 * If it does not parse, the error is INVALID_SETTINGS, with line and column. `__proto__` keys are left out.
 */
export async function readJsonc(path: string, onDuplicate?: OnDuplicate): Promise<unknown> {
  const text = await readText(path);
  if (!text) return undefined;
  const plain = parsePlain(text);
  if (plain !== undefined) return plain;
  const { parseJsonc } = await import("./jsonc-syntax.js");
  return parseJsonc(text, path, onDuplicate);
}

/** Most files are strict JSON with no key given twice, and need no parser loaded. Undefined for any other. */
function parsePlain(text: string): unknown {
  try {
    const value = JSON.parse(text);
    const colons = text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|[^":]+/g, "").length;
    return countKeys(value, 0) === colons ? value : undefined;
  } catch {
    return undefined;
  }
}

function countKeys(value: unknown, depth: number): number {
  if (typeof value !== "object" || value === null) return 0;
  if (depth >= MAX_DEPTH || Object.hasOwn(value, "__proto__")) return Number.NaN;
  const inner = Object.values(value);
  return inner.reduce((count, item) => count + countKeys(item, depth + 1), Array.isArray(value) ? 0 : inner.length);
}
