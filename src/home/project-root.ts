import { existsSync, realpathSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { ifExists } from "../disk/read.js";
import { attempt, BelayError } from "../errors.js";

export function realFolder(path: string): string {
  const real = attempt(`open ${path}`, () => ifExists(() => realpathSync.native(path)));
  if (!real) throw new BelayError("NOT_FOUND", `The folder ${resolve(path)} does not exist`);
  if (!statSync(real).isDirectory()) throw new BelayError("INVALID_INPUT", `${real} is not a folder`);
  return real;
}

/** The nearest folder at or above `cwd` that has a `.git`, short of the user's home and `/`; else `cwd`. */
export function findProjectRoot(cwd: string, userHome: string): string {
  for (let folder = cwd; folder !== userHome && folder !== dirname(folder); folder = dirname(folder)) {
    if (existsSync(join(folder, ".git"))) return folder;
  }
  return cwd;
}
