import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { expect, onTestFinished } from "vitest";
import { LIBRARY, sandbox } from "./sandbox.js";

export const answer = (text) => ({
  type: "assistant",
  message: { role: "assistant", content: [{ type: "text", text }] },
});

export const textsOf = (messages) =>
  messages
    .map((one) => (one.message ?? one).content)
    .map((content) => (typeof content === "string" ? content : content[0].text));

export const linesOf = (file) => fs.readFileSync(file, "utf8").trimEnd().split("\n");

/** A sandbox with an open session. `turn` records a prompt and one shell step. */
export async function started(files = {}, options = {}) {
  const box = sandbox(files);
  const { home, project } = await box.open(options);
  const session = await project.startSession();
  const turn = async (script, inSession = session) => {
    const prompt = await inSession.prompt(script);
    await inSession.step(() => box.sh(script));
    await inSession.append(answer("done"));
    return prompt;
  };
  return { ...box, home, project, session, turn };
}

/** Runs a script in another process, with `home`, `project`, `fs` and `say` in scope. */
export function inChild(box, script) {
  const source = `
    import fs from "node:fs";
    import { openHome } from ${JSON.stringify(LIBRARY)};
    const home = await openHome({ dir: ${JSON.stringify(box.dir)} });
    const project = await home.project(${JSON.stringify(box.root)});
    const say = (text) => fs.writeSync(1, text + "\\n");
    const hang = () => new Promise(() => setInterval(() => {}, 1000));
    ${script}`;
  const child = spawn(process.execPath, ["--input-type=module", "-e", source], {
    cwd: box.root,
    env: box.env,
    stdio: ["ignore", "pipe", "inherit"],
  });
  let output = "";
  child.stdout.on("data", (chunk) => {
    output += chunk;
  });
  const exited = once(child, "close");
  const kill = async () => {
    child.kill("SIGKILL");
    await exited;
  };
  onTestFinished(kill);
  const lines = () => output.split("\n").slice(0, -1);
  const firstLine = async () => {
    while (lines().length === 0 && child.exitCode === null) await Promise.race([once(child.stdout, "data"), exited]);
    return lines()[0];
  };
  return { pid: child.pid, kill, exited, lines, firstLine };
}

/** The rules that the Messages API holds a request to. */
export function expectSendable(messages) {
  expect(messages[0]?.role ?? "user").toBe("user");
  const blocks = (message, type) =>
    (Array.isArray(message?.content) ? message.content : []).filter((block) => block.type === type);
  const allCalls = messages.flatMap((message) => blocks(message, "tool_use").map(({ id }) => id));
  expect(new Set(allCalls).size).toBe(allCalls.length);
  for (let at = 0; at <= messages.length; at++) {
    const results = blocks(messages[at], "tool_result");
    expect(results.map((block) => block.tool_use_id).sort()).toEqual(
      blocks(messages[at - 1], "tool_use")
        .map(({ id }) => id)
        .sort(),
    );
    if (results.length > 0) expect(messages[at].content.slice(0, results.length)).toEqual(results);
    if (messages[at]) expect(messages[at].content.length).toBeGreaterThan(0);
  }
  expect(JSON.stringify(messages)).not.toMatch(/\\ud[89a-f]/);
}
