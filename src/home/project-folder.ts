import { createHash } from "node:crypto";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { withLock } from "../disk/lock.js";
import { replaceFile } from "../disk/write.js";
import { encodeProjectPath, projectPathOf, recordedProjectPath, sessionsIn } from "../transcript/layout.js";

/** A project's usual folder, and the one that it gets if another path with the same encoding has taken that. */
function candidates(home: string, root: string): [string, string] {
  const usual = join(home, "projects", encodeProjectPath(root));
  return [usual, `${usual}-${createHash("sha256").update(root).digest("hex").slice(0, 12)}`];
}

/** Whose folder this is: as recorded or, for one that was copied in or lost its record, as its sessions say. */
export function ownerOf(folder: string): string | undefined {
  const recorded = recordedProjectPath(folder);
  if (recorded) return recorded;
  for (const { file } of sessionsIn(folder)) {
    const path = projectPathOf(file);
    if (path) return path;
  }
  return undefined;
}

export function findProjectFolder(home: string, root: string): string | undefined {
  return candidates(home, root).find((folder) => ownerOf(folder) === root);
}

/** The project's folder, made and recorded as its own if it has none yet. */
export async function claimProjectFolder(home: string, root: string): Promise<string> {
  const [usual, suffixed] = candidates(home, root);
  const recorded = [usual, suffixed].find((folder) => recordedProjectPath(folder) === root);
  if (recorded) return recorded;
  return withLock(join(home, "locks", "projects"), () => {
    const folder = findProjectFolder(home, root) ?? (existsSync(usual) && ownerOf(usual) ? suffixed : usual);
    replaceFile(join(folder, "project.json"), `${JSON.stringify({ path: root })}\n`);
    return folder;
  });
}
