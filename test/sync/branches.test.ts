import fc from "fast-check";
import { expect, test } from "vitest";
import { exchange, fleet, withServer } from "./support.js";

const server = withServer();

/** Two machines that share one turn, and then each take one of their own. */
async function diverged() {
  const { machine } = await fleet(server);
  const [a, b] = [await machine({ "f.txt": "start" }), await machine({ "f.txt": "shared" })];
  const id = await a.turn(undefined, "shared", { "f.txt": "shared" });
  await exchange(a, b);
  await a.turn(id, "a1", { "f.txt": "from a", "a.txt": "a" });
  await b.turn(id, "b1", { "f.txt": "from b", "b.txt": "b" });
  return { a, b, id, machine, pulls: await exchange(a, b) };
}

test("two machines that extend one session keep both branches, and each stays on its own", async () => {
  const { a, b, id, pulls } = await diverged();
  expect(pulls).toMatchObject([{ sessions: [{ diverged: true }] }, { sessions: [{ diverged: true }] }]);
  expect([await a.branches(id), await b.branches(id)]).toEqual([
    ["Did a1", "Did b1"],
    ["Did b1", "Did a1"],
  ]);
  expect((await a.cli(["branches", id])).stdout).toMatch(/Did a1.*Did b1/s);
  await b.turn(id, "b2");
  await exchange(a, b);
  await a.turn(id, "a2");
  await exchange(a, b);
  expect([await a.prompts(id), await b.prompts(id)]).toEqual([
    ["shared", "a1", "a2"],
    ["shared", "b1", "b2"],
  ]);
  expect(await a.branches(id)).toEqual(["Did a2", "Did b2"]);
  for (const { home } of [a, b]) expect((await home.doctor()).problems).toEqual([]);
});

test("after that, a rewind on either side takes back only what happened there", async () => {
  const { a, b, id } = await diverged();
  a.write({ "b.txt": "b" });
  expect((await a.rewind(id)).turn.text).toBe("a1");
  expect([a.read("f.txt"), a.exists("a.txt"), a.read("b.txt")]).toEqual(["shared", false, "b"]);
  expect((await a.rewind(id)).turn.text).toBe("shared");
  await exchange(a, b);

  expect(await b.prompts(id)).toEqual(["shared", "b1"]);
  await expect(b.redo(id)).rejects.toMatchObject({ code: "NOTHING_TO_DO" });
  await b.rewind(id);
  expect([b.read("f.txt"), b.exists("b.txt")]).toEqual(["shared", false]);
  await b.rewind(id);
  expect(b.read("f.txt")).toBe("start");
  await exchange(a, b);
  await a.redo(id);
  await a.redo(id);
  expect([a.read("f.txt"), await a.prompts(id)]).toEqual(["from a", ["shared", "a1"]]);
});

test("a machine that switches to the other's branch is followed, and can ask for that branch's steps", async () => {
  const { a, b, id } = await diverged();
  const other = (await b.home.listBranches(id)).find(({ isActive }) => !isActive);
  await b.inSession(id, (session) => session.switchBranch(other.leaf));
  await b.turn(id, "b2");
  await exchange(a, b);
  expect(await a.prompts(id)).toEqual(["shared", "a1", "b2"]);

  await b.sync.pull({ id, restore: true });
  b.write({ "f.txt": "from a", "a.txt": "a" });
  await b.rewind(id);
  expect((await b.rewind(id)).turn.text).toBe("a1");
  expect([b.read("f.txt"), b.exists("a.txt")]).toEqual(["shared", false]);
});

test("a new machine starts on the branch that was pushed last, with its undo", async () => {
  const { b, id, machine } = await diverged();
  await b.turn(id, "b2");
  await b.sync.push();
  const c = await machine({ "f.txt": "from b", "b.txt": "b", "a.txt": "a" });
  await c.sync.pull();
  expect(await c.branches(id)).toEqual(["Did b2", "Did a1"]);
  await c.rewind(id);
  await c.rewind(id);
  expect([c.read("f.txt"), c.exists("b.txt"), c.exists("a.txt")]).toEqual(["shared", false, true]);
});

test("a rewind elsewhere takes the conversation back, and leaves the files here to be rewound", async () => {
  const { machine } = await fleet(server);
  const [a, b] = [await machine({ "f.txt": "0" }), await machine({ "f.txt": "2" })];
  const id = await a.turn(undefined, "one", { "f.txt": "1" });
  await a.turn(id, "two", { "f.txt": "2" });
  await exchange(a, b);
  await b.rewind(id);
  await exchange(a, b);
  expect([await a.prompts(id), a.read("f.txt")]).toEqual([["one"], "2"]);
  await a.rewind(id);
  expect([await a.prompts(id), a.read("f.txt")]).toEqual([["one"], "1"]);

  const c = await machine({ "f.txt": "1" });
  await c.sync.pull();
  await c.redo(id);
  expect([await c.prompts(id), c.read("f.txt")]).toEqual([["one", "two"], "2"]);
});

test("homes converge under concurrent pushes", async () => {
  const { machine } = await fleet(server);
  const machines = [await machine(), await machine(), await machine()];
  const id = await machines[0].turn(undefined, "shared");
  await exchange(...machines);
  await Promise.all(
    machines.map(async (box, at) => {
      await box.turn(undefined, `own ${at}`);
      for (let round = 0; round < 4; round++) {
        await box.turn(id, `${at}.${round}`, { [`${at}.txt`]: `${round}` });
        const runs = await Promise.all([box.cli(["sync", "push"]), box.sync.push(), box.sync.pull()]);
        expect(runs[0].status).toBe(0);
      }
    }),
  );
  await exchange(...machines);
  const texts = async (box) => (await box.records(id)).flatMap(({ message }) => message?.content ?? []).sort();
  for (const box of machines) {
    expect(await texts(box)).toEqual(await texts(machines[0]));
    expect(new Set(await texts(box)).size).toBe(26);
    expect(await texts(box)).toHaveLength(26);
    expect(await box.sync.status()).toMatchObject({ ahead: [], behind: [], remoteOnly: 0, upToDate: 4 });
  }
});

test("whatever the order of turns, pushes, pulls and lost caches, a pull only ever extends the conversation", async () => {
  const action = fc.tuple(fc.nat(1), fc.constantFrom("turn", "turn", "push", "pull", "push", "pull", "dropCache"));
  const property = fc.asyncProperty(fc.array(action, { minLength: 12, maxLength: 20 }), async (actions) => {
    const { machine } = await fleet(server);
    const machines = [await machine(), await machine()];
    const id = await machines[0].turn(undefined, "start");
    await exchange(...machines);
    const all = ["start"];
    for (const [who, what] of actions) {
      const box = machines[who];
      const before = await box.prompts(id);
      if (what === "turn") await box.turn(id, all[all.push(`turn ${all.length}`) - 1], { "f.txt": `${all.length}` });
      else await (what === "dropCache" ? box.dropCache() : box.sync[what]());
      expect((await box.prompts(id)).slice(0, before.length)).toEqual(before);
    }
    await exchange(...machines);
    for (const box of machines) {
      const records = await box.records(id);
      const prompts = records.filter(({ type }) => type === "user").map(({ message }) => message.content);
      expect(prompts.sort()).toEqual(all.toSorted());
      expect(records.filter(({ type }) => type === "summary")).toHaveLength(all.length);
      for (const { isActive, steps } of (await box.home.review(id)).turns()) expect(steps).toBe(isActive ? 1 : 0);
    }
  });
  await fc.assert(property, { numRuns: 6 });
});
