import type { ChainRecord, ContentBlock, Todo } from "../index.js";

export interface ToolCall {
  id: string;
  name: string;
  input: Record<string, unknown>;
}

export interface ToolOutput {
  /** What the model is told. */
  text: string;
  images?: ContentBlock[];
  isError?: boolean;
  /** For the user: the hunks of an edit. */
  patch?: string;
}

/** What the agent is doing. A subagent's events carry its `agentId`. */
export type AgentEvent = { agentId?: string } & (
  | { type: "record"; record: ChainRecord }
  | { type: "request" }
  | { type: "context"; tokens: number; window: number }
  | { type: "text" | "thinking"; text: string }
  /** What was streamed since the request is void. */
  | { type: "retry"; message: string; attempt: number; delayMs: number }
  | { type: "tool_start"; call: ToolCall; by: "model" | "user" }
  | { type: "tool_output"; text: string }
  | { type: "tool_denied"; call: ToolCall; reason: string }
  | { type: "tool_end"; call: ToolCall; output: ToolOutput }
  | { type: "todos"; todos: Todo[] }
  | { type: "compacting" | "compacted" }
  | { type: "notice"; message: string }
);

export interface ApprovalRequest {
  call: ToolCall;
  /** Why the call needs approval. */
  reason: string;
  /** The rules that "always" would save. None if no rule can allow the call. */
  rules: string[];
  /** The hunks that an edit would make. */
  patch: string | undefined;
  signal: AbortSignal;
}

/** A "no" with a reason lets the model go on; one without ends the turn. */
export type Approval = { answer: "once" | "always" } | { answer: "no"; reason?: string };
