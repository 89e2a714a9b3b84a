import { BelayError } from "../../errors.js";
import { readGitHead } from "../../files/git.js";
import type { ProjectHistory } from "../history/project-history.js";
import type { StepPaths } from "../history/records.js";
import { stateLookup } from "../history/step-changes.js";
import type { Step } from "../history/timeline.js";
import { stayingCommits } from "./commits.js";
import type { DatabaseHistory } from "./databases.js";
import { inOrder, Ledger, type Outstanding } from "./ledger.js";
import { doubter, findTargets, type PlanningContext, type Proposal, propose } from "./proposal.js";
import { Selection } from "./selection.js";
import { findTurn, lastTurnToRewind, TurnsInConversation } from "./turns.js";
import type { Reversal, RewindOptions } from "./types.js";

export async function planRewind(context: PlanningContext, options: RewindOptions): Promise<Proposal> {
  const { timeline, history, present } = context;
  const { scope = "both" } = options;
  const ledger = new Ledger(timeline, history, present);
  const selection = new Selection(present.root, options);
  const conversation = new TurnsInConversation(timeline);
  // What the user kept in an earlier rewind is theirs, until they name its turn or its path.
  const isOnOffer = (step: Step, reversal: Reversal): boolean =>
    selection.hasOnly ? selection.includes(reversal) : options.to !== undefined || !ledger.isKept(step, reversal.path);
  // `except` has no say in the choice of the turn: it settles the turn that was previewed.
  const isWanted = (step: Step, reversal: Reversal): boolean =>
    isOnOffer(step, reversal) && selection.includes(reversal);
  const turn =
    options.to === undefined
      ? await lastTurnToRewind({ timeline, ledger, conversation, scope, isWanted: isOnOffer })
      : findTurn(timeline, options.to);

  const outstanding = scope === "chat" ? [] : await ledger.outstanding(ledger.stepsFrom(turn));
  if (!selection.isEverything)
    selection.requireMatches(outstanding.flatMap(({ reversals }) => reversals.map(({ path }) => path)));
  const head = readGitHead(present.root);
  const branch = head?.branch ?? null;
  const wanted = outstanding.map(({ step, reversals }) => {
    const inDoubt = doubter(timeline, step.beganAt, step.turn.branch, branch);
    return { step, reversals: reversals.filter((reversal) => isWanted(step, reversal)).map(inDoubt) };
  });
  const targets = findTargets(inOrder(wanted), present, { lookUp: familyLookup(wanted, history) });
  // A backup that could not go back, and a folder that `only` left files in, are still there to take back.
  const isHeld = ({ path, before }: Reversal): boolean =>
    targets.skipped.has(path) || (selection.hasOnly && before === null && targets.staysAsFolder(path));

  const chatLeaf = scope === "files" ? undefined : conversation.leafBefore(turn);
  if (options.to !== undefined && outstanding.length === 0 && chatLeaf === undefined && scope !== "files") {
    throw new BelayError("NOTHING_TO_DO", `The turn ${turn.uuid} has been rewound already`);
  }
  const data = {
    to: turn.uuid,
    settlesFiles: scope !== "chat" && !selection.hasOnly,
    branch,
    ...account(
      outstanding,
      (step, reversal) => isWanted(step, reversal) && !isHeld(reversal),
      (path) => targets.skipped.has(path) || selection.isExcepted(path),
    ),
  };
  const commits = stayingCommits(outstanding.map(({ step }) => step).reverse(), head);
  const rewound =
    scope === "chat"
      ? []
      : [...timeline.turns.values()].filter((one) => one.offset >= turn.offset && conversation.has(one));
  const unprotected = rewound.flatMap((one) => one.unprotected ?? []);
  return propose(context, targets, { data, chatLeaf, turn, commits, unprotected });
}

function familyLookup(outstanding: Outstanding[], { workspace }: ProjectHistory): DatabaseHistory["lookUp"] {
  return (family, path) => {
    const touching = outstanding.filter(({ reversals }) =>
      reversals.some((reversal) => family.includes(reversal.path)),
    );
    const [newest, oldest] = [touching[0]?.step, touching.at(-1)?.step];
    return {
      before: oldest && stateLookup(oldest, "before", workspace.trees)(path),
      after: newest && stateLookup(newest, "after", workspace.trees)(path),
    };
  };
}

function account(
  outstanding: Outstanding[],
  isUndone: (step: Step, reversal: Reversal) => boolean,
  isKept: (path: string) => boolean,
): { undone: StepPaths; kept: StepPaths } {
  const undone: [string, string[] | true][] = [];
  const kept: [string, string[]][] = [];
  for (const { step, reversals } of outstanding) {
    const paths = reversals.filter((reversal) => isUndone(step, reversal)).map(({ path }) => path);
    const keptPaths = reversals.map(({ path }) => path).filter(isKept);
    undone.push([step.id, paths.length === reversals.length || paths]);
    if (keptPaths.length > 0) kept.push([step.id, keptPaths]);
  }
  return { undone: Object.fromEntries(undone), kept: Object.fromEntries(kept) };
}
