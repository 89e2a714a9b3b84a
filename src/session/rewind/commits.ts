import type { GitHead } from "../../files/git.js";
import { shellWord } from "../../text.js";
import type { Step } from "../history/timeline.js";
import type { StayingCommit } from "./types.js";

/** For each branch that the steps moved: where it stands, and how to move it back. `steps` are oldest first. */
export function stayingCommits(steps: Step[], now: GitHead | null): StayingCommit[] {
  const moved = new Map<string, { from: GitHead | null; commit: string }>();
  for (const { begin, end } of steps) {
    const commit = end?.head?.commit;
    if (!begin || !end?.head || !commit || commit === begin.head?.commit) continue;
    const { branch } = end.head;
    moved.set(branch, { from: (moved.get(branch) ?? { from: begin.head }).from, commit });
  }
  // Where the user has already taken it back, there is nothing to say.
  const staying = [...moved].filter(([, { from }]) => !now?.commit || now.commit !== from?.commit);
  return staying.map(([branch, { from, commit }]) => ({
    branch,
    commit,
    command: wayBack(from, { branch, commit }, now),
  }));
}

function wayBack(from: GitHead | null, to: GitHead, now: GitHead | null): string {
  if (from?.commit && from.branch !== to.branch)
    return from.branch === "HEAD" ? `git switch --detach ${from.commit}` : `git switch ${shellWord(from.branch)}`;
  // Moving the branch would drop whatever was committed since.
  if (now?.commit !== to.commit || now.branch !== to.branch)
    return `git revert ${from?.commit ? `${from.commit}..` : ""}${to.commit}`;
  return from?.commit ? `git reset ${from.commit}` : "git update-ref -d HEAD";
}
