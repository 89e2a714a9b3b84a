import { execFile, execFileSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { forgetSessions } from "../../src/catalog/forget.js";
import { Query } from "../../src/catalog/search/query.js";
import { BIN } from "../support/sandbox.js";
import { started } from "../support/sessions.js";
import { assistant, chained, filesUnder, foreignHome, jsonl, timeAt, user } from "./support.js";

const uuids = async (home, text, options) => (await home.search(text, options)).map(({ uuid }) => uuid);
const marked = ({ snippet, highlights }) => highlights.map((range) => snippet.slice(...range));

test("a phrase in message 80, before a compaction, is found among 500 sessions", async () => {
  const { put, belay, from } = await foreignHome();
  for (let n = 0; n < 500; n++) put(`s${n}`, chained(`s${n}`, [user("a purple walrus"), assistant("ledger, 紫色")]));
  const records = Array.from({ length: 100 }, (_, at) => user(`message ${at}`));
  records[79] = assistant("Then the purple walrus ledger broke. 紫色的海象账本坏了。");
  records[90] = { type: "system", subtype: "compact_boundary", parentUuid: null };
  put("s250", chained("s250", records));
  for (const text of ["purple walrus ledger", "海象账本"]) {
    const hits = belay(["search", text, "--from", from, "--json"]).json();
    expect(hits).toMatchObject([{ sessionId: "s250", uuid: "s250-79", snippet: expect.stringContaining(text) }]);
  }
  expect(belay(["search", "海象", "--from", from]).stdout).toContain(
    `cd /work/shop && CLAUDE_CONFIG_DIR=${from} claude --resume s250`,
  );
});

test.each([
  ["serNam", "call getUserName() now", "serNam"],
  ["GETUSERNAME(", "call getUserName() now", "getUserName("],
  ["retry_co", "MAX_RETRY_COUNT", "RETRY_CO"],
  ["two words", "two\n\t words", "two words"],
  ['"two words"', "two words", "two words"],
  ["strasse cafe", "Große STRAßE Cafe\u0301!", "STRAßE Cafe\u0301"],
  ["οδος", "ΟΔΟΣΤΡΩΜΑ", "ΟΔΟΣ"],
  ["京", "東京タワー", "京"],
  ["京タワ", "ﬁ東京ﾀﾜｰ", "京ﾀﾜ"],
  ["이터베", "데이터베이스", "이터베"],
  ["ภาษา", "เขียนภาษาไทย", "ภาษา"],
  ["🚀", "ship🚀it", "🚀"],
  ["=>", "a => b", "=>"],
  ['NEAR(a* "OR -', 'x near(a* "or -y', 'near(a* "or -'],
  ["don't", "I don’t", "don’t"],
  ["beef", `${"0123456789".repeat(5000)}beef99`, "beef"],
])("%j is found in its text", async (text, stored, match) => {
  const { home, put } = await foreignHome();
  put("s", chained("s", [user("other words, two"), user(stored)]));
  const hits = await home.search(text);
  expect(hits.map(marked)).toEqual([[match]]);
  expect(hits[0].snippet.length).toBeLessThan(200);
});

test("the index never hides what reading every message would find", async () => {
  const { home, put } = await foreignHome({ hasCache: false });
  const unit = fc.constantFrom(...'aab1  \n_-"*Éßσ日本がか각가🙂\0', "\u0301", "\ud83d", "a".repeat(30));
  const text = fc.string({ unit, maxLength: 25, size: "max" });
  const texts = fc.sample(text, 150);
  for (const [at, stored] of texts.entries()) put(`s${at}`, chained(`s${at}`, [user(stored)], { from: -at }));
  const part = fc
    .tuple(fc.constantFrom(...texts), fc.nat(20), fc.nat(12))
    .map(([whole, at, length]) => whole.slice(at, at + length));
  await fc.assert(
    fc.asyncProperty(fc.oneof(text, part, part), fc.boolean(), fc.nat(3), async (typed, anyOrder, limit) => {
      const query = new Query(typed, anyOrder);
      const all = texts.flatMap((stored, at) => (query.excerpt(stored) ? [`s${at}-0`] : []));
      expect(await uuids(home, typed, { anyOrder, limit })).toEqual(all.slice(0, limit || undefined));
    }),
    { numRuns: 400 },
  );
});

test("only what was said is text, and filters narrow it", async () => {
  const { home, put } = await foreignHome();
  put(
    "s",
    chained("s", [
      user("kiwi prompt"),
      assistant([
        { type: "thinking", thinking: "hm", signature: "kiwi" },
        { type: "image", source: { data: "kiwi" } },
      ]),
      assistant([{ type: "tool_use", id: "t", name: "Edit", input: { edits: [{ new: "a kiwi" }] } }]),
      user([{ type: "tool_result", tool_use_id: "t", content: [{ type: "text", text: "kiwi done" }] }]),
      assistant("answer: kiwi", { timestamp: "2026-05-05T12:00:00Z" }),
      { type: "system", subtype: "belay_state", content: "kiwi" },
      { type: "belay-step", paths: ["kiwi"] },
      { type: "api-request", message: { content: "kiwi" } },
    ]),
  );
  put(
    "-work-shop/s/subagents/agent-1.jsonl",
    chained("sub", [user("kiwi")], { from: 50, sessionId: "s", cwd: "/elsewhere" }),
  );
  put("-work-shop/agent-2.jsonl", chained("old", [user("kiwi")], { from: 40, sessionId: "other" }));
  expect(await uuids(home, "kiwi")).toEqual(["s-4", "sub-0", "old-0", "s-3", "s-2", "s-0"]);
  expect(await uuids(home, "kiwi", { role: "tool" })).toEqual(["s-3", "s-2"]);
  expect(await uuids(home, "kiwi", { role: "assistant" })).toEqual(["s-4"]);
  expect(await uuids(home, "kiwi", { since: timeAt(2), until: new Date(timeAt(3)) })).toEqual(["s-3", "s-2"]);
  expect(await uuids(home, "kiwi answer")).toEqual([]);
  expect(await uuids(home, "kiwi answer", { anyOrder: true })).toEqual(["s-4"]);
  expect(await uuids(home, " ")).toEqual([]);
  expect(await home.search("kiwi", { sessionId: "s", role: "user", limit: 1 })).toMatchObject([
    { sessionId: "s", agentId: "1", cwd: "/work/shop" },
  ]);
  await expect(home.search("kiwi", { role: "robot" })).rejects.toMatchObject({ code: "INVALID_INPUT" });
});

test("a running process finds what another wrote a moment ago, and reads only that", async () => {
  const { home, put, fileOf, base } = await foreignHome();
  const file = put("s", chained("s", [user("start ".repeat(2000))]));
  const append = (path, text) =>
    execFileSync("sh", ["-c", 'mkdir -p "$(dirname "$0")"; printf %s "$1" >> "$0"', path, text]);
  const link = join(base, "link");
  fs.linkSync(put("linked", chained("linked", [user("start")])), link);
  await home.search("start");
  for (const [n, path] of [
    file,
    file,
    fileOf("new"),
    fileOf("-p/x.jsonl"),
    fileOf("-p/x/subagents/agent-1.jsonl"),
    link,
  ].entries()) {
    expect(await uuids(home, `word${n}`)).toEqual([]);
    const line = jsonl([user(`a word${n}`, { uuid: `u${n}` })]);
    append(path, line.slice(0, 20));
    expect(await uuids(home, `word${n}`)).toEqual([]);
    append(path, line.slice(20, -1));
    const totals = [];
    expect(await uuids(home, `ord${n}`, { onProgress: ({ total }) => totals.push(total) })).toEqual([`u${n}`]);
    expect(totals).toEqual([line.length - 1]);
    append(path, "\n");
    expect(await uuids(home, `word${n}`)).toEqual([`u${n}`]);
  }
  put("s", chained("s", [user("rewritten ".repeat(3000))]));
  fs.rmSync(fileOf("new"));
  expect([await uuids(home, "rewritten"), (await uuids(home, "word")).sort()]).toEqual([["s-0"], ["u3", "u4", "u5"]]);
});

test("several processes build and search one index at once", async () => {
  const { put, from, env, root } = await foreignHome();
  for (let n = 0; n < 100; n++) put(`s${n}`, chained(`s${n}`, [user(`topic${n}x ${"filler ".repeat(3000)}`)]));
  const search = (n) =>
    promisify(execFile)(process.execPath, [BIN, "search", `topic${n}x`, "--from", from, "--json"], { env, cwd: root });
  const results = await Promise.all([0, 1, 2, 3].map(search));
  expect(results.map(({ stdout }) => JSON.parse(stdout).map(({ uuid }) => uuid))).toEqual([
    ["s0-0"],
    ["s1-0"],
    ["s2-0"],
    ["s3-0"],
  ]);
  expect(results.map(({ stderr }) => stderr).join("")).not.toContain("without");
});

test("a forgotten session leaves no text in any cache, and the others are still found", async () => {
  const { home, project, session, dir } = await started();
  await session.prompt("zanzibarsecret plan");
  await session.close();
  await (await project.startSession()).prompt("another plan");
  await Promise.all([home.search("plan"), home.listSessions(), home.usage()]);
  const holders = () => filesUnder(dir).filter((file) => fs.readFileSync(file).includes("anzibar"));
  expect(holders().filter((file) => file.includes("/cache/"))).toHaveLength(2);
  fs.rmSync(session.file);
  await forgetSessions(home.scope, [session.file]);
  expect(holders()).toEqual([]);
  expect(await home.search("plan")).toMatchObject([{ snippet: "another plan" }]);
  expect(filesUnder(join(dir, "cache")).filter((file) => fs.statSync(file).mode & 0o077)).toEqual([]);
});

test("stored text cannot steer the terminal", async () => {
  const { put, belay, from } = await foreignHome();
  put("s", chained("s", [user("\x1b[2Jkiwi\x07")], { cwd: "/a b\x1b" }));
  const { stdout } = belay(["search", "kiwi", "--from", from]);
  expect(stdout).toContain("␛[2Jkiwi␇");
  expect(stdout).not.toContain("\x1b");
});

test("a 700 MB session with a 16 MB line is searched and counted in a 256 MB heap", { timeout: 300_000 }, async () => {
  const { put, belay, from } = await foreignHome();
  const long = `${Array.from({ length: 2_200_000 }, (_, n) => n.toString(36).padStart(7, "é"))
    .join(" ")
    .slice(0, 16e6)} needle in the long line`;
  const file = put("big", jsonl([user(long, { uuid: "long", timestamp: timeAt(0) })]));
  const filler = "0123456789abcdef".repeat(6250);
  for (let n = 0; n < 7000; n++) {
    const result = [{ type: "tool_result", content: `ordinary output ${n}` }];
    fs.appendFileSync(
      file,
      jsonl([
        user(result, { uuid: `u${n}`, timestamp: timeAt(n), toolUseResult: n % 10 ? filler : undefined }),
        user(n % 10 ? "go" : filler),
      ]),
    );
  }
  fs.appendFileSync(
    file,
    jsonl([assistant("a last needle", { uuid: "last", timestamp: timeAt(9000) }, { usage: { input_tokens: 7 } })]),
  );
  expect(fs.statSync(file).size).toBeGreaterThan(700e6);
  const run = (...args) =>
    belay([...args, "--from", from, "--json"], { env: { NODE_OPTIONS: "--max-old-space-size=256" } }).json();
  expect(run("search", "needle").map(({ uuid }) => uuid)).toEqual(["last", "long"]);
  expect(run("usage").totals.input).toBe(7);
});
