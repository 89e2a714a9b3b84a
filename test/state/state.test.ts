import { execFile } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { describe, expect, it } from "vitest";
import { moveProjectPrompts } from "../../src/state/history.js";
import { readHomeIndex } from "../../src/state/home-index.js";
import { copySessionFiles, removeProjectPrompts, removeSession } from "../../src/state/session-files.js";
import { LIBRARY, sandbox, writeFiles } from "../support/sandbox.js";

async function setUp() {
  const box = sandbox();
  const notes = [];
  const { home, project } = await box.open({ notify: (note) => notes.push(note) });
  const texts = async (query) => (await home.state.history(query)).map(({ text }) => text);
  const traces = (word) => box.sh(`cd "$BELAY_HOME"; grep -rl ${word} . || true; find . -name '*${word}*'`);
  return { box, home, project, state: home.state, notes, texts, traces, file: join(box.dir, "history.jsonl") };
}

describe("history", () => {
  it("lists this project's prompts, newest first", async () => {
    const { box, state } = await setUp();
    for (const text of ["Rename the cart", "é".repeat(100_000), "two\nlines"])
      await state.addPrompt({ text, project: box.root });
    await state.addPrompt({ text: "other cart", project: "/other" });
    const listed = (...args) =>
      box
        .belay(["history", ...args, "--json"])
        .json()
        .map(({ text }) => text);
    expect(listed()).toEqual(["two\nlines", "é".repeat(100_000), "Rename the cart"]);
    expect(listed("CART", "--all")).toEqual(["other cart", "Rename the cart"]);
    expect(listed("--limit", "1")).toEqual(["two\nlines"]);
  });

  it("loses nothing under many writers and a rewrite", async () => {
    const { box, home, state, texts } = await setUp();
    const program = `const { openHome } = await import(${JSON.stringify(LIBRARY)});
      const { state } = await openHome({ dir: process.env.BELAY_HOME });
      for (let n = 0; n < 15; n++) await state.addPrompt({ text: process.pid + " " + n, project: "/kept" });`;
    const write = () => promisify(execFile)(process.execPath, ["--input-type=module", "-e", program], { env: box.env });
    let isDone = false;
    const writers = Promise.all(Array.from({ length: 4 }, write)).finally(() => (isDone = true));
    while (!isDone) {
      await state.addPrompt({ text: "doomed", project: "/gone" });
      await removeProjectPrompts(home.scope, "/gone");
      await new Promise((done) => setTimeout(done, 20));
    }
    await writers;
    expect(new Set(await texts({ limit: 0 })).size).toBe(60);
    await state.addPrompt({ text: "last", project: "/kept" });
    expect((await readHomeIndex(home.scope)).recentPrompts.map(({ text }) => text)).toEqual(await texts());
  });

  it("reads around a torn line, reports it, and keeps its bytes", async () => {
    const { home, state, texts, notes, file } = await setUp();
    await state.addPrompt({ text: "one", project: "/a" });
    const { size } = fs.statSync(file);
    fs.appendFileSync(file, '{"project":"/a","disp');
    await state.addPrompt({ text: "two", project: "/b" });
    expect(await texts()).toEqual(["two", "one"]);
    expect(notes).toEqual([`${file}: skipped 1 damaged line, the last at byte ${size}`]);
    await moveProjectPrompts(home.scope, "/b", "/c");
    expect(await texts({ project: "/c" })).toEqual(["two"]);
    expect(fs.readFileSync(file, "utf8")).toContain('"disp\n');
  });

  it("leaves nothing of a removed project, torn lines included", async () => {
    const { home, state, texts, traces, file } = await setUp();
    await state.addPrompt({ text: "doomed text", project: "/doomed" });
    fs.appendFileSync(file, '{"project":"/doomed","display":"half');
    await state.addPrompt({ text: "kept", project: "/kept" });
    await removeProjectPrompts(home.scope, "/doomed");
    expect([await texts(), traces("doomed")]).toEqual([["kept"], ""]);
  });
});

describe("todos and plans", () => {
  it("fills in defaults and refuses a wrong list whole", async () => {
    const { state } = await setUp();
    await state.setTodos("s1", [{ content: "a", activeForm: "Doing a" }]);
    await expect(state.setTodos("s1", [{ content: "b", status: "done" }])).rejects.toThrow(/Todo 1 needs a status/);
    await expect(state.setTodos("../s1", [])).rejects.toThrow(/not a valid session id/);
    expect(await state.todos("s1")).toEqual([
      { content: "a", status: "pending", priority: "medium", activeForm: "Doing a" },
    ]);
    expect(await state.todos("s1", "helper")).toEqual([]);
  });

  it("reads Claude Code's tasks, and writes nothing there", async () => {
    const box = sandbox();
    const task = (subject) => JSON.stringify({ subject, status: "completed" });
    writeFiles(box.dir, { "tasks/s1/10.json": task("ten"), "tasks/s1/2.json": task("two"), "tasks/s1/.lock": "" });
    const { state } = (await box.open({ readOnly: true })).home;
    expect(await state.todos("s1")).toMatchObject([{ content: "two" }, { content: "ten" }]);
    await expect(state.setPlan("a", "")).rejects.toMatchObject({ code: "READ_ONLY" });
  });

  it("lists plans and finds one by the start of its name", async () => {
    const { box, state } = await setUp();
    await state.setPlan("cart", "\n# Rename the cart\nSteps");
    await state.setPlan("cart-two", "More");
    expect(box.belay(["plans"]).stdout).toMatch(/^cart .* Rename the cart$/m);
    expect((await state.plan("cart")).title).toBe("Rename the cart");
    expect(box.belay(["plans", "cart-"]).stdout).toBe("More\n");
    await expect(state.plan("ca")).rejects.toMatchObject({ code: "AMBIGUOUS_ID" });
    await expect(state.plan("../version")).rejects.toMatchObject({ code: "NOT_FOUND" });
  });
});

it("copies a session's state for a fork, and removes all of one session", async () => {
  const { home, project, state, traces } = await setUp();
  await state.setTodos("doomed", [{ content: "a" }]);
  await state.setTodos("doomed", [{ content: "b" }], "helper");
  await state.setPlan("doomed", "plan");
  await state.addPrompt({ text: "text", project: project.path, sessionId: "doomed" });
  const { snapshot } = await (await state.shell(project, "doomed")).run("A=1");
  await state.setTodos("fork-agent-x", [{ content: "another session's" }]);
  copySessionFiles(home.scope, "doomed", "fork");
  await removeSession(home.scope, "doomed");
  expect(traces("doomed")).toBe("");
  expect((await (await state.shell(project, "fork")).run("echo $A", { snapshot })).stdout).toBe("1\n");
  expect([...(await state.todos("fork")), ...(await state.todos("fork", "helper"))]).toHaveLength(2);
  expect((await state.plan("fork")).text).toBe("plan");
  await removeSession(home.scope, "fork");
  expect(traces("fork")).toBe("./todos/fork-agent-x-agent-fork-agent-x.json\n");
});
