import type { GitHead } from "../../files/git.js";
import { shellWord } from "../../text.js";
import type { Step } from "../history/timeline.js";
import type { StayingCommit } from "./types.js";

/** For each branch that the steps moved: where it stands, and how to move it back. `steps` are oldest first. */
export function stayingCommits(steps: Step[]): StayingCommit[] {
  const moved = new Map<string, StayingCommit>();
  for (const { begin, end } of steps) {
    const commit = end?.head?.commit;
    if (!begin || !end?.head || !commit || commit === begin.head?.commit) continue;
    const { branch } = end.head;
    moved.set(branch, { branch, commit, command: moved.get(branch)?.command ?? wayBack(begin.head, branch) });
  }
  return [...moved.values()];
}

function wayBack(from: GitHead | null, branch: string): string {
  if (!from?.commit) return "git update-ref -d HEAD";
  if (from.branch === branch) return `git reset ${from.commit}`;
  return from.branch === "HEAD" ? `git switch --detach ${from.commit}` : `git switch ${shellWord(from.branch)}`;
}
