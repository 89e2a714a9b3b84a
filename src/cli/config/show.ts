import { isAbsolute, relative } from "node:path";
import type { ProjectScope } from "../../scope.js";
import { isSecretName, MASK, maskSecrets } from "../../settings/secrets.js";
import type { SettingEntry } from "../../settings/sources.js";
import { printable } from "../../text.js";

/** One value that was asked for by name: text as it is, so that a script can use it. */
export function showValue(value: unknown): string {
  return printable(typeof value === "string" ? value : JSON.stringify(value, null, 2));
}

/** A value on one line, with secrets masked. */
export function showMasked(name: string, value: unknown): string {
  const hide = (key: string, inner: unknown): unknown =>
    typeof inner === "string" && inner && isSecretName(key) ? MASK : inner;
  return maskSecrets(JSON.stringify(hide(name, value), hide));
}

/** Rows of source, key and value. Each item of a list has its own. */
export function entryRows(entries: SettingEntry[], project: ProjectScope): string[][] {
  return entries.flatMap(({ key, value, scope, file }) => {
    const source = file ? showPath(file, project) : scope;
    const items = Array.isArray(value) && value.length > 0 ? value : [value];
    return items.map((item) => [source, key, showMasked(key, item)]);
  });
}

export function showPath(path: string, { root, home }: ProjectScope): string {
  const below = (folder: string): string | undefined => {
    const inner = relative(folder, path);
    return inner.startsWith("..") || isAbsolute(inner) ? undefined : inner;
  };
  const inUserHome = below(home.userHome);
  return (root === home.userHome ? undefined : below(root)) ?? (inUserHome ? `~/${inUserHome}` : path);
}
