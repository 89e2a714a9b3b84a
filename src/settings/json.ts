export type JsonObject = Record<string, unknown>;

/** The names that lead to a nested value, such as ["permissions", "allow"]. */
export type KeyPath = readonly string[];

/** Told of a key given twice with different values; the last is used. `place` names file, line and column. */
export type OnDuplicate = (path: KeyPath, place: () => string) => void;

export const MAX_DEPTH = 100;

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function valueAt(root: unknown, path: KeyPath): unknown {
  let value = root;
  for (const name of path) value = isObject(value) && Object.hasOwn(value, name) ? value[name] : undefined;
  return value;
}

/** The objects that hold `value` at `path`, and nothing else. */
export function nest(path: KeyPath, value: unknown): unknown {
  return path.reduceRight((inner, key) => ({ [key]: inner }), value);
}

export function startsWith(path: KeyPath, prefix: KeyPath): boolean {
  return prefix.every((name, index) => path[index] === name);
}

/** Scalars: the higher wins. Objects merge by key. Lists are joined, without repeats. The result shares nothing. */
export function merge(lower: unknown, higher: unknown): unknown {
  if (Array.isArray(higher)) return [...new Set([...(Array.isArray(lower) ? lower : []), ...higher])];
  if (!isObject(higher)) return higher;
  const merged = isObject(lower) ? { ...lower } : {};
  for (const [name, value] of Object.entries(higher)) {
    if (value !== undefined && name !== "__proto__") merged[name] = merge(valueAt(merged, [name]), value);
  }
  return merged;
}
