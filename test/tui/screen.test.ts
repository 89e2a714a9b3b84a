import { createHash } from "node:crypto";
import fs from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { call, fail, say, withModel } from "../agent/support.js";
import { sandbox, writeFiles } from "../support/sandbox.js";
import { DOWN, ENTER, ESC, onScreen, UP } from "./terminal.js";

const edit = call("Edit", { file_path: "cart.js", old_string: "basket", new_string: "cart" });
const slow = (text) => say(text, { stream: { chunkSize: 5, latency: 20 } });
const CHANGED = "Esc Esc to undo";

test.each([80, 140])("at %i columns: prompt, edit, shell deletion, Esc Esc, files back", async (columns) => {
  const files = { "cart.js": "// shop\nconst basket = [];\n", "notes.txt": "mine\n" };
  const box = await withModel(
    files,
    edit,
    call("Bash", { command: "rm notes.txt" }),
    say("It is **done**:\n\n- one\n- two"),
  );
  const screen = await onScreen(box, { columns });
  await screen.enter("Rename it", "Allow this Edit call?");
  expect(screen.text()).toMatch(
    /● Edit cart\.js\n +1 {3}\/\/ shop\n +2 - const basket = \[\];\n +2 \+ const cart = \[\];/,
  );
  await screen.choose("Yes, once");
  await screen.shows("Allow this Bash call?");
  await screen.choose("Yes, once");
  await screen.shows(/● It is done:\n\n {2}- one\n {2}- two\n\n {2}2 paths changed/);
  expect(box.exists("notes.txt")).toBe(false);

  screen.press(ESC);
  await screen.shows("Esc again");
  screen.press(ESC);
  await screen.shows(
    /before "Rename it": 2 paths and the conversation\n +revert +cart\.js +\+1 -1\n +restore +notes\.txt +\+1 -0/,
  );
  await screen.choose("Rewind");
  await screen.shows(/Rewound.*─\n Rename it\n─/s);
  expect(screen.text()).not.toContain("It is done");
  expect([box.read("cart.js"), box.read("notes.txt")]).toEqual(Object.values(files));
});

test("with no model it says how to add one, keeps the prompt, and !, /diff, /rewind and /redo work", async () => {
  const box = sandbox({ a: "one\n" });
  const screen = await onScreen(box);
  await screen.enter("Hello", /No model is configured.*No model is configured.*─\n Hello\n─/s);
  expect(await screen.project.listSessions()).toEqual([]);
  screen.press("\x03");
  await screen.enter("!echo two > a; echo written", /└ written.*1 path changed/s);
  await screen.enter("/diff", /modified a +\+1 -1\n +1 - one\n +1 \+ two/);
  await screen.enter("!touch b", /touch b.*1 path changed/s);
  await screen.enter("/rewind", /just now +!touch b\n +just now +!echo two/);
  screen.press(DOWN + ENTER);
  await screen.choose("Files only…");
  await screen.shows(/: 2 paths\n/);
  await screen.choose("Rewind");
  await screen.shows("Rewound");
  expect([box.read("a"), box.exists("b"), screen.text()]).toEqual([
    "one\n",
    false,
    expect.stringContaining("> !touch b"),
  ]);
  screen.press(`/redo${ENTER}`);
  await screen.choose("Redo");
  await screen.shows("Redone");
  expect(box.read("a")).toBe("two\n");
});

test("the defaults of a rewind change nothing, and neither does a preview that is out of date", async () => {
  const box = sandbox({ a: "one\n" });
  const screen = await onScreen(box);
  await screen.enter("!echo two > a", CHANGED);
  await screen.enter("/rewind", "which prompt");
  await screen.enter("", "❯ 1. Cancel");
  screen.press(ENTER);
  await screen.idle();
  expect(box.read("a")).toBe("two\n");
  screen.press(ESC + ESC);
  await screen.shows("2. Rewind");
  box.write({ a: "mine\n" });
  await screen.choose("Rewind");
  await screen.shows(/nothing was changed/i);
  expect(box.read("a")).toBe("mine\n");
});

test.each([
  ["Overwrite 1 conflicting path too…", "Rewind, overwriting 1 conflicting path", "b"],
  ["Leave 1 conflicting path alone…", "Rewind", "half"],
])("after a step was cut off: %s", async (choice, confirmation, outcome) => {
  const box = sandbox({ a: "a", b: "b" });
  const session = await (await box.open()).project.startSession();
  await session.prompt("Work");
  await session.step(() => box.write({ a: "changed" }));
  await session.beginStep();
  box.write({ b: "half" });
  await session.close();
  const screen = await onScreen(box, { resume: true });
  await screen.shows("The last turn was cut off");
  screen.press(ESC + ESC);
  await screen.shows("conflict b (interrupted");
  await screen.choose(choice);
  await screen.choose(confirmation);
  await screen.shows("Rewound");
  expect([box.read("a"), box.read("b")]).toEqual(["a", outcome]);
});

test("a permission is saved with always, or refused with a reason", async () => {
  const [touch, remove] = ["touch x", "rm x"].map((command) => call("Bash", { command }));
  const box = await withModel({}, touch, touch, remove, say("Understood"));
  const screen = await onScreen(box);
  screen.press(`Go${ENTER}`);
  await screen.choose("Yes, always in this project");
  await screen.shows(/● Bash rm x.*Allow this/s);
  await screen.choose("No, and say what to do instead");
  await screen.shows("What should it do instead?");
  await screen.enter("Keep it", "Understood");
  expect([box.exists("x"), box.model.results()[2].content]).toEqual([true, "The user declined, and said: Keep it"]);
});

test("keys that were meant for the editor do not answer a dialog", async () => {
  const box = await withModel({}, { ...call("Bash", { command: "touch x" }), stream: { latency: 50 } });
  const screen = await onScreen(box);
  screen.press(`Go${ENTER}`);
  while (!screen.text().includes("Allow this")) {
    screen.press("1");
    await sleep(20);
  }
  screen.press(`1${ENTER}`);
  await sleep(800);
  await screen.choose("No, and stop");
  await screen.shows("Interrupted");
  expect(box.exists("x")).toBe(false);
});

test("Esc interrupts a reply, keeps what came, and gives back what was queued", async () => {
  const box = await withModel({}, slow(`Beginning ${"word ".repeat(2000)}`));
  const screen = await onScreen(box);
  await screen.enter("Talk", "Beginning");
  await screen.enter("Next", "queued: Next");
  screen.press(ESC);
  await screen.shows(/Interrupted\..*─\n Next\n─/s);
  expect(box.belay(["show"]).stdout).toContain("Beginning");
});

test("what is typed during a turn is sent after it", async () => {
  const box = await withModel({}, slow("word ".repeat(20)), say("Second answer"));
  const screen = await onScreen(box);
  screen.press(`One${ENTER}Two\nlines${ENTER}`);
  await screen.shows(/> One.*> Two\n {2}lines.*Second answer/s);
});

test("control characters stay text, and no line is too wide for any terminal", async () => {
  const hostile = "\x1b]0;owned\x07\x1b[2J\x9b2J 日本語 \t end";
  const box = await withModel(
    { hostile },
    call("Bash", { command: `cat hostile # ${hostile}` }, { reasoning: hostile }),
    call("Write", { file_path: `f${hostile}`, content: hostile }),
    call("TodoWrite", { todos: [{ content: hostile.repeat(9), status: "in_progress" }] }),
    say(`${hostile}\n\n| a | b |\n|-|-|\n| ${"x".repeat(200)} | [y](${hostile}) |`),
  );
  const screen = await onScreen(box, { mode: "bypassPermissions" });
  await screen.enter("Go", CHANGED);
  await screen.enter("/diff", /added +f␛/);
  expect(screen.text()).toMatch(/> Go.*└ ␛\]0;owned␇␛\[2J\\u009b2J 日本語.*▸ ␛/s);
  screen.resize(12);
  screen.press(ESC + ESC);
  await screen.shows("Cancel");
  expect(screen.titles).toEqual([]);
});

test("a wrong key gets one line, and /retry sends the saved prompt", async () => {
  const box = await withModel({}, fail(401, "invalid x-api-key"), say("Here now"));
  const screen = await onScreen(box, { columns: 140 });
  await screen.enter("Hello", /answered 401 \(invalid x-api-key\); check the key in ANTHROPIC_API_KEY\n/);
  await screen.enter("/retry", "Here now");
  expect(box.model.requests[1].body.messages).toHaveLength(1);
});

test("/model, /cost, /compact, /clear and /resume; leaving writes the summary", async () => {
  const box = await withModel(
    {},
    say("First answer", { usage: { input_tokens: 1000, output_tokens: 50 } }),
    say("Second answer"),
    say("Summary"),
  );
  box.settings({ prices: { tiny: { input: 1000, output: 0 } } });
  const screen = await onScreen(box);
  await screen.enter("/model tiny", "The model is tiny");
  await screen.enter("First question", "First answer");
  await screen.enter("/cost", /tiny +\$1\.00 for 1 response\n +tokens: 1000 in, 50 out/);
  await screen.enter(`/clear${ENTER}Second question`, "Second answer");
  expect(screen.text()).not.toContain("First");
  await screen.enter("/compact keep names", "was compacted");
  expect(JSON.stringify(box.model.requests[2].body)).toContain("keep names");
  await screen.enter("/resume", "Resume which session?");
  await screen.enter("first", /> First question\n\n● First answer.*Resumed/s);
  screen.press("\x04");
  await screen.left;
  const sessions = await screen.project.listSessions();
  expect(sessions.map(({ file }) => fs.readFileSync(file, "utf8").includes('"type":"summary"'))).toEqual([true, true]);
});

test("/plan shows the plan for approval, and then the todo list", async () => {
  const todos = [
    { content: "Rename", status: "completed" },
    { content: "Test", status: "pending" },
  ];
  const box = await withModel(
    { "cart.js": "basket" },
    call("ExitPlanMode", { plan: "1. **Rename** it" }),
    edit,
    call("TodoWrite", { todos }),
    say("Ok"),
  );
  const screen = await onScreen(box);
  await screen.enter("/plan the cart", /1\. Rename it.*Go ahead with this plan\?/s);
  await screen.choose("Yes, and accept edits until I leave");
  await screen.shows(/1 path changed.*✓ Rename\n +○ Test.*accept edits/s);
});

test("skills run as /name, a mistyped command is not sent, and earlier prompts come back", async () => {
  const box = await withModel({}, say("Greeted"));
  await (await box.open()).home.state.addPrompt({ text: "From yesterday", project: box.root });
  writeFiles(box.dir, { "skills/greet/SKILL.md": "---\ndescription: Says hello\n---\nGreet $ARGUMENTS" });
  const screen = await onScreen(box);
  await screen.enter("/help", /\/rewind.*\/greet +Says hello.*Esc Esc/s);
  screen.press(UP + UP);
  await screen.shows("From yesterday");
  await screen.enter("\x03/rewnd x", "no command or skill /rewnd");
  await screen.enter("\x03/greet the world", "Greeted");
  expect(JSON.stringify(box.model.requests.map(({ body }) => body.messages))).toMatch(/^(?!.*rewnd).*Greet the world/);
});

test("a long checkpoint shows how far it has come", async () => {
  const screen = await onScreen(sandbox());
  await screen.enter("!echo started; sleep 60", /^ +started/m);
  screen.app.showProgress({ phase: "saving", files: 5000, total: 20_000 });
  await screen.shows("Saving a checkpoint: 25% of 20,000 files");
});

test("a resumed session shows its commands, its tools and what was cut off", async () => {
  const box = await withModel({ a: "a" }, call("Read", { file_path: "a" }), say("Read it"));
  const { agent } = await box.agent();
  await agent.shell("echo hello");
  await agent.send("Look");
  const content = [{ type: "tool_use", id: "1", name: "Bash", input: { command: "make" } }];
  await agent.session.append({ type: "assistant", message: { role: "assistant", content } });
  await agent.close();
  const screen = await onScreen(box, { resume: true });
  expect(screen.text()).toMatch(
    /> !echo hello\n +└ hello\n\n> Look\n\n● Read a\n +└ 1 line\n\n● Read it\n\n● Bash make\n +└ Cut off/,
  );
});

test("the diff of one huge line is cut short", async () => {
  const screen = await onScreen(sandbox());
  await screen.enter("!printf '%01000000d' 0 > bundle.js", CHANGED);
  await screen.enter("/diff", /998,000\s+more\s+characters/);
});

test("with a backup missing, the file stays and only the conversation is offered", async () => {
  const box = await withModel({ "cart.js": "basket" }, edit, say("Done"));
  const screen = await onScreen(box, { mode: "acceptEdits" });
  await screen.enter("Rename", CHANGED);
  const name = createHash("sha256").update("basket").digest("hex").slice(2);
  box.sh(`find "$BELAY_HOME/file-history" -name '*${name}' -delete`);
  screen.press(ESC + ESC);
  await screen.shows(/backup.*no files and the conversation/is);
  expect(box.read("cart.js")).toBe("cart");
});
