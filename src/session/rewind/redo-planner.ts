import { BelayError } from "../../errors.js";
import { type Change, sameState } from "../../files/entry.js";
import { readGitHead } from "../../files/git.js";
import { expiredError } from "./ledger.js";
import { doubter, findTargets, type PlanningContext, type Proposal, propose } from "./proposal.js";
import { Selection } from "./selection.js";
import type { RedoOptions } from "./types.js";

export function planRedo(context: PlanningContext, options: RedoOptions): Proposal {
  const { timeline, present } = context;
  const rewind = timeline.standingRewinds().at(-1);
  if (!rewind) throw new BelayError("NOTHING_TO_DO", "There is no rewind to redo in this session");
  const changes = rewind.changes.filter(({ path }) => !rewind.redonePaths.has(path));
  if (changes.length > 0 && timeline.isExpired(rewind.offset)) throw expiredError(timeline);
  const selection = new Selection(present.root, options);
  selection.requireMatches(changes.map(({ path }) => path));
  const branch = readGitHead(present.root)?.branch ?? null;
  const inDoubt = doubter(timeline, rewind.offset, rewind.branch, branch);
  const targets = findTargets(changes.filter((change) => selection.includes(change)).map(inDoubt), present, {
    lookUp: () => ({ before: undefined, after: undefined }),
    wasRestored: (path) =>
      changes.some((change) => change.path === path && sameState(change.after, present.stateOf(path))),
  });

  // The rewind holds the only copy of what it replaced, so whatever is not redone now stays for a later redo.
  const isLeft = (change: Change): boolean =>
    !selection.isExcepted(change.path) && (!selection.includes(change) || targets.skipped.has(change.path));
  const leaves = changes.filter(isLeft).map(({ path }) => path);
  const overwrites = targets.conflicts().map(({ path }) => path);
  const data = { redoes: rewind.id, leaves, overwrites, settlesFiles: false, branch, undone: {}, kept: {} };
  // Turns taken since the rewind are not dropped for the old ones: then only the files come back.
  const chatLeaf = context.leaf === rewind.leaf ? rewind.leftAt : undefined;
  return propose(context, targets, {
    data,
    chatLeaf,
    turn: timeline.turns.get(rewind.to ?? ""),
    commits: [],
    unprotected: [],
  });
}
