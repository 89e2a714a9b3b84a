import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.js";
import { assistant, chained, filesUnder, foreignHome, HARMS, jsonl, user } from "./support.js";

const titles = async (home) => (await home.listSessions({ limit: 0 })).map(({ title }) => title);

test("an index that fell behind hides no session", async () => {
  const box = sandbox();
  const { home, project } = await box.open();
  const saved = join(box.base, "saved");

  for (let n = 1; n <= 50; n++) {
    const session = await project.startSession();
    await session.prompt(`task ${n}`);
    await session.close();
    if (n % 10 === 0) await Promise.all([home.listSessions({ limit: 0 }), home.search("task"), home.usage()]);
    if (n === 10) fs.cpSync(join(box.dir, "cache"), saved, { recursive: true });
  }
  const [{ id, file }] = await home.listSessions({ limit: 1 });
  fs.rmSync(join(box.dir, "cache"), { recursive: true });
  fs.cpSync(saved, join(box.dir, "cache"), { recursive: true });
  fs.copyFileSync(file, file.replace(id, "by-hand"));
  expect(box.belay(["sessions", "--limit", "0", "--json"]).json()).toHaveLength(51);
  expect(await home.search("task", { limit: 0 })).toHaveLength(51);
});

test.each([true, false])("the title follows what is appended (cache on disk: %s)", async (hasCache) => {
  const { home, put } = await foreignHome({ hasCache });
  const file = put("s", chained("s", [user("<command-name>/model</command-name>")]));
  const filler = user("x".repeat(300_000));
  for (const [records, title] of [
    [[], "/model"],
    [[user([{ type: "image" }]), user("First\n  prompt")], "First prompt"],
    [[{ type: "summary", summary: "Of another session", leafUuid: "later" }], "First prompt"],
    [[user("quoted", { uuid: "later", note: { type: "custom-title", customTitle: "Nested" } })], "Of another session"],
    [[{ type: "last-prompt", lastPrompt: "Last prompt", leafUuid: "later" }], "Last prompt"],
    [[filler, { aiTitle: "Made up", type: "ai-title" }, filler], "Made up"],
    [
      [
        { type: "custom-title", customTitle: "Mine" },
        { type: "ai-title", aiTitle: "Later" },
      ],
      "Mine",
    ],
  ]) {
    fs.appendFileSync(file, jsonl(records));
    expect(await titles(home)).toEqual([title]);
  }
});

test("a title that is written in two parts is read once it is whole", async () => {
  const { home, put } = await foreignHome();
  const file = put("s", `${jsonl(chained("s", [user("Hi")]))}{ "type": "custom-title", "customTitle" : "Na`);
  expect(await titles(home)).toEqual(["Hi"]);
  fs.appendFileSync(file, 'med" }\r\n');
  expect(await titles(home)).toEqual(["Named"]);
});

test("a file that is rewritten with its size and time kept is read again", async () => {
  const { home, put } = await foreignHome();
  for (const word of ["one", "two"]) {
    fs.utimesSync(put("s", chained("s", [user(word)])), 2e9, 2e9);
    expect(await titles(home)).toEqual([word]);
    await new Promise((done) => setTimeout(done, 20));
  }
});

test("projects that share a folder each list, find and count only their own", async () => {
  const { home, put, base } = await foreignHome();
  const paths = ["a/b-c", "a/b/c"].map((path) => join(base, path));
  for (const [at, cwd] of paths.entries()) {
    fs.mkdirSync(cwd, { recursive: true });
    const answer = assistant("ok", {}, { id: `m${at}`, usage: { input_tokens: at + 1 } });
    put(`${cwd.replace(/[^a-z0-9]/gi, "-")}/s${at}.jsonl`, chained(`s${at}`, [user("hello"), answer], { cwd }));
  }
  for (const [at, project] of paths.entries()) {
    expect(await (await home.project(project)).listSessions()).toMatchObject([{ id: `s${at}`, cwd: project }]);
    expect(await home.search("hello", { project })).toMatchObject([{ sessionId: `s${at}`, project }]);
    expect((await home.usage({ project, by: "project" })).rows).toMatchObject([{ key: project, input: at + 1 }]);
  }
});

test.each(Object.keys(HARMS))("a cache file that was %s changes no answer", async (harm) => {
  const { home, put, dir } = await foreignHome();
  put("s", chained("s", [user("a banana salad"), assistant("aha", {}, { id: "m", usage: { input_tokens: 64 } })]));
  const answers = async () => [await home.listSessions(), await home.search("anan"), await home.usage()];
  const right = await answers();
  expect(right).toMatchObject([[{ title: "a banana salad" }], [{ uuid: "s-0" }], { totals: { input: 64 } }]);
  for (const file of filesUnder(join(dir, "cache")).filter((path) => !path.endsWith(".tmp"))) {
    await new Promise((done) => setTimeout(done, 10));
    HARMS[harm](file);
    expect(await answers(), file).toEqual(right);
  }
});

test("everything still works where no cache can be written", async () => {
  const { home, put, dir, notes } = await foreignHome();
  fs.writeFileSync(join(dir, "cache"), "in the way");
  put("s", chained("s", [user("banana"), assistant("aha", {}, { id: "m", usage: { input_tokens: 64 } })]));
  expect(await titles(home)).toEqual(["banana"]);
  expect((await home.usage()).totals.input).toBe(64);
  expect(await home.search("anan")).toHaveLength(1);
  expect(notes).toEqual([expect.stringContaining("without a stored index")]);
});

test("a folder that is no home is not passed off as an empty one", () => {
  const { belay, root } = sandbox();
  expect(belay(["doctor", "--from", root]).stderr).toContain("has no projects/ folder");
});
