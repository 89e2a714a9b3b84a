import { byPath, type Change, sha256 } from "../../files/entry.js";
import type { Present } from "../../files/present.js";
import { MissingContent } from "../../files/store/store.js";
import type { ProjectHistory } from "../history/project-history.js";
import type { RewindData } from "../history/records.js";
import type { Timeline, Turn } from "../history/timeline.js";
import { type DatabaseHistory, findDatabases, reverseDatabase } from "./databases.js";
import { describeChanges } from "./describe.js";
import { Targets } from "./targets.js";
import type { ConflictReason, Plan, Reversal } from "./types.js";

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

/** Marks the changes of a step or rewind at `offset` that are in doubt because of where or when it was made. */
export function doubter(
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

/** @param reversals Newest first. */
export function findTargets(reversals: Reversal[], present: Present, databases: DatabaseHistory): Targets {
  const perPath = new Map<string, Reversal[]>();
  for (const reversal of reversals) {
    const known = perPath.get(reversal.path);
    if (known) known.push(reversal);
    else perPath.set(reversal.path, [reversal]);
  }
  const targets = new Targets(present);
  const families = findDatabases(perPath, present, databases);
  const inDatabases = new Set(families.flat());
  for (const [path, own] of perPath) if (!inDatabases.has(path)) targets.reverse(path, own);
  for (const family of families) reverseDatabase(family, perPath, targets, databases);
  targets.fitTogether();
  return targets;
}

interface Details {
  data: Omit<RewindData, "id" | "changes" | "leftAt">;
  /** Undefined if the conversation stays where it is. */
  chatLeaf: string | null | undefined;
  turn: Turn | undefined;
  commits: Plan["commits"];
  unprotected: string[];
}

export function propose(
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
