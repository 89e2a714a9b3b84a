import { accessSync, constants } from "node:fs";
import { BelayError } from "../../errors.js";
import type { Change } from "../entry.js";
import { absolutePath, native, parentPath } from "../paths.js";
import type { Present } from "../present.js";

const STICKY = 0o1000;

/** Throws if this user may not make one of the changes, as in a folder that a container left owned by root. */
export function requireAccess(changes: Change[], present: Present): void {
  const isOwn = (path: string): boolean => [0, present.statsOf(path)?.uid].includes(process.getuid?.());
  const mayChange = ({ path, before, after }: Change): boolean => {
    const isOnlyMode =
      before?.type === after?.type &&
      (before?.type === "folder" || (before?.type === "file" && after?.type === "file" && before.hash === after.hash));
    if (isOnlyMode) return isOwn(path);
    const folder = parentPath(path);
    // One's own folder is opened for the restore, and one that is missing is made by it.
    if (present.stateOf(folder)?.type !== "folder" || isOwn(folder)) return true;
    if (before && (present.statsOf(folder)?.mode ?? 0) & STICKY && !isOwn(path)) return false;
    return isWritable(absolutePath(present.root, folder));
  };
  const denied = changes.findLast((change) => !mayChange(change))?.path;
  if (denied === undefined) return;
  throw new BelayError(
    "IO_ERROR",
    `Cannot restore ${denied}: another user owns it or its folder, so nothing was changed. Change the owner, or use --except`,
  );
}

function isWritable(folder: string): boolean {
  try {
    accessSync(native(folder), constants.W_OK | constants.X_OK);
    return true;
  } catch {
    return false;
  }
}
