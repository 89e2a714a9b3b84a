import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { recordHookEvent } from "../../src/exchange/index.js";
import { snapshot } from "../support/files.js";
import { BIN, SHARED, sandbox } from "../support/sandbox.js";
import { textsOf } from "../support/sessions.js";
import { clientSession, kindsOf } from "./support.js";

const ID = "11111111-2222-4333-8444-555555555555";

/** Sends events through the library. */
async function hooked(files) {
  const box = sandbox(files);
  const { home } = await box.open({ settings: { checkpoint: { watch: false } } });
  const event = (hook_event_name, more) => ({ session_id: ID, cwd: box.root, hook_event_name, ...more });
  const send = (name, more) => recordHookEvent(home, event(name, more));
  const tool = (tool_use_id, tool_name = "Bash", tool_input = {}) => ({ tool_use_id, tool_name, tool_input });
  const bash = async (id, script) => {
    await send("PreToolUse", tool(id));
    box.sh(script);
    await send("PostToolUse", tool(id));
  };
  const turns = async () => (await home.review(ID)).turns();
  const rewind = (...more) => box.belay(["rewind", "--yes", "--json", ...more]);
  return { ...box, home, event, send, tool, bash, turns, rewind };
}

test("calls that overlap, each a process, are one turn that rewinds", async () => {
  const box = await hooked({ a: "a", b: "b", c: "c" });
  const before = snapshot(box.root);
  const hook = async (name, more) => {
    const child = spawn(process.execPath, [BIN, "hook"], { cwd: box.base, env: box.env });
    let output = "";
    for (const stream of [child.stdout, child.stderr]) stream.on("data", (chunk) => (output += chunk));
    child.stdin.end(JSON.stringify(box.event(name, more)));
    expect([(await once(child, "close"))[0], output]).toEqual([0, ""]);
  };
  const tools = [box.tool("1"), box.tool("2"), box.tool("3", "Write", { file_path: box.path("c") })];
  await hook("UserPromptSubmit", { prompt: "Tidy up" });
  await Promise.all(tools.map((tool) => hook("PreToolUse", tool)));
  box.sh("rm a b; echo new > c");
  await Promise.all([hook("PostToolUseFailure", tools[0]), hook("PostToolUse", tools[2])]);
  expect(await box.turns()).toMatchObject([{ text: "Tidy up", steps: 3, openSteps: [expect.any(String)] }]);
  await hook("Stop");
  expect(box.rewind().status).toBe(0);
  expect(snapshot(box.root)).toEqual(before);
});

test("a call id that comes again, and a session id that starts another, are kept apart", async () => {
  const box = await hooked({ a: "0" });
  for (const value of [1, 2]) {
    await box.send("UserPromptSubmit", { prompt: "Count" });
    await box.bash("call_0", `printf ${value} > a`);
  }
  await box.send("UserPromptSubmit", { prompt: "Other", session_id: ID.slice(0, 4) });
  box.rewind(ID);
  expect([box.read("a"), (await box.turns()).length]).toEqual(["1", 2]);
});

test("a refused tool leaves no doubt, but what follows an interrupted one is a conflict", async () => {
  const box = await hooked({ a: "0" });
  for (const prompt of ["Refused", "Interrupted"]) {
    await box.send("UserPromptSubmit", { prompt });
    await box.send("PreToolUse", box.tool(prompt));
  }
  box.write({ a: "by hand" });
  await box.send("UserPromptSubmit", { prompt: "Next" });
  await box.send("Stop");
  const turns = await box.turns();
  expect(turns.map(({ openSteps }) => openSteps.length)).toEqual([0, 1, 0]);
  expect(box.rewind("--to", turns[0].uuid).json().conflicts).toEqual([{ path: "a", reason: "interrupted" }]);
});

test("tools that change nothing, and the client's own files, are not recorded", async () => {
  const box = await hooked();
  const home = join(box.base, "unused");
  const input = JSON.stringify(box.event("PreToolUse", box.tool("1", "Read")));
  expect(box.belay(["hook", "--home", home], { input })).toMatchObject({ status: 0, stdout: "" });
  expect(fs.existsSync(home)).toBe(false);
  const plan = box.tool("2", "Write", { file_path: join(box.base, "client/plans/a.md") });
  await box.send("PreToolUse", { ...plan, transcript_path: join(box.base, "client/projects/p/s.jsonl") });
  expect(fs.existsSync(join(box.dir, "projects"))).toBe(false);
});

test("a failure never blocks the client: the user is told and the turn is marked", async () => {
  const box = await hooked({ a: "", b: "" });
  await box.send("UserPromptSubmit", { prompt: "Go" });
  await box.home.config.set("checkpoint.maxFiles", 1);
  const inputs = [box.event("PreToolUse", box.tool("1")), box.event("Stop", { session_id: "../x" }), {}];
  for (const input of [...inputs.map((event) => JSON.stringify(event)), "", "{"]) {
    const result = box.belay(["hook"], { input });
    expect([result.status, result.json()]).toEqual([0, { systemMessage: expect.stringContaining("unprotected") }]);
  }
  expect(await box.turns()).toMatchObject([{ unprotected: expect.stringContaining("maxFiles") }]);
  expect(box.belay(["rewind", "--dry-run"]).stdout).toMatch(/unprotected.*maxFiles/);
});

test("importing the client's transcript gives the hooks' turns their conversation, again and again", async () => {
  const box = await hooked({ a: "0\n", b: "b" });
  const client = clientSession(box, { id: ID, start: Date.now() });
  const bring = () =>
    expect(box.belay(["import", client.dir, "--json"]).json().sessions).toMatchObject([{ diverged: false }]);
  await box.send("UserPromptSubmit", { prompt: "Edit" });
  client.prompt("Edit", { a: "0\n" });
  await box.bash("edit", "echo 1 > a");
  client.edit("a", "0\n", "0", "1");
  bring();
  await box.send("UserPromptSubmit", { prompt: "/clean" });
  client.prompt("<command-name>/clean</command-name>");
  await box.bash("remove", "rm b");
  client.call("Bash", { command: "rm b" }, {}, "remove");
  bring();
  expect((await box.turns()).map(({ text, steps }) => [text, steps])).toEqual([
    ["Edit", 1],
    ["/clean", 1],
  ]);
  expect(kindsOf(box.rewind().json())).toEqual(["added b"]);
  expect(textsOf((await box.home.readSession(ID)).records)).toEqual(["Edit", undefined, undefined]);
  expect(kindsOf(box.rewind().json())).toEqual(["modified a"]);
});

test.skipIf(!fs.existsSync(SHARED)).each(["2.0.76", "2.1.358"])("the events that client %s sent", (version) => {
  const box = sandbox({ "beds.csv": "1,peas\n" });
  const lines = fs.readFileSync(join(SHARED, "cases/hook-payloads", `${version}.jsonl`), "utf8");
  for (const input of lines.replaceAll("/tmp/demo/garden", box.root).trim().split("\n")) {
    expect(box.belay(["hook"], { input })).toMatchObject({ status: 0, stdout: "", stderr: "" });
    if (input.includes("PreToolUse")) box.sh(JSON.parse(input).tool_input.command);
  }
  box.belay(["rewind", "--yes"]);
  expect(box.read("beds.csv")).toBe("1,peas\n");
});

describe("installing", () => {
  const file = ".claude/settings.local.json";
  const theirs = { hooks: { Stop: [{ hooks: [{ type: "command", command: "say done" }] }] }, model: "m" };

  test.each([theirs, { model: "m" }])("keeps the rest, can be repeated, and is taken back exactly", (settings) => {
    const text = `${JSON.stringify(settings, null, 2)}\n`;
    const box = sandbox({ [file]: text });
    box.belay(["hook", "install", "--command", "belay hook"]);
    const { command } = box.belay(["hook", "install", "--json"]).json();
    expect(box.belay(["hook", "install", "--json"]).json().changed).toBe(false);
    const { hooks } = JSON.parse(box.read(file));
    expect(hooks.Stop.map((group) => group.hooks[0].command)).toEqual([
      ...(settings.hooks ? ["say done"] : []),
      command,
    ]);
    const matched = ["Bash", "Edit", "mcp__db__Read", "Read"].map((tool) =>
      RegExp(hooks.PreToolUse[0].matcher).test(tool),
    );
    expect(matched).toEqual([true, true, true, false]);
    box.belay(["hook", "uninstall"]);
    expect(box.read(file)).toBe(text);
  });

  test("names a home with odd characters so that a shell finds it", () => {
    const box = sandbox();
    const home = join(box.base, "it's my $home");
    const { command } = box.belay(["hook", "install", "own.json", "--home", home, "--json"]).json();
    box.write({
      event: JSON.stringify({ hook_event_name: "UserPromptSubmit", session_id: ID, cwd: box.root, prompt: "Hi" }),
    });
    box.sh(`${command} < event`);
    expect(box.belay(["sessions", "--home", home, "--json"]).json()).toMatchObject([{ id: ID }]);
    expect(box.belay(["hook", "uninstall", "own.json", "--json"]).json().changed).toBe(true);
  });

  test.each(["{ // mine\n}", '{"a":', "[]", '{"hooks":{"Stop":{}}}'])("leaves %j as it is", (text) => {
    const box = sandbox({ [file]: text });
    expect(box.belay(["hook", "install", "--json"]).json().error.code).toBe("INVALID_SETTINGS");
    expect(box.read(file)).toBe(text);
  });
});
