import type { ChainRecord, Conversation, Grant, TranscriptRecord } from "../index.js";
import type { Approval, ApprovalRequest } from "./events.js";
import type { Model, Usage } from "./models/model.js";
import type { Tool, ToolContext } from "./tools/tool.js";

/** What it takes to add to a transcript: the session's own, or a subagent's. */
export interface Scribe extends Pick<ToolContext, "signal" | "emit" | "hideSecrets"> {
  conversation: Conversation;
}

/** All that one prompt's work needs. A subagent gets a copy with its own conversation, and shares the rest. */
export interface Turn extends Scribe, Omit<ToolContext, "cwd" | "delegate" | "useSkill"> {
  model: Model;
  system: string;
  tools: Tool[];
  approve: ((request: ApprovalRequest) => Promise<Approval>) | undefined;
  /** Ends the turn, as its signal does. */
  stop(): void;
  /** What skills allow and forbid until the turn ends. */
  grants: Grant[];
  forbiddenTools: Set<string>;
  maxRequests: number;
  spent: { requests: number; usage: Usage };
}

/** Every record goes through here, so that none holds a secret. */
export async function store(
  { conversation, emit, hideSecrets }: Scribe,
  record: TranscriptRecord,
): Promise<ChainRecord> {
  const stored = await conversation.append(hideSecrets(record));
  emit({ type: "record", record: stored });
  return stored;
}

/** Stores text for the model that the user did not type. */
export function storeNote(scribe: Scribe, content: string): Promise<ChainRecord> {
  return store(scribe, { type: "user", isMeta: true, message: { role: "user", content } });
}
