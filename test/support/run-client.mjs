// Runs Claude Code once against a scripted model, and prints what it sent. The caller has cut this process off from
// the network. The job, on standard input, is {command, args, cwd, home, configDir, prompt, calls}: the model makes
// the tool calls one after the other, and then says "done".
import { execFile } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import { networkInterfaces } from "node:os";
import { json } from "node:stream/consumers";

if (Object.keys(networkInterfaces()).join() !== "lo") throw new Error("The network must be loopback only");
const { command, args, cwd, home, configDir, prompt, calls = [] } = await json(process.stdin);
const requests = [];

function eventsFor({ model }, call) {
  const message = { id: `msg_${performance.now()}`, type: "message", role: "assistant", model, content: [] };
  const usage = { input_tokens: 1, output_tokens: 1 };
  const id = `toolu_${process.pid}_${requests.length}`;
  const block = call ? { type: "tool_use", id, name: call.name, input: {} } : { type: "text", text: "" };
  const delta = call
    ? { type: "input_json_delta", partial_json: JSON.stringify(call.input) }
    : { type: "text_delta", text: "done" };
  return [
    { type: "message_start", message: { ...message, usage } },
    { type: "content_block_start", index: 0, content_block: block },
    { type: "content_block_delta", index: 0, delta },
    { type: "content_block_stop", index: 0 },
    { type: "message_delta", delta: { stop_reason: call ? "tool_use" : "end_turn" }, usage },
    { type: "message_stop" },
  ];
}

const model = createServer(async (request, response) => {
  const body = /^\/v1\/messages(\?|$)/.test(request.url) ? await json(request) : undefined;
  if (!body?.stream) return response.writeHead(404).end("{}");
  // The client also asks for titles and warms up its subagents.
  const isTurn = body.tools?.length > 0 && JSON.stringify(body.messages).includes(prompt);
  const call = isTurn ? calls[requests.push(body.messages) - 1] : undefined;
  response.writeHead(200, { "content-type": "text/event-stream" });
  for (const event of eventsFor(body, call)) response.write(`event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`);
  response.end();
}).listen(0, "127.0.0.1");
await once(model, "listening");

const env = {
  PATH: process.env.PATH,
  HOME: home,
  TMPDIR: home,
  CLAUDE_CODE_TMPDIR: home,
  CLAUDE_CONFIG_DIR: configDir,
  ANTHROPIC_API_KEY: "dummy-key",
  ANTHROPIC_BASE_URL: `http://127.0.0.1:${model.address().port}`,
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  DISABLE_AUTOUPDATER: "1",
};
const options = { cwd, env, timeout: 90_000, killSignal: "SIGKILL" };
execFile(command, [...args, "-p", prompt], options, (error, stdout, stderr) => {
  console.log(JSON.stringify({ status: error ? (error.code ?? error.signal) : 0, requests, stdout, stderr }));
  model.close();
  model.closeAllConnections();
}).stdin.end();
