import { createHash } from "node:crypto";
import fs from "node:fs";
import { dirname, join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { answer, expectSendable, linesOf, started, textsOf } from "../support/sessions.js";
import { assistant, chained, filesUnder, fingerprint, foreignHome, jsonl, user } from "./support.js";

const kinds = ({ problems }) => problems.map(({ kind }) => kind);
const TOKEN = `ghp_${"a1B2".repeat(9)}`;

/** What a reader that only walks `parentUuid` up from the last message gets. */
function plainWalk(file) {
  const records = linesOf(file).map((line) => JSON.parse(line));
  const path = [];
  for (let record = records.findLast(({ message }) => message); record; ) {
    expect(path).not.toContain(record);
    path.unshift(record);
    record = records.find(({ uuid }) => uuid === path[0].parentUuid);
  }
  expect(path[0].parentUuid).toBeNull();
  return path.filter(({ message }) => message);
}

test("a healthy home has no problem, after steps, a rewind and a fork", async () => {
  const { project, session, turn, belay, path } = await started({ "a.txt": "one\n" });
  await turn("echo two > a.txt; mkdir d; echo new > d/b.txt");
  await session.step(() => fs.writeFileSync(path("a.txt"), "three\n"), { paths: [path("a.txt")] });
  await session.rewind();
  await project.forkSession(session.id);
  const result = belay(["doctor", "--json"]);
  expect(result.json()).toMatchObject({ ok: true, problems: [], checked: { transcripts: 2 } });
  expect(result.json().checked.backups).toBeGreaterThan(4);
  expect(result.status).toBe(0);
});

test("repair mends a transcript, keeps its bytes, and leaves undo working", async () => {
  const { home, session, turn, belay, read } = await started({ "a.txt": "one\n" });
  await session.prompt("first");
  await session.append(answer("lost"));
  await turn("echo two > a.txt");
  await session.close();
  const damaged = `${fs.readFileSync(session.file, "utf8").replace('"text":"lost"}', "\0\0")}{"type":"us`;
  fs.writeFileSync(session.file, damaged);
  const before = await home.readSession(session.id);

  const checked = belay(["doctor", "--json"]);
  expect([checked.status, kinds(checked.json())]).toEqual([1, ["unreadable", "missing-parent", "torn-tail"]]);
  expect(checked.json().problems[2]).toMatchObject({
    file: session.file,
    offset: damaged.length - 11,
    sessionId: session.id,
  });
  expect(fs.readFileSync(session.file, "utf8")).toBe(damaged);

  const repaired = await home.doctor({ repair: true });
  expect(repaired.ok).toBe(true);
  expect(fs.readFileSync(repaired.problems[0].original, "utf8")).toBe(damaged);
  expect(textsOf(plainWalk(session.file))).toEqual(textsOf(before.records));
  expect((await home.doctor()).problems).toEqual([]);
  expect(belay(["rewind", "--yes"]).status).toBe(0);
  expect(read("a.txt")).toBe("one\n");
  await home.removeSession(session.id);
  expect(fs.existsSync(repaired.problems[0].original)).toBe(false);
});

test("a session that is in use is not rewritten", async () => {
  const { session, belay } = await started();
  await session.prompt("first");
  fs.appendFileSync(session.file, 'junk\n{"type":"us');
  const report = belay(["doctor", "--repair", "--json"]).json();
  expect(report).toMatchObject({
    ok: false,
    problems: [{ isRepaired: false, message: expect.stringContaining("is open in") }],
  });
});

test("a damaged backup is named, and saved again if the project still has that content", async () => {
  const { home, session, turn, dir, read } = await started();
  await turn("echo kept > kept.txt; echo gone > gone.txt");
  await turn("rm gone.txt");
  for (const text of ["kept\n", "gone\n"]) {
    const hash = createHash("sha256").update(text).digest("hex");
    fs.writeFileSync(
      filesUnder(dir).find((file) => file.endsWith(hash)),
      "oops\n",
    );
  }
  const named = async (options) =>
    (await home.doctor(options)).problems
      .map(({ message, isRepaired, sessionId }) => [/\w+\.txt/.exec(message)?.[0], isRepaired, sessionId])
      .sort();
  expect(await named()).toEqual([
    ["gone.txt", false, session.id],
    ["kept.txt", false, session.id],
  ]);
  expect(await named({ repair: true })).toEqual([
    ["gone.txt", false, session.id],
    ["kept.txt", true, session.id],
  ]);
  expect(await named()).toEqual([["gone.txt", false, session.id]]);
  expect(read("kept.txt")).toBe("kept\n");
});

test("settings, modes and project records are checked, and only the last two mended", async () => {
  const { home, session, dir, write, root } = await started();
  await session.prompt("first");
  fs.chmodSync(session.file, 0o644);
  fs.rmSync(join(dirname(session.file), "project.json"));
  fs.writeFileSync(join(dir, "settings.json"), '{"model": ', { mode: 0o600 });
  write({ ".belay/settings.json": '{"cleanupPeriodDays": "soon"}' });
  expect(kinds(await home.doctor({ repair: true, project: root }))).toEqual([
    "mode",
    "project-record",
    "settings",
    "settings",
  ]);
  expect(kinds(await home.doctor({ project: root }))).toEqual(["settings", "settings"]);
  expect(fs.readFileSync(join(dir, "settings.json"), "utf8")).toBe('{"model": ');
});

test("sessions that hold secrets are named, and the secrets are not", async () => {
  const { put, belay, from } = await foreignHome();
  put("clean", chained("clean", [user("production is down")]));
  put("output", chained("output", [user([{ type: "tool_result", content: `keys:\n${TOKEN}\n` }])]));
  put("known", chained("known", [user("try plain-words-only")]));
  put("spilled", chained("spilled", [user("see the file")]));
  put("-work-shop/spilled/tool-results/1.txt", "DB_PASSWORD=hunter2\n");
  const env = { MY_API_KEY: "plain-words-only", NODE_ENV: "production" };
  const { problems } = belay(["doctor", "--from", from, "--json"], { env }).json();
  expect(problems.map(({ kind, sessionId }) => `${kind} ${sessionId}`)).toEqual([
    "secret known",
    "secret output",
    "secret spilled",
  ]);
  expect(JSON.stringify(problems) + belay(["doctor", "--from", from], { env }).stdout).not.toMatch(
    /a1B2|hunter2|plain-words/,
  );
});

test("another program's home is never mended in place, and a copy overwrites nothing", async () => {
  const { home, put, from, base } = await foreignHome();
  put("s", `${jsonl(chained("s", [user("hi")]))}junk`);
  put("whole", chained("whole", [user("hi")]));
  fs.writeFileSync(join(from, ".credentials.json"), "{}");
  fs.symlinkSync(from, join(base, "alias"));
  const before = fingerprint(from);
  await expect(home.doctor({ repair: true })).rejects.toThrow("--out");
  for (const out of [join(from, "new"), join(base, "alias/new/deep"), base]) {
    await expect(home.doctor({ repair: true, out })).rejects.toMatchObject({ code: "INVALID_INPUT" });
  }
  const copied = async (name, options) =>
    filesUnder((await home.doctor({ repair: true, out: join(base, name), ...options })).out).map((file) =>
      file.split("/").at(-1),
    );
  expect(await copied("all")).toEqual(["s.jsonl", "whole.jsonl"]);
  expect(await copied("one", { sessionId: "s" })).toEqual(["s.jsonl"]);
  expect(fingerprint(from)).toEqual(before);
});

test("whatever the damage, the copy holds every intact message in a chain that a model accepts", async () => {
  const call = (id) => assistant([{ type: "tool_use", id, name: "Bash", input: {} }], {}, { id: `m-${id}` });
  const result = (id) => user([{ type: "tool_result", tool_use_id: id, content: `out ${id}` }]);
  const records = chained("s", [
    user("one"),
    call("a"),
    result("a"),
    assistant("two"),
    user("three"),
    call("b"),
    result("b"),
    call("c"),
    result("c"),
    assistant("end"),
  ]);
  const line = (record) => jsonl([record]);
  const harms = {
    deleted: () => "",
    torn: (record) => line(record).slice(0, 50),
    zeroed: () => "\0".repeat(40),
    joined: (record) => line(record).trimEnd(),
    undated: (record) => line({ ...record, timestamp: undefined }),
    looped: (record) => line({ ...record, parentUuid: record.uuid }),
    foreign: (record) =>
      line({ type: "x", uuid: `x${record.uuid}`, parentUuid: record.parentUuid }) +
      line({ ...record, parentUuid: `x${record.uuid}` }),
  };
  const { home, put, base } = await foreignHome();
  let run = 0;
  const harmed = fc.dictionary(fc.integer({ min: 1, max: 8 }).map(String), fc.constantFrom(...Object.keys(harms)), {
    minKeys: 1,
    maxKeys: 3,
  });
  await fc.assert(
    fc.asyncProperty(harmed, async (chosen) => {
      put("s", records.map((record, at) => (harms[chosen[at]] ?? line)(record)).join(""));
      const { ok, out } = await home.doctor({ repair: true, out: join(base, `out${run++}`) });
      const path = plainWalk(join(out, "projects/-work-shop/s.jsonl"));
      const intact = records.filter((_, at) => !["deleted", "torn", "zeroed"].includes(chosen[at]));
      expect(path.map(({ uuid }) => uuid).filter((uuid) => uuid.startsWith("s-"))).toEqual(
        intact.map(({ uuid }) => uuid),
      );
      expect(ok && path.every(({ timestamp }) => timestamp)).toBe(true);
      expectSendable(path.map(({ message }) => message));
    }),
  );
});

test("a result that hangs from a lost parallel call stays in the copy's conversation", async () => {
  const { home, put, base } = await foreignHome();
  const part = (block) => assistant([block], {}, { id: "m" });
  const result = (id, parentUuid) =>
    user([{ type: "tool_result", tool_use_id: id, content: `out ${id}` }], { parentUuid });
  const calls = ["a", "b"].map((id) => part({ type: "tool_use", id }));
  const records = [
    user("go"),
    part({ type: "text", text: "Both" }),
    ...calls,
    result("b", "s-3"),
    result("a", "s-2"),
    assistant("end", { parentUuid: "s-4" }),
  ];
  put("s", chained("s", records).toSpliced(2, 1));
  const { out } = await home.doctor({ out: join(base, "out") });
  const path = plainWalk(join(out, "projects/-work-shop/s.jsonl"));
  expect(path.map(({ uuid }) => uuid)).toEqual(["s-0", "s-1", "s-3", "s-4", "s-5", "s-6"]);
  expect(textsOf([path[4]])[0]).toContain("out a");
});
