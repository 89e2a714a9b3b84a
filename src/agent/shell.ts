import type { ToolOutput } from "./events.js";
import type { ToolContext } from "./tools/tool.js";

const MOST_OUTPUT = 10_000_000;

/** Runs a command of the model's or the user's as one step, and words its outcome. */
export async function runCommand(
  command: string,
  timeout: number,
  { state, signal, emit }: Pick<ToolContext, "state" | "signal" | "emit">,
): Promise<ToolOutput> {
  const onOutput = (text: string): void => emit({ type: "tool_output", text });
  const { output, exitCode, stopped } = await state.shell(command, {
    timeout,
    signal,
    onOutput,
    maxOutput: MOST_OUTPUT,
  });
  const endings = { timeout: `Timed out after ${timeout / 1000} s, and was ended`, aborted: "Interrupted by the user" };
  const ending = stopped ? endings[stopped] : exitCode !== 0 && `Exit code ${exitCode}`;
  return { text: [output.trimEnd(), ending].filter(Boolean).join("\n"), isError: Boolean(ending) };
}
