import fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { isLocked } from "../../src/disk/lock.js";
import { snapshot } from "../support/files.js";
import { sandbox } from "../support/sandbox.js";
import { expectSendable, inChild } from "../support/sessions.js";
import { IS_LONG_RUN } from "./harness.js";

const KILLS_PER_HOME = IS_LONG_RUN ? 25 : 12;
const HOMES = IS_LONG_RUN ? 40 : 1;

/** A whole workspace tells its generation by every file's content, and by a folder's name. */
const generation = (name) => ({
  ...Object.fromEntries(Array.from({ length: 12 }, (_, n) => [`src/${n % 3}/${n}`, name])),
  [`only-${name}/file`]: name,
});

/** Says what it is about to do, and what has been acknowledged. */
const workload = (choices, run) => `
  const generation = ${generation};
  const session = await project.resumeSession("main");
  const current = () => fs.readFileSync("src/0/0", "utf8");
  const unlessDone = (error) => { if (error.code !== "NOTHING_TO_DO") throw error; };
  const record = (size) => session.append({ type: "assistant", message: { role: "assistant", content: "x".repeat(size) } });
  const actions = {
    append: async () => say("stored " + (await record(1000)).uuid),
    large: async () => say("stored " + (await record(1e6)).uuid),
    compact: async () => say("stored " + (await session.compact("so far")).uuid),
    async turn(name) {
      say("stored " + (await session.prompt(name)).uuid);
      await session.step(() => {
        fs.rmSync("only-" + current(), { recursive: true });
        for (const [path, text] of Object.entries(generation(name))) {
          fs.mkdirSync(path.replace(/\\/[^/]*$/, ""), { recursive: true });
          fs.writeFileSync(path, text);
        }
      });
    },
    rewind: () => session.rewind({ force: true }).catch(unlessDone),
    async redo() {
      await session.rewind({ force: true }).then(() => session.redo(), unlessDone);
    },
    async setting(name) {
      await project.config.set("model", name);
      say("set " + name);
    },
    async cleanup() {
      const other = await project.startSession();
      await other.step(() => fs.writeFileSync("../outside", String(Math.random())), { paths: ["../outside"] });
      await other.close();
      await home.removeSession(other.id);
      await home.upkeep.gc();
    },
  };
  for (let count = 0; ; count++) {
    const action = ${JSON.stringify(choices)}[count % ${choices.length}];
    say("doing " + action + " " + current());
    await actions[action]("g${run}x" + count);
  }`;

test("SIGKILL at any moment loses no record, halves no restore and leaves no lock", {
  timeout: 3_600_000,
}, async () => {
  const action = fc.constantFrom(
    "append",
    "large",
    "compact",
    "turn",
    "turn",
    "turn",
    "rewind",
    "rewind",
    "redo",
    "setting",
    "cleanup",
  );
  const runs = fc.sample(
    fc.tuple(fc.array(action, { minLength: 20, maxLength: 20 }), fc.noBias(fc.nat(150))),
    HOMES * KILLS_PER_HOME,
  );
  const tally = { records: 0 };
  let box;
  let acknowledged;
  for (const [run, [choices, delay]] of runs.entries()) {
    if (run % KILLS_PER_HOME === 0) {
      if (box) fs.rmSync(box.dir, { recursive: true });
      box = sandbox(generation("start"));
      acknowledged = [];
      await (await (await box.open()).project.startSession({ id: "main" })).close();
    }
    const child = inChild(box, workload(choices, run));
    await child.firstLine();
    await sleep(delay);
    await child.kill();
    expect((await child.exited)[1], "the workload itself failed").toBe("SIGKILL");
    const said = (word) =>
      child
        .lines()
        .map((line) => line.split(" "))
        .filter(([first]) => first === word);
    acknowledged.push(...said("stored").map(([, uuid]) => uuid));
    const [, doing, before] = said("doing").at(-1);
    tally[doing] = (tally[doing] ?? 0) + 1;
    tally.records += said("stored").length;

    for (const name of fs.readdirSync(join(box.dir, "locks")))
      expect(isLocked(join(box.dir, "locks", name)), name).toBe(false);
    const { home, project } = await box.open();
    const session = await project.resumeSession("main");
    const text = fs.readFileSync(session.file, "latin1");
    const stored = new Set(
      text.split("\n").flatMap((line) => (line.endsWith("}") ? (line.match(/"uuid":"([^"]+)"/)?.[1] ?? []) : [])),
    );
    expect(acknowledged.filter((uuid) => !stored.has(uuid))).toEqual([]);
    expect(
      (await home.readSession("main", { full: true })).damage.filter(({ reason }) => reason.includes("parent")),
    ).toEqual([]);
    expectSendable(await session.messages());

    const interrupted = (await session.turns()).at(-1);
    if (doing === "turn" && interrupted?.isActive && interrupted.openSteps.length > 0) {
      await session.rewind({ force: true });
      expect(box.read("src/0/0")).toBe(before);
    }
    await session.step(() => {}, { paths: [] });
    const files = Object.entries(snapshot(box.root)).filter(([, entry]) => entry.startsWith("file"));
    expect(Object.fromEntries(files.map(([path, entry]) => [path.slice(1), entry.split(" ")[2]]))).toEqual(
      generation(box.read("src/0/0")),
    );
    const { values, problems } = await project.config.settings();
    expect(problems).toEqual([]);
    if (said("set").length > 0 && doing !== "setting") expect(values.model).toBe(said("set").at(-1)[1]);
    await home.close();
  }
  if (IS_LONG_RUN)
    console.log(`${runs.length} kills; acknowledged records, and what was under way: ${JSON.stringify(tally)}`);
});
