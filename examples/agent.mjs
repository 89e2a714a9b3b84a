// A whole agent on the library: one shell tool, the project's permission rules, a session that survives a crash,
// and changes that `belay rewind` takes back. Run it in a project:
//   ANTHROPIC_API_KEY=... node agent.mjs "Remove the unused scripts"
import { createInterface } from "node:readline/promises";
import { openHome, printable, textOf } from "belay";
import { configuredModel } from "belay/agent";

const inputSchema = { type: "object", properties: { command: { type: "string" } }, required: ["command"] };
const tools = [{ name: "Bash", description: "Runs a bash command in the project.", inputSchema }];

const home = await openHome({ dir: process.env.BELAY_HOME, env: process.env });
const project = await home.project(process.cwd());
const model = await configuredModel(project);
const permissions = await project.permissions();
const session = await project.startSession();
const state = await project.stateOf(session, { withoutEnv: ["ANTHROPIC_API_KEY", "OPENAI_API_KEY"] });

async function userAgrees(command) {
  if (!process.stdin.isTTY) return false;
  const terminal = createInterface({ input: process.stdin, output: process.stdout });
  const answer = await terminal.question(`Run ${printable(command)}? [y/N] `);
  terminal.close();
  return answer === "y";
}

async function run({ name, input }) {
  const { decision, reason } = permissions.check("Bash", input, { cwd: await state.cwd() });
  if (name !== "Bash" || decision === "deny" || (decision === "ask" && !(await userAgrees(input.command))))
    return { content: `Not run: ${reason}`, is_error: true };
  const { output, exitCode } = await state.shell(input.command, { maxOutput: 20_000 }); // a step: backed up first
  return { content: output || "(no output)", is_error: exitCode !== 0 };
}

await session.prompt(process.argv[2]); // on disk before the model is called
for (;;) {
  const message = await model.reply({ system: "You are a coding agent.", messages: await session.messages(), tools });
  await session.append({ type: "assistant", message }); // and each call before it runs
  if (textOf(message.content)) console.log(printable(textOf(message.content)));
  const calls = message.content.filter((block) => block.type === "tool_use");
  if (calls.length === 0) break;
  for (const call of calls) {
    const result = { type: "tool_result", tool_use_id: call.id, ...(await run(call)) };
    await session.append({ type: "user", message: { role: "user", content: [result] } });
  }
}

for (const { kind, path } of (await session.diff()).changes) console.log(kind, printable(path));
await home.close();
