import { selectBranch } from "../../transcript/conversation.js";
import { isMessageLink, type Link } from "../../transcript/link.js";
import { blocksOf, contentOf, type TranscriptRecord } from "../../transcript/records.js";
import type { Diagnosis } from "./diagnosis.js";

/** Finds the tool calls and results that damage has parted. A model refuses a conversation that has one alone. */
export class ToolCalls {
  /** By the id of the record that makes them. */
  private readonly calls = new Map<string, string[]>();

  add(record: TranscriptRecord, link: Link | undefined): void {
    if (link?.kind !== "assistant") return;
    const calls = blocksOf(contentOf(record)).filter(({ type }) => type === "tool_use");
    if (calls.length > 0)
      this.calls.set(
        link.id,
        calls.map(({ id }) => String(id)),
      );
  }

  /** `lostCalls` have only a result. `unanswered` has the calls whose results were lost just before a record. */
  parted({ chain, newParents }: Diagnosis): { lostCalls: Set<string>; unanswered: Map<Link, string[]> } {
    const made = new Set([...this.calls.values()].flat());
    const answered = new Set(chain.links.flatMap(({ answers }) => answers ?? []));
    const unanswered = new Map<Link, string[]>();
    let waiting: string[] = [];
    let isAfterGap = false;
    let response: string | undefined;
    for (const link of selectBranch(chain, { full: true }).links) {
      isAfterGap ||= newParents.has(link);
      if (!isMessageLink(link)) continue;
      const continuesResponse = link.kind === "assistant" && response !== undefined && link.responseId === response;
      if (isAfterGap && !continuesResponse && waiting.length > 0) unanswered.set(link, waiting.splice(0));
      isAfterGap = false;
      if (link.kind === "assistant" ? !continuesResponse : !link.answers) waiting = [];
      if (link.kind === "assistant") response = link.responseId;
      waiting.push(...(this.calls.get(link.id) ?? []).filter((id) => !answered.has(id)));
    }
    return { lostCalls: new Set([...answered].filter((id) => !made.has(id))), unanswered };
  }
}
