import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { replaceText } from "../../src/agent/tools/replace.js";
import { snapshot } from "../support/files.js";
import { writeFiles } from "../support/sandbox.js";
import { expectSendable } from "../support/sessions.js";
import { call, say, withModel } from "./support.js";

/** Runs the calls in one turn, and returns what the model was told. */
async function using(box, calls, options = {}) {
  box.model.script(...calls, say("Done"));
  const opened = await box.agent(options);
  await opened.agent.send("Go");
  const results = box.model.results();
  return { ...opened, results, told: results.map(({ content }) => content) };
}

const edit = (old_string, new_string, more) => call("Edit", { file_path: "f", old_string, new_string, ...more });
const utf16 = (text) => Buffer.from(`\ufeff${text}`, "utf16le");
const latin1 = (text) => Buffer.from(text, "latin1");

describe("Edit and Write", () => {
  test.each([
    ["CRLF with no final newline", "a\r\nb\r\nc", edit("b", "b1\nb2"), "a\r\nb1\r\nb2\r\nc"],
    ["CRLF, matched across lines", "a\r\nb\r\nc\r\n", edit("a\nb", "x\ny"), "x\r\ny\r\nc\r\n"],
    ["mixed endings", "a\nb\r\nc\r\nd\ne\n", edit("b\nc", "x\ny"), "a\nx\r\ny\r\nd\ne\n"],
    ["Latin-1", latin1("caf\xe9\nold\n"), edit("old", "né"), latin1("caf\xe9\nn\xe9\n")],
    ["a byte order mark", "\ufeffold\n", edit("old", "new"), "\ufeffnew\n"],
    ["UTF-16", utf16("old\r\n"), edit("old", "新\nline"), utf16("新\r\nline\r\n")],
    ["dollar signs", "a a", edit("a", "$&$1", { replace_all: true }), "$&$1 $&$1"],
    ["CRLF, written whole", "a\r\nb\r\n", call("Write", { file_path: "f", content: "c\nd\n" }), "c\r\nd\r\n"],
  ])("keep %s, and a rewind restores the bytes", async (_name, before, change, after) => {
    const box = await withModel({ f: before });
    const { agent } = await using(box, [change]);
    expect(fs.readFileSync(box.path("f"))).toEqual(Buffer.from(after));
    await agent.session.rewind();
    expect(fs.readFileSync(box.path("f"))).toEqual(Buffer.from(before));
  });

  test.each([
    ["text that is missing", "abc", edit("x", "y"), "is not in the file"],
    ["text that is there twice", "a a", edit("a", "b"), "2 times"],
    ["an empty old_string", "abc", edit("", "y"), "is empty"],
    ["what Latin-1 cannot hold", latin1("\xe9 old"), edit("old", "新"), "cannot hold"],
    ["a binary file", "a\0b", edit("a", "b"), "binary"],
  ])("refuse %s", async (_name, before, change, reason) => {
    const box = await withModel({ f: before });
    const { results } = await using(box, [change]);
    expect(results).toMatchObject([{ is_error: true, content: expect.stringContaining(reason) }]);
    expect(fs.readFileSync(box.path("f"))).toEqual(Buffer.from(before));
  });

  test("keep the mode, a symbolic link and a hard link", async () => {
    const box = await withModel({ real: "old" });
    box.sh("chmod 751 real; ln real twin; ln -s real f");
    const { agent } = await using(box, [edit("old", "new")]);
    expect(snapshot(box.root)).toEqual({ "/f": "link real", "/real": "file 751 new", "/twin": "file 751 new" });
    await agent.session.rewind();
    expect(snapshot(box.root)).toMatchObject({ "/f": "link real", "/real": "file 751 old" });
  });

  test("Write does not go over what changed since the model read it", async () => {
    const box = await withModel({ f: "one" });
    const { agent } = await using(box, [call("Read", { file_path: "f" })]);
    box.write({ f: "the user's" });
    box.model.script(call("Write", { file_path: "f", content: "two" }), say("Oh"));
    await agent.send("Write");
    expect([box.read("f"), box.model.results()[1].content]).toEqual([
      "the user's",
      expect.stringContaining("has changed"),
    ]);
  });

  test("a replacement changes nothing around it", () => {
    const text = fc.array(fc.constantFrom("a", "é", "\n", "\r\n", "\r")).map((parts) => parts.join(""));
    fc.assert(
      fc.property(
        text,
        text,
        (start, end) => replaceText(`${start}OLD${end}`, "OLD", "NEW", false) === `${start}NEW${end}`,
      ),
    );
  });
});

test("Read gives parts of a long file, images, and the reason for what it cannot read", async () => {
  const box = await withModel({ long: "line\r\n".repeat(2500), "dot.png": latin1("\x89PNG\r\n\x1a\n") });
  box.sh("mkfifo pipe");
  const reads = [
    { file_path: "long" },
    { file_path: "long", offset: 2499 },
    { file_path: "dot.png" },
    { file_path: "pipe" },
    { file_path: "none" },
    {},
  ];
  const { told } = await using(
    box,
    reads.map((input) => call("Read", input)),
  );
  expect(told).toMatchObject([
    expect.stringMatching(/^1\tline\n.*\n2000\tline\n\[The file has 2,500 lines; go on with offset 2001\]$/s),
    "2499\tline\n2500\tline\n",
    [{ type: "text" }, { type: "image", source: { media_type: "image/png" } }],
    expect.stringContaining("not a regular file"),
    expect.stringContaining("does not exist"),
    "Read was not run: file_path must be of type string",
  ]);
});

test("Grep and Glob find files, but none that Read may not see", async () => {
  const box = await withModel({
    ".env": "needle",
    "keys/a.ts": "needle",
    "src/a.ts": "x\nNeedle\n",
    "src/b.md": "needle",
    "out/c.ts": "needle",
    ".gitignore": "out\n",
  });
  box.settings({ permissions: { deny: ["Read(.env)", "Read(keys/**)"] } });
  const { told } = await using(box, [
    call("Grep", { pattern: "needle", "-i": true }),
    call("Grep", { pattern: "Needle", output_mode: "content", "-B": 1 }),
    call("Grep", { pattern: "needle", glob: ".env", output_mode: "count" }),
    call("Grep", { pattern: "needle", "-i": true, head_limit: 1 }),
    call("Grep", { pattern: "(" }),
    call("Glob", { pattern: "**/*.ts" }),
    call("Glob", { pattern: "src/*.{md,txt}" }),
    call("Read", { file_path: "src/../.env" }),
  ]);
  expect(told).toEqual([
    "src/a.ts\nsrc/b.md",
    "src/a.ts-1-x\nsrc/a.ts:2:Needle",
    "No matches",
    "src/a.ts\n[There are more; go on with offset 1]",
    expect.stringContaining("regex parse error"),
    "src/a.ts",
    "src/b.md",
    expect.stringContaining("Permission denied"),
  ]);
});

describe("Bash", () => {
  test("keeps its state, and the other tools follow its folder", async () => {
    const box = await withModel({ "sub/f": "inner" });
    const { told } = await using(box, [
      call("Bash", { command: "cd sub; export A=1" }),
      call("Bash", { command: "echo $A; exit 3" }),
      call("Read", { file_path: "f" }),
    ]);
    expect(told).toEqual(["(no output)", "1\nExit code 3", "1\tinner\n"]);
  });

  test("ends its process group at the timeout", async () => {
    const box = await withModel({});
    const { told } = await using(box, [call("Bash", { command: "sleep 60 & echo $! > pid; wait", timeout: 1500 })]);
    expect(told).toEqual(["Timed out after 1.5 s, and was ended"]);
    await vi.waitFor(() => expect(box.sh("ps -o stat= -p $(cat pid) || true")).toMatch(/^Z?\s*$/));
  });

  test("puts large output in a side file, which the model may read", async () => {
    const box = await withModel({});
    box.settings({ permissions: { allow: ["Bash(seq *)"] } });
    const { agent, told } = await using(box, [call("Bash", { command: "seq 100000" })], { mode: "default" });
    const [, file_path] = /output is in (.*)\]/.exec(told[0]);
    expect(told[0].length).toBeLessThan(13_000);
    box.model.script(call("Read", { file_path, offset: 50_000, limit: 1 }), say("Found"));
    await agent.send("More");
    expect(box.model.results()[1].content).toMatch(/^50000\t50000\n/);
  });

  test("an interruption ends the command, and the calls after it do not run", async () => {
    const commands = ["touch started; sleep 60", "touch never"];
    const box = await withModel({}, { toolCalls: commands.flatMap((command) => call("Bash", { command }).toolCalls) });
    const { agent } = await box.agent();
    const interrupter = new AbortController();
    const sent = agent.send("Go", { signal: interrupter.signal });
    await vi.waitUntil(() => box.exists("started"), 30_000);
    interrupter.abort();
    expect((await sent).stopReason).toBe("interrupted");
    expect(box.exists("never")).toBe(false);
    expect(JSON.stringify(await agent.session.messages())).toMatch(/Interrupted by the user.*Not run/);
  });
});

test("a subagent has its own transcript, and its changes and the shell's rewind with the turn", async () => {
  const box = await withModel({ a: "one\n", b: "b", c: "c" });
  const before = snapshot(box.root);
  const { agent, home, told } = await using(box, [
    call("Task", { description: "Shuffle", prompt: "Shuffle the files" }),
    call("Bash", { command: "sed -i s/one/two/ a; mv b d; rm c; cat > e <<END\ne\nEND" }),
    call("Write", { file_path: "new/deep/f", content: "f" }),
    say("Shuffled"),
  ]);
  const [id] = await home.listSubagents(agent.session.id);
  expect(told).toEqual([`Shuffled\n\nagentId: ${id}`]);
  expect(box.model.requests[1].body.tools.map(({ name }) => name)).not.toContain("Task");
  expect((await home.readSession(agent.session.id, { agent: id })).records).toHaveLength(6);
  expect(Object.keys(snapshot(box.root)).sort()).toEqual(["/a", "/d", "/e", "/new", "/new/deep", "/new/deep/f"]);
  await agent.session.rewind();
  expect(snapshot(box.root)).toEqual(before);
});

test("todos are saved, and go back with a rewind", async () => {
  const box = await withModel({});
  const { agent } = await using(box, [
    call("TodoWrite", { todos: [{ content: "Test", status: "in_progress", activeForm: "Testing" }] }),
  ]);
  expect(await agent.todos()).toMatchObject([{ content: "Test", activeForm: "Testing" }]);
  await agent.session.rewind();
  expect(await agent.todos()).toEqual([]);
});

test("plan mode changes nothing until the plan, which is saved, is approved", async () => {
  const box = await withModel({});
  const asked = [];
  const approve = async ({ call }) => asked.push(call.name) && { answer: "once" };
  const write = (file_path) => call("Write", { file_path, content: "x" });
  const { agent, home } = await using(
    box,
    [write("early"), call("ExitPlanMode", { plan: "# The plan" }), write("late")],
    { mode: "plan", approve },
  );
  expect([box.exists("early"), box.exists("late"), asked]).toEqual([false, true, ["ExitPlanMode", "Write"]]);
  expect(box.model.requests.map(({ body }) => body.system[0].text.includes("Plan mode is on"))).toEqual([
    true,
    true,
    false,
    false,
  ]);
  expect((await home.state.plan(agent.session.id)).text).toBe("# The plan");
});

test("always is saved, a reason reaches the model, and a bare no ends the turn", async () => {
  const answers = [{ answer: "always" }, { answer: "no", reason: "Use trash" }, { answer: "no" }];
  const box = await withModel(
    { a: "a" },
    ...["touch x", "touch x", "rm a", "rm -f a"].map((command) => call("Bash", { command })),
  );
  const { agent, project } = await box.agent({ mode: "default", approve: async () => answers.shift() });
  expect((await agent.send("Go")).stopReason).toBe("interrupted");
  expect(box.model.results()[2].content).toBe("The user declined, and said: Use trash");
  expect((await project.permissions()).check("Bash", { command: "touch x" }).decision).toBe("allow");
  expect(box.exists("a")).toBe(true);
  expectSendable(await agent.session.messages());
});

test("a skill runs as /name or as a tool, and its rules last for that turn", async () => {
  const touch = (name) => call("Bash", { command: `touch ${name}` });
  const box = await withModel(
    {},
    touch("a"),
    say("1"),
    touch("b"),
    call("Skill", { skill: "mark", args: "c" }),
    touch("c"),
    say("2"),
  );
  await box.open();
  writeFiles(box.dir, {
    "skills/mark/SKILL.md": "---\ndescription: Marks things\nallowed-tools: Bash(touch *)\n---\nMark $ARGUMENTS now",
  });
  const { agent } = await box.agent({ mode: "default" });
  await agent.send("/mark a");
  await agent.send("And more");
  expect(JSON.stringify(box.model.requests[0].body)).toMatch(/Mark a now.*mark: Marks things/);
  expect(box.model.results()[2].content).toContain("Mark c now");
  expect(["a", "b", "c"].map(box.exists)).toEqual([true, false, true]);
});

test("AGENTS.md and CLAUDE.md are read, but not through a link that leaves the project", async () => {
  const box = await withModel({ "AGENTS.md": utf16("Use tabs"), "CLAUDE.md": "Test first" });
  writeFiles(box.userHome, { diary: "Dear diary" });
  fs.symlinkSync(join(box.userHome, "diary"), box.path("CLAUDE.local.md"));
  await using(box, []);
  const [{ text }] = box.model.requests[0].body.system;
  expect(text).toMatch(/Use tabs.*Test first/s);
  expect(text).not.toContain("Dear diary");
});

test("a tool that a rule denies whole is not offered, and does not run", async () => {
  const box = await withModel({});
  box.settings({ permissions: { deny: ["Bash"] } });
  const { told } = await using(box, [call("Bash", { command: "touch x" }), call("Fly", {})]);
  expect(box.model.requests[0].body.tools.map(({ name }) => name)).not.toContain("Bash");
  expect(told).toEqual([expect.stringContaining("Permission denied"), "There is no tool named Fly"]);
});
