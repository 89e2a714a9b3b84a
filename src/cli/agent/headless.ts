import { constants } from "node:os";
import { text as readAll } from "node:stream/consumers";
import { type AgentEvent, type AgentOptions, openAgent, type TurnResult } from "../../agent/index.js";
import { BelayError, explain } from "../../errors.js";
import { printable } from "../../text.js";
import { note, writeOut } from "../output.js";
import { onStopSignal } from "./signals.js";

export type OutputFormat = "text" | "json" | "stream-json";

const EARLY_ENDS: Record<Exclude<TurnResult["stopReason"], "done">, string> = {
  interrupted: "Interrupted; `belay -c` goes on",
  max_tokens: "The replies kept reaching the token limit; raise the maxTokens setting",
  max_requests: "Stopped at the limit that --max-turns sets; `belay -c` goes on",
  refusal: "The model declined to answer",
};

export async function readPrompt(given: string): Promise<string> {
  const prompt = given === "-" ? await readAll(process.stdin) : given;
  if (!prompt.trim()) throw new BelayError("USAGE", "The prompt of -p is empty");
  return prompt;
}

/** Answers one prompt. Nobody can be asked, so what would ask is denied, and the model is told. */
export async function runHeadless(options: AgentOptions, prompt: string, format: OutputFormat): Promise<void> {
  const denials: object[] = [];
  const printJson = (value: object): Promise<void> => writeOut(`${JSON.stringify(value)}\n`);
  const onEvent = (event: AgentEvent): void => {
    if (event.type === "notice") note(event.message);
    if (event.type === "tool_denied") {
      const { name, id, input } = event.call;
      denials.push({ tool_name: name, tool_use_id: id, tool_input: input });
      if (format === "text") note(`${name} was not run. ${event.reason}`);
    }
    if (event.type === "record" && format === "stream-json") {
      const { type, message, uuid, sessionId: session_id, promptId } = event.record;
      if (promptId) void printJson({ type: "system", subtype: "init", session_id, cwd: options.project.cwd });
      void printJson({ type, message, uuid, session_id, agent_id: event.agentId });
    }
  };
  const agent = await openAgent({ ...options, onEvent });
  const interrupter = new AbortController();
  const stopListening = onStopSignal((signal) => {
    process.exitCode = 128 + constants.signals[signal];
    interrupter.abort();
  });
  const outcome = await agent
    .send(prompt, { signal: interrupter.signal })
    .catch((error) => ({ failure: explain(error) }));
  const session_id = agent.session?.id;
  await agent.close().finally(stopListening);

  const result = "failure" in outcome ? undefined : outcome;
  const error = "failure" in outcome ? outcome.failure : earlyEnd(outcome);
  if (format === "text" && result?.text) await writeOut(`${printable(result.text.replaceAll("\r\n", "\n"))}\n`);
  if (error !== undefined && (format === "text" || !(error instanceof BelayError))) throw error;
  if (format === "text") return;
  if (error) process.exitCode ??= 1;
  await printJson({
    type: "result",
    subtype: error ? "error" : "success",
    is_error: error !== undefined,
    result: result?.text ?? "",
    session_id,
    num_turns: result?.requests,
    usage: result?.usage,
    permission_denials: denials,
    error: error && { code: error.code, message: error.message },
  });
}

function earlyEnd({ stopReason }: TurnResult): BelayError | undefined {
  return stopReason === "done" ? undefined : new BelayError("MODEL_ERROR", EARLY_ENDS[stopReason]);
}
