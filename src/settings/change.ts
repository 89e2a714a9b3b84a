import { existsSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { replaceFile } from "../disk/write.js";
import { attempt, BelayError } from "../errors.js";
import type { HomeScope } from "../scope.js";
import { editJsoncFile, linkTarget } from "./edit-file.js";
import { homeFiles, projectFiles } from "./files.js";
import { type KeyPath, nest } from "./json.js";
import { formatKey, parseKey } from "./keys.js";
import type { FileScope } from "./types.js";
import { findWrongValues } from "./validate.js";

export interface SettingChange {
  key: string;
  scope: FileScope;
  file: string;
  /** False if the file already said so. */
  changed: boolean;
}

/** A home, and the project if there is one. */
export interface Place {
  home: HomeScope;
  root?: string;
  trusted?: boolean;
}

/** Changes one setting in a scope's file. `change` gets that file's value; undefined removes the key. */
export async function changeSetting(
  { home, root, trusted }: Place,
  scope: FileScope,
  key: string | KeyPath,
  change: (current: unknown) => unknown,
): Promise<SettingChange> {
  const path = parseKey(key);
  const file = fileOf(home, root, scope);
  const isProjects = root !== undefined && (scope === "project" || scope === "local");
  if (isProjects && !trusted) refuseLinks(file, root);
  const changed = await editJsoncFile(home, file, path, (current) => {
    const value = change(current);
    const [wrong] = value === undefined ? [] : findWrongValues(nest(path, value));
    if (!wrong) return value;
    throw new BelayError("INVALID_SETTINGS", `${formatKey(wrong.path)} must be ${wrong.expected}`);
  });
  if (changed && scope === "local") keepOutOfGit(file);
  return { key: formatKey(path), scope, file, changed };
}

/** Through a link, a cloned project could have its own setting written into the user's file, or into any other. */
function refuseLinks(file: string, root: string): void {
  const target = attempt(`write ${file}`, () => linkTarget(file));
  if (target === file) return;
  const advice = `Run "belay trust" in ${root} to write through it`;
  throw new BelayError("UNSAFE_WORKSPACE", `${file} leads to ${target}, and the project is not trusted. ${advice}`);
}

function keepOutOfGit(file: string): void {
  const ignoreFile = join(dirname(file), ".gitignore");
  if (!existsSync(ignoreFile)) replaceFile(ignoreFile, `/${basename(file)}\n/.gitignore\n`);
}

function fileOf(home: HomeScope, root: string | undefined, scope: FileScope): string {
  const own = root ? projectFiles(home, root).filter(({ file }) => dirname(file) === join(root, ".belay")) : [];
  const found = [...homeFiles(home), ...own].find((candidate) => candidate.scope === scope);
  if (found) return found.file;
  const reason = root ? `${join(root, ".belay")} is a home, not a project's folder` : "it needs a project";
  if (scope === "project" || scope === "local") {
    throw new BelayError("INVALID_INPUT", `The ${scope} scope cannot be used: ${reason}`);
  }
  throw new BelayError("INVALID_INPUT", `${scope} is not a scope; use user, machine, project or local`);
}
