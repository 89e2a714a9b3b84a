import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { started } from "../support/sessions.js";
import { chained, foreignHome, jsonl, response, user } from "./support.js";

const inputs = (id, input_tokens, more, model) => response(id, { input_tokens }, more, model);
const inputBy = async (home, by, options) =>
  Object.fromEntries((await home.usage({ by, ...options })).rows.map(({ key, input }) => [key, input]));

test("a reply stored as several lines counts once, at its final figures", async () => {
  const { home, put } = await foreignHome();
  const line = (output_tokens, more) => response("m", { input_tokens: 100, output_tokens }, more);
  const file = put("s", chained("s", [line(1, { requestId: "r" }), line(1)]));
  expect((await home.usage()).totals).toMatchObject({ input: 100, output: 1, responses: 1 });
  fs.appendFileSync(file, jsonl([user("result"), line(42)]).trimEnd());
  expect((await home.usage()).totals).toMatchObject({ input: 100, output: 42, responses: 1 });
  fs.appendFileSync(file, `\n${jsonl([inputs(undefined, 1), inputs(undefined, "2")]).trimEnd()}`);
  expect((await home.usage()).totals).toMatchObject({ input: 103, output: 42, responses: 3 });
  fs.appendFileSync(file, "\n");
  expect((await home.usage()).totals).toMatchObject({ input: 103, output: 42, responses: 3 });
});

test("a fork and its subagents are not billed again, and the original is credited", async () => {
  const { home, project, session } = await started();
  await session.prompt("go");
  await session.append(inputs("m1", 150));
  await (await session.startSubagent()).append(inputs("m2", 50));
  const fork = await project.forkSession(session.id);
  await fork.append(inputs("m3", 30));
  expect((await home.usage()).totals.input).toBe(230);
  expect(await inputBy(home, "session")).toEqual({ [session.id]: 200, [fork.id]: 30 });
  expect(await inputBy(home, "model", { sessionId: fork.id.slice(0, 8) })).toEqual({ "claude-haiku-4-5-20251001": 30 });
  await session.close();
  await home.removeSession(session.id);
  expect(await inputBy(home, "session")).toEqual({ [fork.id]: 230 });
});

test("an unmarked fork that copied half a reply gets neither the credit nor the say", async () => {
  const { home, put } = await foreignHome();
  const line = (output_tokens) => response("m", { output_tokens });
  put("a-fork", [{ type: "queue-operation", timestamp: "2026-04-01T00:00:00Z" }, ...chained("a-fork", [line(1)])]);
  put("original", chained("original", [line(1), line(9)]));
  expect((await home.usage({ by: "session" })).rows).toMatchObject([{ key: "original", output: 9 }]);
});

test("key order, spacing, nesting and damage change nothing", async () => {
  const { home, put } = await foreignHome({ hasCache: false });
  const write = (value, order, gap) => {
    if (Array.isArray(value)) return `[${value.map((item) => write(item, order, gap))}]`;
    if (typeof value !== "object" || !value) return JSON.stringify(value);
    const members = Object.entries(value).map(([key, inner]) => `"${key}"${gap}:${gap}${write(inner, order, gap)}`);
    const turn = order % members.length;
    return `{${[...members.slice(turn), ...members.slice(0, turn)].join(`,${gap}`)}}`;
  };
  const line = fc.record({
    id: fc.nat(3),
    tokens: fc.integer({ min: 1, max: 999 }),
    order: fc.nat(12),
    gap: fc.constantFrom("", "", " "),
    type: fc.constantFrom("assistant", "assistant", "progress"),
    isTorn: fc.constantFrom(false, false, false, true),
  });
  let run = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(line, { maxLength: 12 }), async (lines) => {
      const finals = new Map();
      const texts = lines.map(({ id, tokens, order, gap, type, isTorn }, at) => {
        const decoy = { message: { id: `m${lines[at + 1]?.id}`, usage: { input_tokens: 1e6 } } };
        const content = [
          { type: "tool_use", input: decoy },
          { type: "text", text: JSON.stringify(decoy) },
        ];
        const message = { id: `m${id}`, content, usage: { input_tokens: tokens, iterations: [{ input_tokens: 1e6 }] } };
        if (type === "assistant" && !isTorn) finals.set(id, tokens);
        return write({ uuid: `u${at}`, message, type, data: decoy }, order, gap).slice(0, isTorn ? -1 : undefined);
      });
      const file = put(`s${run++}`, `${texts.join("\n")}\n`);
      expect((await home.usage()).totals.input).toBe([...finals.values()].reduce((a, b) => a + b, 0));
      fs.rmSync(file);
    }),
  );
});

test("cost follows the list, and an unknown model is unpriced rather than free", async () => {
  const { home, put, dir, belay, from } = await foreignHome();
  const usage = {
    input_tokens: 1000,
    output_tokens: 2000,
    cache_creation_input_tokens: 3000,
    cache_creation: { ephemeral_1h_input_tokens: 1000 },
    cache_read_input_tokens: 10_000,
  };
  put(
    "s",
    chained("s", [
      response("a", usage, {}, "us.anthropic.claude-opus-4-5-20251101-v1:0"),
      response("b", { input_tokens: 300_000, output_tokens: 1000 }, {}, "claude-sonnet-4-5"),
      response("c", usage, {}, "claude-opus-4-99"),
      response("d", { input_tokens: 0 }, {}, "<synthetic>"),
    ]),
  );
  const costs = async () => (await home.usage({ by: "model" })).rows.map(({ cost }) => cost);
  expect(await costs()).toEqual([1.8225, 0.0825, null]);
  expect((await home.usage()).totals).toMatchObject({ cost: 1.905, unpriced: ["claude-opus-4-99"] });
  expect(belay(["usage", "--by", "model", "--from", from]).stdout).toMatch(/claude-opus-4-99 .* unpriced\n/);

  const setPrices = (prices) => fs.writeFileSync(join(dir, "settings.json"), JSON.stringify({ prices }));
  setPrices({ "claude-opus-4-99": { input: 1, output: 1 }, "claude-sonnet-4-5": { input: 1 } });
  expect(await costs()).toEqual([0.315, 0.0825, null]);
  setPrices({ "claude-opus-4-99": { input: 0, output: 0, cacheCreation: 0, cacheRead: 0 } });
  expect((await home.usage()).totals).toMatchObject({ cost: 1.905, unpriced: [] });
});

test("days are local, and a period includes both of its ends", async () => {
  const { put, belay, from } = await foreignHome();
  const times = ["2026-03-01T18:29:59Z", "2026-03-01T18:30:00Z", "2026-03-03T00:00:00Z", undefined];
  put(
    "s",
    chained(
      "s",
      times.map((timestamp, at) => inputs(`m${at}`, 10 ** at, { timestamp })),
    ),
  );
  const run = (...args) => belay(["usage", "--from", from, "--json", ...args], { env: { TZ: "Asia/Kolkata" } });
  const days = (...args) =>
    run(...args)
      .json()
      .rows.map(({ key, input }) => `${key} ${input}`);
  expect(days()).toEqual(["2026-03-01 1", "2026-03-02 10", "2026-03-03 100", "undated 1000"]);
  const inUtc = belay(["usage", "--from", from, "--json"], { env: { TZ: "UTC" } }).json();
  expect(inUtc.rows[0]).toMatchObject({ key: "2026-03-01", input: 11 });
  expect(days("--since", "2026-03-02", "--until", "2026-03-02")).toEqual(["2026-03-02 10"]);
  expect(days("--until", "2026-03-01")).toEqual(["2026-03-01 1"]);
  for (const bad of ["03/04/2026", "2026-02-30", "2026-13-01"])
    expect(run("--since", bad).json().error.message).toContain(bad);
});

test("--features lists the commands that were used", async () => {
  const { belay } = await foreignHome();
  belay(["search", "x"]);
  belay(["search", "y"]);
  expect(belay(["usage", "--features", "--json"]).json()).toEqual([{ feature: "search", count: 2 }]);
});
