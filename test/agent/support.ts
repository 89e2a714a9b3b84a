import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import { join } from "node:path";
import { text as readAll } from "node:stream/consumers";
import { LLMock } from "@copilotkit/aimock";
import { onTestFinished } from "vitest";
import { openAgent } from "../../src/agent/index.js";
import { BIN, sandbox } from "../support/sandbox.js";

export const KEY = "dummy-key-5f2c9a71";

export const call = (name, input, more = {}) => ({ toolCalls: [{ name, arguments: JSON.stringify(input) }], ...more });
export const say = (content, more = {}) => ({ content, ...more });
export const fail = (status, message, more = {}) => ({ status, error: { message, type: "api_error" }, ...more });

/** Serves `handle` on this machine until the test ends, and returns its address. */
export async function serve(handle) {
  const server = http.createServer(handle).listen(0, "127.0.0.1");
  await once(server, "listening");
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${server.address().port}`;
}

/**
 * aimock, giving the `replies` in order; a reply's `stream` holds aimock's options for sending it. It stands behind a
 * relay that keeps each request as it was sent, which aimock's own journal does not.
 */
export async function mockModel(...replies) {
  const mock = new LLMock({ host: "127.0.0.1", port: 0 });
  await mock.start();
  onTestFinished(() => mock.stop());
  const requests = [];
  const url = await serve(async (request, response) => {
    const body = await readAll(request);
    requests.push({ path: request.url, headers: request.headers, body: JSON.parse(body) });
    const { stream, ...reply } = replies.shift() ?? fail(400, "the script has ended");
    mock.clearFixtures().addFixture({ match: { predicate: () => true }, response: reply, ...stream });
    const relayed = http.request(mock.url + request.url, { method: "POST", headers: request.headers }, (answer) => {
      answer.on("error", () => response.destroy()).pipe(response.writeHead(answer.statusCode, answer.headers));
    });
    relayed.on("error", () => response.destroy()).end(body);
    response.on("close", () => relayed.destroy());
  });
  /** The tool results in the last request to the Anthropic API. */
  const results = () =>
    requests
      .at(-1)
      .body.messages.flatMap(({ content }) =>
        (Array.isArray(content) ? content : []).filter(({ type }) => type === "tool_result"),
      );
  return { url, requests, results, script: (...more) => replies.push(...more) };
}

/** A sandbox whose environment names a mock model. `start` and `run` leave this process free to answer. */
export async function withModel(files, ...replies) {
  const box = sandbox(files);
  const model = await mockModel(...replies);
  Object.assign(box.env, { ANTHROPIC_API_KEY: KEY, ANTHROPIC_BASE_URL: model.url });

  function start(args, { env, program = BIN, input = "", cwd = box.root } = {}) {
    const child = spawn(process.execPath, [program, ...args], { cwd, env: { ...box.env, ...env } });
    onTestFinished(() => void child.kill("SIGKILL"));
    child.stdin.end(input);
    const ended = Promise.all([once(child, "close"), readAll(child.stdout), readAll(child.stderr)]).then(
      ([[status], stdout, stderr]) => ({ status, stdout, stderr, json: () => JSON.parse(stdout) }),
    );
    return { child, ended };
  }

  /** The agent in this process, with the events that it has sent. */
  async function agent(options = {}) {
    const { home, project } = await box.open();
    const events = [];
    const opened = await openAgent({
      project,
      mode: "bypassPermissions",
      onEvent: (event) => events.push(event),
      ...options,
    });
    onTestFinished(() => opened.close());
    return { agent: opened, events, home, project };
  }

  const settings = (values) => {
    fs.mkdirSync(box.dir, { recursive: true });
    fs.writeFileSync(join(box.dir, "settings.json"), typeof values === "string" ? values : JSON.stringify(values));
  };
  return { ...box, model, start, run: (args, options) => start(args, options).ended, agent, settings };
}

/** The files under `folder` that hold `text`. */
export function filesHolding(folder, text) {
  const files = fs.readdirSync(folder, { recursive: true }).filter((name) => fs.statSync(join(folder, name)).isFile());
  return files.filter((name) => fs.readFileSync(join(folder, name)).includes(text));
}
