import fs from "node:fs";
import { join } from "node:path";
import { expect } from "vitest";
import { sys } from "../../src/disk/sys.js";
import { BelayError, openHome } from "../../src/index.js";
import { snapshot } from "../support/files.js";
import { scratch } from "../support/sandbox.js";
import { reboot, SimulatedDisk, WRITE_BACKS } from "./simulated-disk.js";

/** `npm run torture` tries every case; `npm test` a seeded part. */
export const IS_LONG_RUN = process.env.BELAY_TEST_TORTURE === "1";

/**
 * A scenario is `{ prepare(world), operations: { name: (world) => ... }, check(world, isDone) }`. `check` sees a newly
 * opened home, and `isDone(name)` tells which operations had been acknowledged. The one after those may be half done.
 */
class World {
  constructor(base) {
    Object.assign(this, { base, dir: join(base, "home"), root: join(base, "shop-a"), facts: {} });
  }

  async open() {
    this.home = await openHome({ dir: this.dir, userHome: this.base });
    this.project = await this.home.project(this.root);
    return this;
  }

  /** Changes the workspace as a step's command would, in the worst way: for good, at once. */
  change(work) {
    work();
    this.disk?.settle(this.root);
  }
}

async function withoutRealSyncs(work) {
  const real = { ...sys };
  Object.assign(sys, { sync() {}, syncData() {}, async syncAsync() {} });
  try {
    return await work();
  } finally {
    Object.assign(sys, real);
  }
}

async function prepared(scenario) {
  const world = new World(scratch());
  fs.mkdirSync(world.root);
  await withoutRealSyncs(async () => {
    await scenario.prepare?.(world);
    await world.home?.close();
  });
  const disk = new SimulatedDisk(world.base);
  const image = disk.image();
  disk.stop();
  return { world, image };
}

/** Reboots into the image, and checks the scenario's own promises and the invariants that hold for every home. */
function checkImage(scenario, { base, facts }, image, done) {
  reboot(image);
  const names = Object.keys(scenario.operations);
  return withoutRealSyncs(async () => {
    const world = Object.assign(await new World(base).open(), { facts });
    try {
      const transcripts = image.filter(([path]) => /\/home\/projects\/.*\.jsonl$/.test(path));
      const listing = await world.home.listSessions({ limit: 0 });
      fs.rmSync(join(world.dir, "cache"), { recursive: true, force: true });
      expect(await world.home.listSessions({ limit: 0 }), "deleting the cache changes no answer").toEqual(listing);
      for (const { id, cwd } of listing) {
        const { records } = await world.home.readSession(id, { full: true });
        if (!scenario.movesProjects) for (const record of records) expect(record.cwd, "projects never mix").toBe(cwd);
      }
      await scenario.check(world, (name) => names.indexOf(name) < done && names.includes(name));
      for (const [path, , , content] of transcripts) {
        if (fs.existsSync(path))
          expect(fs.readFileSync(path, "latin1").startsWith(content), "transcripts only grow").toBe(true);
      }
      const open = Object.entries(snapshot(world.dir)).filter(
        ([, entry]) => !/^(file [67]00|folder 700|link)/.test(entry),
      );
      expect(open, "the home is private").toEqual([]);
    } finally {
      await world.home.close();
    }
  });
}

function violation(where, error) {
  return new Error(`${where}: ${error.message}`, { cause: error });
}

/** Cuts the power before each disk call and after each operation. Throws at the first violation. */
export async function sweepPowerLoss(scenario, { withoutSync = undefined, isChosen = () => true } = {}) {
  const { world } = await prepared(scenario);
  const crashes = new Map();
  let done = 0;
  const capture = () => {
    for (const [name, writeBack] of Object.entries(WRITE_BACKS)) {
      const image = world.disk.image(writeBack);
      // Temporary files, caches and lock files come and go without bearing on any answer.
      const key = JSON.stringify([done, image.filter(([path]) => !/\/home\/(.*\.tmp|locks\/.*)$/.test(path))]);
      if (!crashes.has(key))
        crashes.set(key, { image, done, where: `call ${world.disk.calls}, with ${name} written back` });
    }
  };
  world.disk = new SimulatedDisk(world.base, { onCall: capture, withoutSync });
  try {
    await world.open();
    for (const operation of Object.values(scenario.operations)) {
      await operation(world);
      done++;
      capture();
    }
  } finally {
    world.disk.stop();
    await withoutRealSyncs(() => world.home?.close());
  }
  const chosen = [...crashes.values()].filter((_, index) => isChosen(index));
  for (const crash of chosen) {
    await checkImage(scenario, world, crash.image, crash.done).catch((error) => {
      throw violation(`power lost during "${Object.keys(scenario.operations)[crash.done]}" at ${crash.where}`, error);
    });
  }
  return { states: chosen.length, calls: world.disk.calls, syncSites: world.disk.syncSites };
}

/**
 * Makes each disk call fail in turn. The operation must fail with a typed error or do without, leave a home that
 * passes the checks, and work when it is tried again. At the end the power goes, and nothing may be missing.
 */
export async function sweepFaults(scenario, fault, isChosen) {
  const { world: first, image: start } = await prepared(scenario);
  let runs = 0;
  for (let target = 0, isReached = true; isReached; target++) {
    if (!isChosen(target)) continue;
    reboot(start);
    const world = Object.assign(new World(first.base), { facts: structuredClone(first.facts) });
    let eligible = 0;
    const onCall = (name) => ((fault !== "short" || name === "write") && eligible++ === target ? fault : undefined);
    world.disk = new SimulatedDisk(world.base, { onCall });
    const states = [];
    const operations = [() => world.open(), ...Object.values(scenario.operations)];
    try {
      for (const [index, operation] of operations.entries()) {
        try {
          await operation(world);
        } catch (error) {
          if (!(error instanceof BelayError) || fault === "short") throw error;
          expect(error.message).toContain(fault);
          states.push([world.disk.image(() => ({ entries: true, data: true })), Math.max(index - 1, 0)]);
          await operation(world, { isRetry: true });
        }
      }
      states.push([world.disk.image(), operations.length - 1]);
    } catch (error) {
      throw violation(`${fault} at call ${target}`, error);
    } finally {
      world.disk.stop();
      await withoutRealSyncs(() => world.home?.close());
    }
    isReached = eligible > target;
    runs += isReached;
    for (const [image, done] of states) {
      await checkImage(scenario, world, image, done).catch((error) => {
        throw violation(`after ${fault} at call ${target}, with ${done} operations done`, error);
      });
    }
  }
  return runs;
}
