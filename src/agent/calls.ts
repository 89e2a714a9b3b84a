import { dirname } from "node:path";
import { explain, plural, type Session, truncate } from "../index.js";
import type { ToolCall, ToolOutput } from "./events.js";
import { useSkill } from "./skills.js";
import type { ToolAction, ToolContext } from "./tools/tool.js";
import { store, type Turn } from "./turn.js";

/** Longer output goes to a side file, and the model gets this much of each end. */
const OUTPUT = { longest: 30_000, end: 6000 };

/** Judges one call, runs it, and stores its result. With `obstacle`, only that is stored. */
export async function answerCall(
  turn: Turn,
  call: ToolCall,
  delegate: ToolContext["delegate"],
  obstacle?: string,
): Promise<void> {
  turn.emit({ type: "tool_start", call, by: "model" });
  const outcome = obstacle ? failure(obstacle) : await perform(turn, call, delegate).catch(asOutput);
  const output = await shortened(turn.hideSecrets(outcome), turn.session);
  const text = output.text || "(no output)";
  const result = {
    type: "tool_result",
    tool_use_id: call.id,
    content: output.images?.length ? [{ type: "text", text }, ...output.images] : text,
    ...(output.isError && { is_error: true }),
  };
  await store(turn, { type: "user", message: { role: "user", content: [result] } });
  turn.emit({ type: "tool_end", call, output });
}

async function perform(turn: Turn, call: ToolCall, delegate: ToolContext["delegate"]): Promise<ToolOutput> {
  const tool = turn.tools.find(({ name }) => name === call.name);
  if (!tool) return failure(`There is no tool named ${call.name}`);
  const cwd = await turn.state.cwd();
  const action = await tool.prepare(call.input, {
    ...turn,
    cwd,
    delegate,
    useSkill: (...args) => useSkill(turn, ...args),
  });
  const reason = await objection(turn, { ...call, input: action.input }, action, cwd);
  if (reason === undefined) {
    turn.signal.throwIfAborted();
    return action.run();
  }
  turn.emit({ type: "tool_denied", call, reason });
  return failure(reason);
}

/** Why the call may not run, if it may not. */
async function objection(turn: Turn, call: ToolCall, action: ToolAction, cwd: string): Promise<string | undefined> {
  const { permissions, approve, signal, hideSecrets } = turn;
  const { name, input } = call;
  if (turn.forbiddenTools.has(name)) return `Permission denied: the skill in use forbids ${name}`;
  const { decision, rule, reason } = permissions.check(name, input, { cwd });
  if (decision === "allow" || (rule === null && readsOwnOutput(call, turn.session))) return undefined;
  if (decision === "deny") return `Permission denied: ${reason}`;
  if (!approve) return `Permission denied: ${reason}, and nobody is here to approve it`;
  const rules = name === "ExitPlanMode" ? [] : permissions.suggest(name, input, { cwd });
  const approval = await approve({ ...hideSecrets({ call, reason, rules, patch: await action.preview?.() }), signal });
  if (approval.answer === "always") await permissions.grant(hideSecrets(rules), { save: true });
  if (approval.answer !== "no") return undefined;
  if (approval.reason) return `The user declined, and said: ${approval.reason}`;
  turn.stop();
  return "The user declined";
}

/** Side files lie outside the project, but the model was sent there. */
function readsOwnOutput({ name, input }: ToolCall, session: Session): boolean {
  const path = name === "Read" ? input.file_path : name === "Grep" ? input.path : undefined;
  return typeof path === "string" && dirname(path) === session.toolResultsFolder;
}

/** Output that the context can hold. Its secrets must be hidden already. */
export async function shortened(output: ToolOutput, session: Session): Promise<ToolOutput> {
  const { text } = output;
  if (text.length <= OUTPUT.longest) return output;
  const note = `[${plural(text.length, "character")} in all. The whole output is in ${await session.saveToolResult(text)}]`;
  return { ...output, text: `${truncate(text, OUTPUT.end)}\n${note}\n${text.slice(-OUTPUT.end).toWellFormed()}` };
}

function failure(text: string): ToolOutput {
  return { text, isError: true };
}

export function asOutput(thrown: unknown): ToolOutput {
  const error = explain(thrown);
  if (!(error instanceof Error)) return failure(String(error));
  return failure(error.name === "AbortError" ? "Interrupted by the user" : error.message);
}
