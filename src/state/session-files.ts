import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { listFolder, readIfExists } from "../disk/read.js";
import { isTemporary, remove, replaceFile, syncFolder } from "../disk/write.js";
import { type HomeScope, requireWritable } from "../scope.js";
import { removePrompts } from "./history.js";
import { shellFolders } from "./paths.js";
import { planFile } from "./plans.js";
import { todoFile, todoOwner } from "./todos.js";

/** The files and folders that hold these sessions' todos, plans and shell state. */
export function sessionFiles(home: HomeScope, ids: string[]): string[] {
  const wanted = new Set(ids);
  const todos = join(home.dir, "todos");
  return [
    ...listFolder(todos).flatMap((name) => (wanted.has(todoOwner(name)?.sessionId ?? "") ? [join(todos, name)] : [])),
    ...ids.flatMap((id) => [planFile(home, id), ...Object.values(shellFolders(home, id))]).filter(existsSync),
  ];
}

export function removeSessionFiles(home: HomeScope, ids: string[]): void {
  removeAll(home, sessionFiles(home, ids));
}

/** For expiry: todos and shell state go. A plan is the user's work, as a conversation is, and stays. */
export function removeScratchFiles(home: HomeScope, ids: string[]): void {
  const plans = new Set(ids.map((id) => planFile(home, id)));
  removeAll(
    home,
    sessionFiles(home, ids).filter((path) => !plans.has(path)),
  );
}

function removeAll(home: HomeScope, paths: string[]): void {
  requireWritable(home);
  for (const path of paths) remove(path);
  for (const folder of new Set(paths.map(dirname))) syncFolder(folder);
}

/** Removes all that this layer holds of one session or several: their files and their prompts. */
export async function removeSession(home: HomeScope, id: string | string[]): Promise<void> {
  removeSessionFiles(home, [id].flat());
  await removePrompts(home, "sessionId", [id].flat());
}

export function removeProjectPrompts(home: HomeScope, root: string): Promise<void> {
  return removePrompts(home, "project", [root]);
}

/** For a fork: gives session `to` its own copy of the todos, plan and shell state of `from`. */
export function copySessionFiles(home: HomeScope, from: string, to: string): void {
  requireWritable(home);
  const copy = (source: string, target: string): void => {
    const bytes = readIfExists(source);
    if (bytes) replaceFile(target, bytes);
  };
  for (const owner of listFolder(join(home.dir, "todos")).map(todoOwner)) {
    if (owner?.sessionId !== from) continue;
    copy(todoFile(home, from, owner.agentId), todoFile(home, to, owner.agentId === from ? to : owner.agentId));
  }
  copy(planFile(home, from), planFile(home, to));
  const [sources, targets] = [shellFolders(home, from), shellFolders(home, to)];
  for (const kind of ["variables", "definitions"] as const) {
    const names = listFolder(sources[kind]).filter((name) => !isTemporary(name));
    for (const name of names) copy(join(sources[kind], name), join(targets[kind], name));
  }
}
