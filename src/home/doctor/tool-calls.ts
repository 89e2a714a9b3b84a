import { selectBranch } from "../../transcript/conversation.js";
import { isMessageLink, type Link } from "../../transcript/link.js";
import { blocksOf, contentOf, type TranscriptRecord } from "../../transcript/records.js";
import type { Diagnosis } from "./diagnosis.js";

export interface Parted {
  /** The ids of the calls of which only the result is left. */
  lostCalls: Set<string>;
  /** For a record, the calls whose results were lost just before it. */
  unanswered: Map<Link, string[]>;
  /** Parents that put a broken conversation in one line. Claude Code finds results off the line only by their calls. */
  inLine: Map<Link, Link | undefined>;
}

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

  parted({ chain, newParents, unknown }: Diagnosis): Parted {
    const conversation = selectBranch(chain, { full: true }).links.filter((link) => !unknown.has(link));
    const made = new Set([...this.calls.values()].flat());
    const answered = new Set(chain.links.flatMap(({ answers }) => answers ?? []));
    const lostCalls = new Set([...answered].filter((id) => !made.has(id)));
    const onBranch = new Set(conversation);
    // The result of a lost parallel call hangs beside the branch. It goes after the other results of its response.
    for (const [link, parent] of newParents) {
      if (onBranch.has(link) || !onBranch.has(parent as Link) || !link.answers?.some((id) => lostCalls.has(id)))
        continue;
      const place = conversation.findIndex(({ offset, answers }) => offset > link.offset && !answers);
      conversation.splice(place < 0 ? conversation.length : place, 0, link);
    }
    const unanswered = new Map<Link, string[]>();
    let waiting: string[] = [];
    let isAfterGap = false;
    let response: string | undefined;
    for (const link of conversation) {
      isAfterGap ||= newParents.has(link);
      if (!isMessageLink(link)) continue;
      const continuesResponse = link.kind === "assistant" && response !== undefined && link.responseId === response;
      if (isAfterGap && !continuesResponse && waiting.length > 0) unanswered.set(link, waiting.splice(0));
      isAfterGap = false;
      if (link.kind === "assistant" ? !continuesResponse : !link.answers) waiting = [];
      if (link.kind === "assistant") response = link.responseId;
      waiting.push(...(this.calls.get(link.id) ?? []).filter((id) => !answered.has(id)));
    }
    const inLine = new Map(newParents.size > 0 ? conversation.map((link, at) => [link, conversation[at - 1]]) : []);
    return { lostCalls, unanswered, inLine };
  }
}
