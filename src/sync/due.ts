import { join } from "node:path";
import { readIfExists } from "../disk/read.js";
import { replaceFile } from "../disk/write.js";
import { sha256 } from "../files/entry.js";
import type { Project } from "../home/project.js";

/** Exists while a project awaits an automatic push. After one that failed, it holds the error's code. */
export function dueFile(home: string, root: string): string {
  return join(home, "cache", "sync", "due", sha256(root));
}

/** Held while the due projects are pushed. */
export function pusherLock(home: string): string {
  return join(home, "locks", "sync-auto");
}

export function setDue(home: string, root: string, failure = ""): void {
  replaceFile(dueFile(home, root), failure, { sync: "none" });
}

export async function isAutomatic(project: Project): Promise<boolean> {
  return (await project.config.settings()).values.sync.auto === true;
}

/** Notes that a turn has ended. Undefined if the project is not pushed automatically. */
export async function markDue(project: Project): Promise<{ lastFailure: string } | undefined> {
  if (!(await isAutomatic(project))) return undefined;
  const { dir } = project.scope.home;
  const lastFailure = readIfExists(dueFile(dir, project.path))?.toString() ?? "";
  setDue(dir, project.path, lastFailure);
  return { lastFailure };
}
