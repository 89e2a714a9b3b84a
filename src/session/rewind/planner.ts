import { BelayError } from "../../errors.js";
import { byPath, type Change, sha256 } from "../../files/entry.js";
import { readGitHead } from "../../files/git.js";
import type { Present } from "../../files/present.js";
import { MissingContent } from "../../files/store/store.js";
import type { ProjectHistory } from "../history/project-history.js";
import type { RewindData, StepPaths } from "../history/records.js";
import { stateLookup } from "../history/step-changes.js";
import type { Step, Timeline, Turn } from "../history/timeline.js";
import { stayingCommits } from "./commits.js";
import { type FamilyLookup, findDatabases, reverseDatabase } from "./databases.js";
import { describeChanges } from "./describe.js";
import { expiredError, inOrder, Ledger, type Outstanding } from "./ledger.js";
import { Selection } from "./selection.js";
import { Targets } from "./targets.js";
import { findTurn, lastTurnToRewind, TurnsInConversation } from "./turns.js";
import type { ConflictReason, Plan, RedoOptions, Reversal, RewindOptions } from "./types.js";

/** A plan, and what carrying it out needs. */
export interface Proposal {
  plan: Plan;
  data: Omit<RewindData, "id">;
  /** Where the conversation ends afterwards. */
  leaf: string | null;
}

export interface PlanningContext {
  timeline: Timeline;
  history: ProjectHistory;
  present: Present;
  /** Where the conversation ends now. */
  leaf: string | null;
}

export async function planRewind(context: PlanningContext, options: RewindOptions): Promise<Proposal> {
  const { timeline, history, present } = context;
  const { scope = "both" } = options;
  const ledger = new Ledger(timeline, history, present);
  const selection = new Selection(present.root, options);
  const conversation = new TurnsInConversation(timeline);
  // What the user kept in an earlier rewind is theirs, until they name its turn or its path.
  const isWanted = (step: Step, reversal: Reversal): boolean =>
    selection.includes(reversal) &&
    (options.to !== undefined || selection.hasOnly || !ledger.isKept(step, reversal.path));
  const turn =
    options.to === undefined
      ? await lastTurnToRewind({ timeline, ledger, conversation, scope, isWanted })
      : findTurn(timeline, options.to);

  const outstanding = scope === "chat" ? [] : await ledger.outstanding(ledger.stepsFrom(turn));
  if (!selection.isEverything)
    selection.requireMatches(outstanding.flatMap(({ reversals }) => reversals.map(({ path }) => path)));
  const branch = readGitHead(present.root)?.branch ?? null;
  const wanted = outstanding.map(({ step, reversals }) => {
    const inDoubt = doubter(timeline, step.beganAt, step.turn.branch, branch);
    return { step, reversals: reversals.filter((reversal) => isWanted(step, reversal)).map(inDoubt) };
  });
  const { targets, held } = findTargets(inOrder(wanted), present, familyLookup(wanted, history));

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
      (step, reversal) => isWanted(step, reversal) && !held.has(reversal.path),
      (path) => held.has(path) || selection.isExcepted(path),
    ),
  };
  const commits = stayingCommits(outstanding.map(({ step }) => step).reverse());
  const rewound =
    scope === "chat"
      ? []
      : [...timeline.turns.values()].filter((one) => one.offset >= turn.offset && conversation.has(one));
  const unprotected = rewound.flatMap((one) => one.unprotected ?? []);
  return propose(context, targets, { data, chatLeaf, turn, commits, unprotected });
}

export function planRedo(context: PlanningContext, options: RedoOptions): Proposal {
  const { timeline, present } = context;
  const rewind = timeline.standingRewinds().at(-1);
  if (!rewind) throw new BelayError("NOTHING_TO_DO", "There is no rewind to redo in this session");
  if (rewind.changes.length > 0 && timeline.isExpired(rewind.offset)) throw expiredError(timeline);
  const selection = new Selection(present.root, options);
  selection.requireMatches(rewind.changes.map(({ path }) => path));
  const branch = readGitHead(present.root)?.branch ?? null;
  const reversals = rewind.changes
    .filter((change) => selection.includes(change))
    .map(doubter(timeline, rewind.offset, rewind.branch, branch));
  const { targets } = findTargets(reversals, present, () => ({ before: undefined, after: undefined }));
  // Turns taken since the rewind are not dropped for the old ones: then only the files come back.
  const chatLeaf = context.leaf === rewind.leaf ? rewind.leftAt : undefined;
  const data = { redoes: rewind.id, settlesFiles: false, branch, undone: {}, kept: {} };
  return propose(context, targets, {
    data,
    chatLeaf,
    turn: timeline.turns.get(rewind.to ?? ""),
    commits: [],
    unprotected: [],
  });
}

/** Marks the changes of a step or rewind at `offset` that are in doubt because of where or when it was made. */
function doubter(
  timeline: Timeline,
  offset: number,
  branchThen: string | null | undefined,
  branch: string | null,
): (reversal: Reversal) => Reversal {
  const isOtherBranch = Boolean(branchThen && branch && branchThen !== branch);
  return (reversal) => {
    const isOutside = offset < timeline.importedAt && reversal.path.startsWith("/");
    const doubt: ConflictReason | undefined = isOutside ? "outside" : isOtherBranch ? "branch" : undefined;
    return doubt ? { ...reversal, doubt } : reversal;
  };
}

/** `held` are the paths of databases that are in use, which a later rewind can still take back. */
function findTargets(
  reversals: Reversal[],
  present: Present,
  lookUp: FamilyLookup,
): { targets: Targets; held: Set<string> } {
  const perPath = new Map<string, Reversal[]>();
  for (const reversal of reversals) {
    const known = perPath.get(reversal.path);
    if (known) known.push(reversal);
    else perPath.set(reversal.path, [reversal]);
  }
  const targets = new Targets(present);
  const databases = findDatabases(perPath, present, lookUp);
  const inDatabases = new Set(databases.flat());
  for (const [path, own] of perPath) if (!inDatabases.has(path)) targets.reverse(path, own);
  const held = new Set(databases.filter((family) => !reverseDatabase(family, perPath, targets, lookUp)).flat());
  targets.fitTogether();
  return { targets, held };
}

function familyLookup(outstanding: Outstanding[], { workspace }: ProjectHistory): FamilyLookup {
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

interface Details {
  data: Omit<RewindData, "id" | "changes" | "leftAt">;
  /** Undefined if the conversation stays where it is. */
  chatLeaf: string | null | undefined;
  turn: Turn | undefined;
  commits: Plan["commits"];
  unprotected: string[];
}

function propose(
  context: PlanningContext,
  targets: Targets,
  { data, chatLeaf, turn, commits, unprotected }: Details,
): Proposal {
  const changes = targets.changes();
  requireBackups(changes, context);
  const conversation = chatLeaf !== undefined;
  const plan: Plan = {
    changes: describeChanges(changes, context.present),
    conflicts: targets.conflicts().sort(byPath),
    skipped: [...targets.skipped].map(([path, reason]) => ({ path, reason })).sort(byPath),
    commits,
    unprotected,
    turn: turn ? { uuid: turn.uuid, text: turn.text } : null,
    conversation,
    finishes: false,
    digest: sha256(JSON.stringify([changes, turn?.uuid, chatLeaf])),
  };
  return {
    plan,
    data: { ...data, changes, leftAt: conversation ? context.leaf : undefined },
    leaf: conversation ? chatLeaf : context.leaf,
  };
}

/** A missing backup is never taken to mean that the file did not exist. */
function requireBackups(changes: Change[], { present, history }: PlanningContext): void {
  const { store } = history.workspace;
  for (const { path, after } of changes) {
    if (after?.type !== "file" || present.holds(after.hash) || store.has(after.hash)) continue;
    try {
      store.read(after.hash);
    } catch (error) {
      if (!(error instanceof MissingContent)) throw error;
      throw new MissingContent(
        after.hash,
        `The backup of ${path} is missing or damaged in ${store.dir}, so nothing was changed. --except ${path} takes back the rest`,
      );
    }
  }
}
