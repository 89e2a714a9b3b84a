import { textOf } from "../index.js";
import { answerCall } from "./calls.js";
import { canCompact, compact, contextTokens, isNearlyFull } from "./compaction.js";
import type { AgentEvent, ToolCall, ToolOutput } from "./events.js";
import { PLAN_MODE, SUBAGENT } from "./instructions.js";
import { ModelError, type Reply } from "./models/model.js";
import { askModel, replyRecord } from "./request.js";
import { store, storeNote, type Turn } from "./turn.js";

export interface Outcome {
  /** The model's last words. */
  text: string;
  stopReason: "done" | "interrupted" | "max_tokens" | "max_requests" | "refusal";
}

const MOST_CUT_REPLIES = 3;
const CUT_REASONS = ["max_tokens", "model_context_window_exceeded"];
const CUT_CALL = "Not run: your reply reached the token limit within this call. Do it in smaller parts";
const CUT_TEXT = "Your reply reached the token limit. Go on exactly where it stopped.";
const MAIN_AGENT_ONLY = ["Task", "TodoWrite", "EnterPlanMode", "ExitPlanMode"];

/** Asks the model and answers its tool calls, until it makes none. */
export async function runLoop(turn: Turn): Promise<Outcome> {
  const { signal, spent } = turn;
  let text = "";
  let cutReplies = 0;
  let continuesText = false;
  try {
    while (spent.requests < turn.maxRequests) {
      signal.throwIfAborted();
      spent.requests++;
      const reply = await nextReply(turn);
      const record = await store(turn, replyRecord(reply));
      turn.emit({ type: "context", tokens: contextTokens([record]), window: turn.model.contextWindow });
      text = (continuesText ? text : "") + textOf(reply.content);
      const isCut = CUT_REASONS.includes(reply.stop_reason);
      const calls = reply.content.filter(({ type }) => type === "tool_use");
      for (const block of calls) {
        const { id, name, input } = block as unknown as ToolCall;
        const cut = isCut && block === reply.content.at(-1) ? CUT_CALL : undefined;
        const obstacle = signal.aborted ? "Not run: the user interrupted" : cut;
        await answerCall(turn, { id, name, input }, (prompt) => delegate(turn, prompt), obstacle);
      }
      signal.throwIfAborted();
      cutReplies = isCut ? cutReplies + 1 : 0;
      continuesText = isCut && calls.length === 0;
      if (cutReplies > MOST_CUT_REPLIES) return { text, stopReason: "max_tokens" };
      if (continuesText) await storeNote(turn, CUT_TEXT);
      else if (calls.length === 0) return { text, stopReason: reply.stop_reason === "refusal" ? "refusal" : "done" };
    }
    return { text, stopReason: "max_requests" };
  } catch (error) {
    if (!signal.aborted) throw error;
    await store(turn, { type: "user", message: { role: "user", content: "[Request interrupted by user]" } });
    return { text, stopReason: "interrupted" };
  }
}

async function nextReply(turn: Turn): Promise<Reply> {
  const { conversation, permissions, model } = turn;
  const records = await conversation.records();
  const ask = async (): Promise<Reply> => {
    turn.emit({ type: "request" });
    const system = permissions.mode === "plan" ? `${turn.system}\n\n${PLAN_MODE}` : turn.system;
    const tools = turn.tools.filter(({ name }) => !permissions.isHidden(name));
    return askModel(turn, { system, tools, messages: await conversation.messages() }, { isShown: true });
  };
  if (isNearlyFull(records, model.contextWindow)) return compact(turn, "auto").then(ask);
  return ask().catch((error) => {
    if (!(error instanceof ModelError && error.kind === "context-full" && canCompact(records))) throw error;
    return compact(turn, "auto").then(ask);
  });
}

/** Runs a subagent in a transcript of its own. Its steps are the session's, so they rewind with this turn. */
async function delegate(turn: Turn, prompt: string): Promise<ToolOutput> {
  const subagent = await turn.session.startSubagent();
  try {
    await subagent.prompt(turn.hideSecrets(prompt));
    const { text, stopReason } = await runLoop({
      ...turn,
      conversation: subagent,
      system: `${turn.system}\n\n${SUBAGENT}`,
      tools: turn.tools.filter(({ name }) => !MAIN_AGENT_ONLY.includes(name)),
      emit: (event: AgentEvent) => turn.emit({ ...event, agentId: subagent.id }),
    });
    const ending = stopReason === "done" ? "" : ` (stopped early: ${stopReason})`;
    return { text: `${text}\n\nagentId: ${subagent.id}${ending}`.trim(), isError: ending !== "" };
  } finally {
    await subagent.close();
  }
}
