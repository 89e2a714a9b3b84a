import { isLocked } from "../../disk/lock.js";
import type { Project } from "../../home/project.js";
import { markDue, pusherLock } from "../../sync/due.js";
import { startInBackground } from "../background.js";

/** With `sync.auto`, has the project pushed by a process of its own. It never fails the turn that has just ended. */
export async function startAutoPush(project: Project): Promise<void> {
  const { dir, notify } = project.scope.home;
  try {
    const due = await markDue(project);
    if (!due) return;
    if (due.lastFailure)
      notify(`The last automatic push failed (${due.lastFailure}) and is tried again; \`belay sync push\` says why`);
    // A push that is running looks for more before it ends.
    if (!isLocked(pusherLock(dir))) await startInBackground(dir, ["sync", "push", "--due"]);
  } catch {}
}
