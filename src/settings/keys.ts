import { BelayError } from "../errors.js";
import type { KeyPath } from "./json.js";

const QUOTED = String.raw`"(?:[^"\\\x00-\x1f]|\\["\\/bfnrt]|\\u[\da-fA-F]{4})*"`;
const NAME = new RegExp(String.raw`(${QUOTED}|[^."]+)(?:\.(?!$)|$)`, "guy");
const PRICE = /^(input|output|cacheCreation|cacheCreation1h|cacheRead)$/;

/**
 * Splits a dotted key. A name that holds a dot goes in double quotes, which variables, plugins and
 * models can do without: `prices.gpt-4.1.input` has only one meaning.
 */
export function parseKey(key: string | KeyPath): KeyPath {
  const path = typeof key === "string" ? splitKey(key) : key;
  if (path.length === 0 || path.includes("__proto__")) {
    throw new BelayError("INVALID_INPUT", `${JSON.stringify(key)} is not a key; write one like permissions.allow`);
  }
  return path;
}

function splitKey(key: string): KeyPath {
  const matches = [...key.matchAll(NAME)];
  if (matches.map(([whole]) => whole).join("") !== key) return [];
  const names = matches.map(([, name = ""]) => (name.startsWith('"') ? (JSON.parse(name) as string) : name));
  const [first, ...rest] = names;
  if (rest.length < 2 || (first !== "env" && first !== "enabledPlugins" && first !== "prices")) return names;
  const field = first === "prices" && PRICE.test(rest.at(-1) as string) ? rest.splice(-1) : [];
  return [first, rest.join("."), ...field];
}

export function formatKey(path: KeyPath): string {
  return path.map((name) => (/^[^."]+$/.test(name) ? name : JSON.stringify(name))).join(".");
}
