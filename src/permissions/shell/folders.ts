import { isAbsolute, resolve } from "node:path";
import type { Word } from "./word.js";

/** The folders that a command might run in, since a `cd` may fail or be skipped. `undefined` is one that is not known. */
export type Folders = (string | undefined)[];

const MAX_FOLDERS = 8;

export function either(some: Folders, others: Folders): Folders {
  if (some === others) return some;
  const all = [...new Set([...some, ...others])];
  return all.length > MAX_FOLDERS ? [...new Set([...all.slice(0, MAX_FOLDERS - 1), undefined])] : all;
}

/** Where the shell is once this command has succeeded. */
export function foldersAfter(words: Word[], before: Folders, userHome: string): Folders {
  const [program, ...rest] = words;
  if (!/^(cd|pushd|popd)$/.test(program?.value ?? "")) return before;
  const [target, extra] = rest.filter((word) => word.value !== "--");
  if (!target) return [program?.value === "cd" ? userHome : undefined];
  const { path } = target;
  if (path === undefined || extra || target.glob || /^[-+]/.test(path)) return [undefined];
  if (isAbsolute(path)) return [resolve(path)];
  return before.map((folder) => folder && resolve(folder, path));
}
