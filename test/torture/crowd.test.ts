import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.js";
import { inChild, textsOf } from "../support/sessions.js";
import { IS_LONG_RUN } from "./harness.js";

const WRITERS = 16;
const SECONDS = IS_LONG_RUN ? 60 : 3;

/** Each writer owns one folder of a project that it shares with three others, and checks every rewind itself. */
const writer = (name) => `
  import assert from "node:assert/strict";
  const session = await project.startSession({ id: "${name}" });
  const files = Array.from({ length: 9 }, (_, n) => "${name}/" + n);
  const write = (text) => files.forEach((file) => fs.writeFileSync(file, file + text));
  const holds = (text) => files.forEach((file) => assert.equal(fs.readFileSync(file, "utf8"), file + text));
  fs.mkdirSync("${name}");
  write(0);
  let turn = 0;
  for (const end = Date.now() + ${SECONDS * 1000}; Date.now() < end || turn < 2; ) {
    await session.prompt("${name} " + ++turn);
    await session.step(() => write(turn), turn % 2 ? { paths: files } : {});
    await project.config.set("env.${name}", String(turn));
    await session.rewind({ only: ["${name}"], force: true });
    holds(turn - 1);
    await session.redo({ force: true });
    holds(turn);
  }
  await session.close();
  say(turn);`;

/** Keeps making garbage and collecting it, so that packs are rewritten under the writers' feet. */
const cleaner = (roots) => `
  let rounds = 0;
  for (const end = Date.now() + ${SECONDS * 1000}; Date.now() < end; rounds++) {
    const root = ${JSON.stringify(roots)}[rounds % ${roots.length}];
    const session = await (await home.project(root)).startSession();
    fs.writeFileSync(root + "/garbage", String(rounds));
    await session.step(() => {});
    await session.close();
    await home.removeSession(session.id);
    const { problems } = await home.upkeep.gc();
    if (problems.length > 0) throw new Error(problems[0]);
  }
  say(rounds);`;

test("16 writers on one home, four to a project, beside cleanup: nothing is lost or mixed", {
  timeout: 900_000,
}, async () => {
  const box = sandbox();
  const roots = ["a-b", "a_b", "a.b", "a b"].map((name) => join(box.base, name));
  for (const root of roots) fs.mkdirSync(root);
  const writers = Array.from({ length: WRITERS }, (_, index) => {
    const [name, root] = [`W${index}`, roots[index % roots.length]];
    return { name, root, child: inChild({ ...box, root }, writer(name)) };
  });
  const cleanup = inChild(box, cleaner(roots));
  for (const { exited } of [cleanup, ...writers.map(({ child }) => child)]) expect((await exited)[0]).toBe(0);

  const { home } = await box.open();
  let total = 0;
  for (const { name, root, child } of writers) {
    const turns = Number(child.lines()[0]);
    total += turns;
    const project = await home.project(root);
    expect((await project.listSessions()).map(({ id }) => id)).toContain(name);
    expect((await home.config.settings()).values.env[name]).toBe(String(turns));
    const { records, damage } = await home.readSession(name);
    expect([textsOf(records), damage]).toEqual([Array.from({ length: turns }, (_, turn) => `${name} ${turn + 1}`), []]);
    await (await home.resumeSession(name)).rewind({ to: records[0].uuid, only: [name], force: true });
    expect(fs.readFileSync(join(root, name, "8"), "utf8")).toBe(`${name}/80`);
  }
  expect((await home.listProjects()).map(({ sessions }) => sessions)).toEqual([4, 4, 4, 4]);
  if (IS_LONG_RUN) console.log(`${total} turns, each rewound and redone, beside ${cleanup.lines()[0]} cleanups`);
});
