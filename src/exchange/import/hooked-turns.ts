import { SAME_PROMPT } from "../../session/history/hook-records.js";
import type { Timeline, Turn } from "../../session/history/timeline.js";
import { oneLine } from "../../text.js";
import { blocksOf, contentOf, OWN_ENTRYPOINT, type TranscriptRecord, textOf } from "../../transcript/records.js";
import { toolUseIdOf } from "../hook/steps.js";

const COMPARED_TEXT = 100;
/** The hook and the client stamp one prompt within moments of each other. */
const FURTHEST_APART_MS = 60_000;

interface Match {
  clientUuid: string;
  /** 0 for a match by id; for one by text, how far apart the two are in time. */
  distance: number;
}

/** Finds, among the records that arrive, the client's own record of each prompt that a hook has recorded here. */
export class HookedTurns {
  private readonly byId = new Map<unknown, Turn>();
  private readonly byText = new Map<string, Turn[]>();
  private readonly matches = new Map<Turn, Match>();
  private lastTyped: string | undefined;

  constructor(timeline: Timeline) {
    for (const turn of timeline.turns.values()) {
      if (!turn.hooked) continue;
      if (turn.hooked.clientPromptId) this.byId.set(turn.hooked.clientPromptId, turn);
      const text = oneLine(turn.text, COMPARED_TEXT);
      this.byText.set(text, [...(this.byText.get(text) ?? []), turn]);
    }
    for (const { id, turn } of timeline.steps.values()) if (turn.hooked) this.byId.set(toolUseIdOf(id), turn);
  }

  see(record: TranscriptRecord): void {
    if (this.byText.size === 0 || record.isSidechain || record.entrypoint === OWN_ENTRYPOINT) return;
    const blocks = blocksOf(contentOf(record));
    const isNote = record.isMeta || record.isCompactSummary || blocks.some(({ type }) => type === "tool_result");
    if (record.type === "assistant") {
      for (const { id } of blocks) this.offer(this.byId.get(id), 0);
    } else if (record.type === "user" && !isNote) {
      this.lastTyped = record.uuid;
      this.offer(this.byId.get(record.promptId), 0);
      for (const turn of this.byText.get(oneLine(textOf(blocks), COMPARED_TEXT)) ?? [])
        this.offer(turn, 1 + Math.abs(Date.parse(record.timestamp ?? "") - Date.parse(turn.timestamp ?? "")));
    }
  }

  private offer(turn: Turn | undefined, distance: number): void {
    if (turn && this.lastTyped && distance < (this.matches.get(turn)?.distance ?? FURTHEST_APART_MS))
      this.matches.set(turn, { clientUuid: this.lastTyped, distance });
  }

  /** The records that join each pair into one turn. */
  records(): TranscriptRecord[] {
    return [...this.matches].map(([turn, { clientUuid }]) => ({ type: SAME_PROMPT, hookUuid: turn.uuid, clientUuid }));
  }
}
