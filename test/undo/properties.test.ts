import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { mergeThreeWay } from "../../src/files/text/merge.js";
import { Workspace } from "../../src/files/workspace.js";
import { snapshot } from "../support/files.js";
import { applyOperations, operations } from "../support/operations.js";
import { scratch, writeFiles } from "../support/sandbox.js";
import { started } from "../support/sessions.js";

test("rewinding gives each earlier tree, and redoing each later one", async () => {
  await fc.assert(
    fc.asyncProperty(
      operations(15),
      fc.array(fc.array(operations(6), { minLength: 1, maxLength: 2 }), { minLength: 1, maxLength: 3 }),
      async (initial, turns) => {
        const { session, root, home } = await started();
        applyOperations(root, initial);
        const trees = [snapshot(root)];
        for (const steps of turns) {
          await session.prompt("turn");
          for (const step of steps) await session.step(() => applyOperations(root, step));
          trees.push(snapshot(root));
        }
        for (const tree of trees.slice(0, -1).reverse()) {
          await session.rewind();
          expect(snapshot(root)).toEqual(tree);
        }
        for (const tree of trees.slice(1)) {
          await session.redo();
          expect(snapshot(root)).toEqual(tree);
        }
        await session.rewind({ to: (await session.turns())[0].uuid });
        expect(snapshot(root)).toEqual(trees[0]);
        await home.close();
      },
    ),
    { numRuns: 120 },
  );
});

test("whatever the user did since, a forced rewind can be redone exactly", async () => {
  await fc.assert(
    fc.asyncProperty(operations(12), operations(8), operations(8), async (initial, step, byHand) => {
      const { session, root, home } = await started();
      applyOperations(root, initial);
      await session.prompt("turn");
      await session.step(() => applyOperations(root, step));
      applyOperations(root, byHand);
      const present = snapshot(root);
      await session.rewind({ force: true });
      await session.redo();
      expect(snapshot(root)).toEqual(present);
      await home.close();
    }),
    { numRuns: 200 },
  );
});

const SETTINGS = { maxFileSize: 1e8, maxFiles: 1e6, maxBytes: 1e10, exclude: [], watch: true };

/** A workspace large enough to be watched, and ways to take its checkpoint. */
function watched() {
  const base = scratch();
  const root = join(base, "work");
  writeFiles(
    root,
    Object.fromEntries(Array.from({ length: 1001 }, (_, index) => [`bulk/${index % 10}/${index}`, `${index}`])),
  );
  const open = (home) => new Workspace({ root, home: join(base, home), userHome: base, name: "p" });
  const take = (workspace, watch) =>
    workspace.store.shared((generation) =>
      workspace.checkpoint({ generation, settings: { ...SETTINGS, watch }, isStrict: true }),
    );
  const once = async (home) => {
    const workspace = open(home);
    return take(workspace, false).finally(() => workspace.close());
  };
  const running = open("running");
  const fullRead = () => {
    fs.rmSync(join(base, "full/cache"), { recursive: true, force: true });
    return once("full");
  };
  return { root, running, byEvents: () => take(running, true), byStatCache: () => once("cached"), fullRead };
}

test("the watcher, the stat cache and a full read agree", async () => {
  const { root, running, byEvents, byStatCache, fullRead } = watched();
  const sources = new Set();
  for (const step of fc.sample(operations(6, { rules: true }), 150)) {
    applyOperations(root, step);
    const checkpoints = [await byEvents(), await byStatCache(), await fullRead()];
    expect(
      checkpoints.map(({ tree }) => tree),
      JSON.stringify(step),
    ).toEqual(Array(3).fill(checkpoints[2].tree));
    sources.add(checkpoints.map(({ source }) => source).join());
  }
  running.close();
  expect(sources).toContain(process.platform === "linux" ? "events,stats,full" : "stats,stats,full");
});

test("only the changed file is read again, even with its size and time put back", async () => {
  const { root, running, byEvents, byStatCache, fullRead } = watched();
  const file = join(root, "bulk/3/13");
  fs.utimesSync(file, 1000, 1000);
  await new Promise((resolve) => setTimeout(resolve, 100));
  await Promise.all([byEvents(), byStatCache()]);
  fs.writeFileSync(file, "31");
  fs.utimesSync(file, 1000, 1000);
  const expected = { tree: (await fullRead()).tree, filesRead: 1 };
  expect([await byEvents(), await byStatCache()]).toMatchObject([expected, expected]);
  running.close();
});

test("events that overflow the kernel's queue are not missed", async () => {
  const { root, running, byEvents, fullRead } = watched();
  await byEvents();
  await byEvents();
  for (let round = 0; round < 20_000; round++) fs.utimesSync(join(root, `bulk/0/${(round % 2) * 10}`), round, round);
  fs.writeFileSync(join(root, "bulk/5/5"), "after the queue was full");
  await new Promise((resolve) => setTimeout(resolve, 50));
  expect(await byEvents()).toMatchObject({ tree: (await fullRead()).tree, source: "stats" });
  running.close();
});

test("a merge keeps both sides' edits when they are apart", () => {
  const edit = fc.record({
    at: fc.nat(8),
    removed: fc.nat(2),
    added: fc.array(fc.constantFrom("x\n", "\xe9\r\n"), { maxLength: 3 }),
  });
  const half = (name) => Array.from({ length: 12 }, (_, index) => `${name}${index}\n`);
  const edited = (name, { at, removed, added }) => half(name).toSpliced(at, removed, ...added);
  const bytes = (...parts) => Buffer.from(parts.flat().join(""), "latin1");
  fc.assert(
    fc.property(edit, edit, (top, bottom) => {
      const merged = mergeThreeWay(
        bytes(half("a"), half("b")),
        bytes(edited("a", top), half("b")),
        bytes(half("a"), edited("b", bottom)),
      );
      expect(merged).toEqual(bytes(edited("a", top), edited("b", bottom)));
    }),
  );
});
