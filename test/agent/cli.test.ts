import fs from "node:fs";
import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.js";
import { call, fail, say, withModel } from "./support.js";

test.each([
  [["rewnd"], /unknown command 'rewnd'.*Did you mean rewind/],
  [["rewnd", "--yes"], /unknown command 'rewnd'.*Did you mean rewind/],
  [["--modl", "x"], /unknown option '--modl'.*Did you mean --model/],
  [["sessions", "extra"], /too many arguments/],
  [[], /needs a terminal.*-p TEXT/],
  [["-p", " "], /is empty/],
  [["--output-format", "json"], /needs a prompt/],
  [["-c", "-r", "abc", "-p", "x"], /cannot be used with/],
  [["--permission-mode", "yolo", "-p", "x"], /Allowed choices/],
])("belay %j is a usage error", (args, message) => {
  const { status, stderr } = sandbox().belay(args);
  expect(stderr).toMatch(message);
  expect([status, stderr.split("\n").length]).toEqual([2, 2]);
});

test("with no model, -p says how to add one and starts no session", () => {
  const box = sandbox();
  expect(box.belay(["-p", "Hi"])).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/ANTHROPIC_API_KEY.*--provider openai/),
  });
  expect(box.belay(["sessions", "--json"]).json()).toEqual([]);
});

test("what would ask is denied, the model is told, and --json prints one document", async () => {
  const box = await withModel({ a: "a" }, call("Bash", { command: "rm a" }), say("I may not"));
  const result = (await box.run(["-p", "Remove a", "--json"])).json();
  expect(result).toMatchObject({
    type: "result",
    is_error: false,
    result: "I may not",
    num_turns: 2,
    permission_denials: [{ tool_name: "Bash" }],
  });
  expect(box.model.results()).toMatchObject([{ is_error: true, content: expect.stringContaining("nobody is here") }]);
  expect(box.exists("a")).toBe(true);
  const [{ id, file }] = box.belay(["sessions", "--json"]).json();
  expect(id).toBe(result.session_id);
  expect(fs.readFileSync(file, "utf8")).toContain('"type":"summary"');
});

test("a failure is one document too", async () => {
  const box = await withModel({}, fail(401, "no"));
  const ended = await box.run(["-p", "Hi", "--json"]);
  expect([ended.status, ended.json()]).toMatchObject([
    1,
    { is_error: true, error: { code: "MODEL_ERROR" }, session_id: expect.any(String) },
  ]);
});

test("stream-json prints each message, and a prompt can come from stdin", async () => {
  const box = await withModel({ a: "a" }, call("Read", { file_path: "a" }), say("Read it"));
  const { stdout } = await box.run(["-p", "-", "--output-format", "stream-json"], { input: "Piped" });
  const lines = stdout
    .trimEnd()
    .split("\n")
    .map((line) => JSON.parse(line));
  expect(lines.map(({ type }) => type)).toEqual(["system", "user", "assistant", "user", "assistant", "result"]);
  expect(lines[1].message.content).toBe("Piped");
});

test("-r goes on in the session's own project, wherever it is run", async () => {
  const box = await withModel({ a: "in the shop" }, say("One"), call("Read", { file_path: "a" }), say("Two \x1b[2J"));
  const { session_id } = (await box.run(["-p", "First", "--json"])).json();
  expect((await box.run(["-r", session_id.slice(0, 8), "-p", "Second"], { cwd: box.userHome })).stdout).toBe(
    "Two ␛[2J\n",
  );
  expect(box.model.results()[0].content).toBe("1\tin the shop\n");
});

test("--max-turns stops a model that goes on and on", async () => {
  const box = await withModel({}, ...Array(5).fill(call("Glob", { pattern: "*" })));
  expect(await box.run(["-p", "Go", "--max-turns", "2"])).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("--max-turns"),
  });
  expect(box.model.requests).toHaveLength(2);
});

test("the example agent obeys the rules, and its work can be rewound", async () => {
  const box = await withModel(
    { old: "old", keep: "keep" },
    call("Bash", { command: "rm old" }),
    call("Bash", { command: "rm keep" }),
    say("Done"),
  );
  box.settings({ permissions: { allow: ["Bash(rm old)"] } });
  const program = fileURLToPath(new URL("../../examples/agent.mjs", import.meta.url));
  expect(await box.run(["Clean up"], { program })).toMatchObject({ status: 0, stdout: "Done\ndeleted old\n" });
  box.belay(["rewind", "--yes"]);
  expect(box.read("old")).toBe("old");
});

test("the agent imports nothing of the library but its public entry", () => {
  const folder = new URL("../../src/agent/", import.meta.url);
  const files = fs.readdirSync(folder, { recursive: true }).filter((name) => name.endsWith(".ts"));
  const imported = files.flatMap((name) => {
    const file = new URL(name, folder);
    return [...fs.readFileSync(file, "utf8").matchAll(/"(\.\.?\/[^"]+\.js)"/g)].map(
      ([, path]) => new URL(path, file).href,
    );
  });
  expect([...new Set(imported.filter((url) => !url.startsWith(folder.href)))]).toEqual([
    new URL("../index.js", folder).href,
  ]);
});
