import { BelayError } from "../../errors.js";
import type { Chain } from "../../transcript/chain.js";
import type { Link } from "../../transcript/link.js";
import type { Step, Timeline, Turn } from "../history/timeline.js";
import type { Ledger } from "./ledger.js";
import type { Reversal } from "./types.js";

/** Which turns lie on the active branch, across compactions. */
export class TurnsInConversation {
  private readonly chain: Chain;
  private readonly prompts = new Map<string, Link>();

  constructor(private readonly timeline: Timeline) {
    this.chain = timeline.chain();
    for (const link of this.chain.pathTo(this.chain.activeLeaf(), true)) {
      if (timeline.turns.has(link.id)) this.prompts.set(link.id, link);
    }
  }

  has(turn: Turn): boolean {
    return this.prompts.has(turn.uuid);
  }

  /** Where the conversation ends without this turn and all later ones. Undefined if it holds none of them. */
  leafBefore(turn: Turn): string | null | undefined {
    const first = [...this.prompts.values()].find(
      ({ id }) => (this.timeline.turns.get(id) as Turn).offset >= turn.offset,
    );
    return first && (this.chain.parentOf(first)?.id ?? null);
  }
}

export function findTurn(timeline: Timeline, uuidOrPrefix: string): Turn {
  const exact = timeline.turns.get(uuidOrPrefix);
  const matches = exact
    ? [exact]
    : [...timeline.turns.values()].filter(({ uuid }) => uuidOrPrefix && uuid.startsWith(uuidOrPrefix));
  if (matches.length > 1)
    throw new BelayError(
      "AMBIGUOUS_ID",
      `${matches.length} prompts start with "${uuidOrPrefix}"; give more of the uuid`,
    );
  if (!matches[0])
    throw new BelayError("NOT_FOUND", `This session has no prompt "${uuidOrPrefix}"; \`belay turns\` lists them`);
  return matches[0];
}

interface Search {
  timeline: Timeline;
  ledger: Ledger;
  conversation: TurnsInConversation;
  scope: "both" | "files" | "chat";
  isWanted(step: Step, reversal: Reversal): boolean;
}

/** The newest turn that still has something to take back, so that each rewind goes one further. */
export async function lastTurnToRewind({ timeline, ledger, conversation, scope, isWanted }: Search): Promise<Turn> {
  const settling = timeline.standingRewinds().filter((rewind) => rewind.settlesFiles);
  const isSettled = ({ offset }: Turn): boolean =>
    settling.some(
      (rewind) => offset < rewind.offset && offset >= (timeline.turns.get(rewind.to ?? "")?.offset ?? rewind.offset),
    );
  const steps = scope === "chat" ? [] : ledger.stepsFrom(undefined);
  for (const turn of [...timeline.turns.values()].reverse()) {
    if (conversation.has(turn) && (scope !== "files" || !isSettled(turn))) return turn;
    const own = steps.splice(steps.findLastIndex((step) => step.turn !== turn) + 1);
    const outstanding = await ledger.outstanding(own);
    if (outstanding.some(({ step, reversals }) => reversals.some((reversal) => isWanted(step, reversal)))) return turn;
  }
  throw new BelayError("NOTHING_TO_DO", "There is nothing left to rewind in this session");
}
