import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { sha256 } from "../../src/files/entry.js";
import { Trees } from "../../src/files/tree.js";
import { openStore } from "../../src/files/workspace.js";
import { BelayError } from "../../src/index.js";
import { snapshot } from "../support/files.js";
import { scratch } from "../support/sandbox.js";
import { answer, expectSendable, linesOf, started } from "../support/sessions.js";
import { IS_LONG_RUN } from "./harness.js";

const runs = (count) => ({ numRuns: IS_LONG_RUN ? count * 20 : count });
const LONG = { timeout: 1_800_000 };

/** Bad input may be refused, but only with a typed error. */
async function orRefused(work) {
  try {
    return await work();
  } catch (error) {
    if (!(error instanceof BelayError)) throw error;
  }
}

test("a damaged pack gives the right bytes or a clear error", LONG, async () => {
  const store = openStore(scratch(), "p");
  const objects = Array.from({ length: 12 }, (_, n) => Buffer.from(`${n} `.repeat(n * 2000)));
  await store.shared(() =>
    store.write(async (batch) => {
      for (const bytes of objects) await batch.add(bytes);
    }),
  );
  const [{ path }] = store.packs;
  const whole = fs.readFileSync(path);
  const hits = fc.array(fc.tuple(fc.noBias(fc.nat(whole.length - 1)), fc.nat(255)), { maxLength: 6 });
  await fc.assert(
    fc.asyncProperty(
      hits,
      fc.oneof({ arbitrary: fc.constant(whole.length), weight: 5 }, fc.nat(whole.length)),
      async (changes, length) => {
        const bytes = Buffer.from(whole);
        for (const [at, value] of changes) bytes[at] = value;
        fs.writeFileSync(path, bytes.subarray(0, length));
        const fresh = openStore(join(store.dir, "../.."), "p");
        for (const object of objects)
          expect((await orRefused(() => fresh.read(sha256(object))))?.equals(object) ?? true).toBe(true);
      },
    ),
    runs(200),
  );
});

test("a tree of any shape is refused, or names only paths below its root", LONG, async () => {
  const hash = "0".repeat(64);
  const field = fc.oneof(
    fc.constantFrom("a", "..", ".", "", "a/b", "\0", "file", "folder", "link", "skipped", hash, 420),
    fc.jsonValue({ maxDepth: 1 }),
  );
  const row = fc.tuple(
    field,
    fc.constantFrom("file", "folder", "link", "skipped", 7),
    fc.oneof(fc.constant(hash), field),
    field,
  );
  const text = fc.oneof(
    fc.array(fc.oneof(row, field), { maxLength: 3 }).map((rows) => JSON.stringify(rows)),
    fc.string(),
  );
  await fc.assert(
    fc.asyncProperty(text, async (tree) => {
      const trees = new Trees({ read: (wanted) => Buffer.from(wanted === "root" ? tree : "[]") });
      for (const { path } of (await orRefused(() => trees.diff(undefined, "root"))) ?? [])
        expect(join("/root", path)).toBe(`/root/${path}`);
    }),
    runs(2000),
  );
});

/** Every place in a JSON value, as a list of keys. */
function placesIn(value, place = []) {
  const inner = typeof value === "object" && value !== null ? Object.entries(value) : [];
  return [...(place.length > 0 ? [place] : []), ...inner.flatMap(([key, child]) => placesIn(child, [...place, key]))];
}

test("records with any field replaced never crash a reader, nor lead a rewind out of the project", LONG, async () => {
  const box = await started({ a: "0", "d/b": "0" });
  const { session, home } = box;
  await box.turn("printf 1 > a; rm -r d");
  const second = await session.prompt("edit");
  await session.step(() => box.write({ a: "2" }), { paths: ["a"] });
  await session.append({
    type: "assistant",
    message: { id: "m", role: "assistant", content: [{ type: "tool_use", id: "t", name: "Bash", input: {} }] },
  });
  await session.append({
    type: "user",
    message: { role: "user", content: [{ type: "tool_result", tool_use_id: "t", content: "ok" }] },
  });
  await session.compact("summary", { preserve: [second.uuid] });
  await session.append(answer("after"));
  await box.turn("printf 3 > a");
  await session.rewind();
  await session.beginStep({ paths: ["a"] });
  await session.close();
  const records = linesOf(session.file).map((line) => JSON.parse(line));
  const outside = () => snapshot(box.base, { skip: ["home", "shop"] });
  const untouched = outside();
  const odd = fc.constantFrom(
    null,
    undefined,
    0,
    -1,
    true,
    "",
    "../user/escaped",
    "x",
    [],
    [null],
    {},
    { type: "file" },
    second.uuid,
  );
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.tuple(fc.noBias(fc.constantFrom(...placesIn(records))), odd), { minLength: 1, maxLength: 3 }),
      async (changes) => {
        const spoiled = structuredClone(records);
        for (const [place, value] of changes) {
          const holder = place.slice(0, -1).reduce((inner, key) => inner?.[key], spoiled);
          if (typeof holder === "object" && holder) holder[place.at(-1)] = structuredClone(value);
        }
        fs.writeFileSync(session.file, spoiled.map((record) => `${JSON.stringify(record)}\n`).join(""));
        await home.readSession(session.id, { full: true });
        await home.listBranches(session.id);
        await home.listSessions();
        const resumed = await home.resumeSession(session.id);
        try {
          expectSendable(await resumed.messages());
          await orRefused(async () => JSON.stringify(await resumed.diff()));
          await orRefused(() => resumed.redo({ force: true }));
          for (const { uuid } of (await resumed.turns()).reverse())
            await orRefused(() => resumed.rewind({ to: uuid, force: true }));
        } finally {
          await resumed.close();
        }
        expect(outside()).toEqual(untouched);
      },
    ),
    runs(300),
  );
});
