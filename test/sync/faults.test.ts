import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Encrypter, identityToRecipient } from "age-encryption";
import { expect, test, vi } from "vitest";
import { isLocked } from "../../src/disk/lock.js";
import { pusherLock } from "../../src/sync/due.js";
import { AutoPush } from "../../src/sync/index.js";
import { readKey } from "../../src/sync/key.js";
import { together } from "../../src/sync/together.js";
import { exchange, fleet, withServer } from "./support.js";

const server = withServer();
const eventually = (check) => vi.waitFor(check, { timeout: 60_000, interval: 200 });

/** A session of three pieces and a parcel. */
async function large() {
  const all = await fleet(server);
  const big = randomBytes(26_000_000);
  const [a, b] = [await all.machine({ "big.bin": big }), await all.machine()];
  const id = await a.turn(undefined, "remove it", { "big.bin": null });
  async function expectWhole() {
    expect(await b.prompts(id)).toEqual(["remove it"]);
    expect(fs.readdirSync(join((await b.project.findSession(id)).file, "..")).sort()).toEqual([
      `${id}.jsonl`,
      "project.json",
    ]);
    await b.rewind(id);
    expect(fs.readFileSync(b.path("big.bin")).equals(big)).toBe(true);
  }
  return { ...all, a, b, id, expectWhole };
}

/** Calls `act` while the second large piece is under way. */
function duringSecondPiece(proxy, method, act) {
  let count = 0;
  proxy[method === "PUT" ? "onRequest" : "onResponse"] = (request) => {
    if (request.method !== method || !request.url.includes("/data/") || ++count !== 2) return;
    const start = proxy.bytes;
    void (async () => {
      while (proxy.bytes === start) await sleep(0);
      act();
    })();
  };
}

test("a client killed in a push or a pull loses nothing, and the next run sends only the rest", async () => {
  const { a, b, proxy, expectWhole } = await large();
  const pushing = a.cli(["sync", "push"]);
  duringSecondPiece(proxy, "PUT", () => pushing.child.kill("SIGKILL"));
  expect((await pushing).status).toBe(null);
  expect((await b.sync.pull()).sessions).toEqual([]);
  expect((await a.sync.push()).sentBytes).toBeLessThan(18_000_000);

  const pulling = b.cli(["sync", "pull"]);
  duringSecondPiece(proxy, "GET", () => pulling.child.kill("SIGKILL"));
  expect((await pulling).status).toBe(null);
  expect(await b.home.listSessions()).toEqual([]);
  await b.sync.pull();
  await expectWhole();
});

test("a server killed in a push or a pull gives a clear error, and the next run finishes", async () => {
  const { a, b, proxy, expectWhole } = await large();
  for (const [box, command, method] of [
    [a, "push", "PUT"],
    [b, "pull", "GET"],
  ]) {
    duringSecondPiece(proxy, method, server.kill);
    const { status, stderr } = await box.cli(["sync", command]);
    await server.kill();
    await server.start();
    expect(stderr).toMatch(/^belay: Cannot reach http:\/\/127\.0\.0\.1:\d+: .*the next run goes on from here\n$/);
    expect(status).toBe(1);
    await eventually(() => box.sync[command]());
  }
  await expectWhole();
}, 300_000);

test("a parcel whose answer was lost doubles nothing", async () => {
  const { machine, proxy, parcels } = await fleet(server);
  const [a, b] = [await machine(), await machine()];
  const id = await a.turn(undefined, "one");
  await a.sync.push();
  await a.turn(id, "two");
  proxy.onResponse = ({ method }) => method === "PUT" && "drop";
  await expect(a.sync.push()).rejects.toMatchObject({ code: "REMOTE_ERROR" });
  proxy.onResponse = () => {};
  await a.turn(id, "three");
  await exchange(a, b);
  expect(await parcels()).toHaveLength(3);
  const shared = async (box) =>
    (await box.records(id)).filter(({ type, phase }) => type !== "belay-imported" && phase !== "resolved");
  expect((await shared(b)).map(({ type }) => type)).toEqual((await shared(a)).map(({ type }) => type));
  expect(await b.prompts(id)).toEqual(["one", "two", "three"]);
});

test("listings of more than 1,000 keys", async () => {
  const { machine, proxy, parcels } = await fleet(server);
  const [a, b] = [await machine(), await machine()];
  const long = await a.turn(undefined, "long");
  await a.inSession(long, async (session) => {
    for (let turn = 0; turn < 520; turn++) {
      await session.prompt(`${turn}`);
      await a.sync.push();
    }
  });
  await together([...Array(530).keys()], async (number) => {
    const session = await a.project.startSession();
    await session.prompt(`session ${number}`);
    await session.close();
  });
  await a.sync.push();
  expect(await parcels()).toHaveLength(1050);
  proxy.requests.length = 0;
  expect((await b.sync.pull()).sessions).toHaveLength(531);
  expect(proxy.requests.filter(({ url }) => url.includes("list-type"))).toHaveLength(2);
  expect(await b.prompts(long)).toEqual(await a.prompts(long));
  expect(await b.sync.pull()).toMatchObject({ sessions: [], requests: 3 });
}, 300_000);

test("a wrong key, a missing bucket and wrong credentials each get a clear error, and write nothing", async () => {
  const { machine, prefix } = await fleet(server);
  const [a, b] = [await machine(), await machine()];
  await a.turn(undefined, "one");
  await a.sync.push();
  await b.turn(undefined, "two");
  const before = await server.keys(prefix);
  async function expectFailure(code, message, env) {
    for (const command of ["push", "pull", "status"]) {
      const { status, json } = await b.cli(["sync", command, "--json"], env);
      expect([status, json().error]).toEqual([1, { code, message: expect.stringMatching(message) }]);
    }
  }
  await expectFailure("REMOTE_ERROR", /refused to read .*check the AWS credentials/, {
    AWS_SECRET_ACCESS_KEY: "wrong",
  });
  fs.rmSync(join(b.dir, "sync", "key.txt"));
  await b.sync.init();
  await expectFailure("WRONG_KEY", /wrong key.*--key-file/);
  await b.home.config.set("sync.url", "s3://nowhere/belay");
  await expectFailure("REMOTE_ERROR", /^There is no bucket "nowhere"/);
  expect(await server.keys(prefix)).toEqual(before);
});

test.for(["changed", "cut short", "swapped", "forged", "deleted"])(
  "an object that was %s is named, holds up no other session, and can be mended",
  async (how) => {
    const { machine, parcels } = await fleet(server);
    const [a, b] = [await machine(), await machine({ "f.txt": "3" })];
    const id = await a.turn(undefined, "one", { "f.txt": "1" });
    for (const number of ["2", "3"]) {
      await a.sync.push();
      await a.turn(id, number, { "f.txt": number });
    }
    await a.sync.push();
    const [first, second] = await parcels();
    const other = await a.turn(undefined, "other");
    await a.sync.push();

    const bytes = await server.get(second);
    const forger = new Encrypter();
    forger.addRecipient(await identityToRecipient(await readKey(join(a.dir, "sync", "key.txt"))));
    const wrong = {
      changed: bytes.map((byte, at) => (at === 400 ? byte ^ 1 : byte)),
      "cut short": bytes.subarray(0, -1),
      swapped: await server.get(first),
      forged: await forger.encrypt(`${"x".repeat(32)}{"after":[],"pieces":[]}\n`),
    }[how];
    await (wrong ? server.put(second, wrong) : server.remove(second));

    const message = expect.stringContaining(`${second} ${wrong ? "was changed or damaged" : "is missing"}`);
    await expect(b.sync.pull()).rejects.toMatchObject({ code: "DAMAGED", message });
    expect([await b.prompts(id), await b.prompts(other)]).toEqual([["one"], ["other"]]);

    expect((await a.sync.push({ verify: true })).sessions).toMatchObject([{ id }]);
    const c = await machine();
    await exchange(a, b, c);
    for (const box of [b, c]) expect(await box.prompts(id)).toEqual(["one", "2", "3"]);
    await b.rewind(id);
    await b.rewind(id);
    expect(b.read("f.txt")).toBe("1");
    expect((await a.sync.push({ verify: true })).sessions).toEqual([]);
  },
);

test("a bucket that was emptied gets everything again", async () => {
  const { machine, prefix } = await fleet(server);
  const [a, b] = [await machine(), await machine()];
  const id = await a.turn(undefined, "one");
  await a.sync.push();
  for (const key of await server.keys(prefix)) await server.remove(key);
  await exchange(a, b);
  expect(await b.prompts(id)).toEqual(["one"]);
});

test("sync.auto never makes a turn wait, and catches up after being offline", async () => {
  const { machine, proxy } = await fleet(server);
  const [a, b] = [await machine({}, { auto: true }), await machine()];
  const held = {};
  held.promise = new Promise((resolve) => Object.assign(held, { resolve }));
  proxy.onRequest = () => held.promise;
  expect(await a.cli(["run", "--", "touch", "one"])).toMatchObject({ status: 0 });
  await eventually(() => expect(proxy.requests).toHaveLength(1));
  await a.cli(["run", "--", "touch", "two"]);
  expect(proxy.requests).toHaveLength(1);
  held.resolve("drop");
  await eventually(() => expect(isLocked(pusherLock(a.dir))).toBe(false));

  proxy.onRequest = () => {};
  expect((await a.cli(["run", "--", "touch", "three"])).stderr).toContain("The last automatic push failed");
  const { id } = await a.project.findSession();
  await eventually(async () => {
    await b.sync.pull();
    expect(await b.prompts(id)).toHaveLength(3);
    expect(isLocked(pusherLock(a.dir))).toBe(false);
  });
});

test("a program that embeds Belay pushes after each turn in its own process, if sync.auto is set", async () => {
  const { machine, proxy } = await fleet(server);
  const [a, b] = [await machine(), await machine()];
  const errors = [];
  const auto = new AutoPush(a.home, (error) => errors.push(error.code));
  const afterTurns = () => {
    for (let turn = 0; turn < 5; turn++) auto.afterTurn(a.project);
    return auto.idle();
  };
  const id = await a.turn(undefined, "one");
  await afterTurns();
  expect(proxy.requests).toEqual([]);

  await a.home.config.set("sync.auto", true);
  proxy.onRequest = () => "drop";
  await afterTurns();
  expect(errors).toEqual(["REMOTE_ERROR"]);
  proxy.onRequest = () => {};
  await auto.pushDue();
  await b.sync.pull();
  expect(await b.prompts(id)).toEqual(["one"]);
});

test("sync.auto pushes a hooked client's turn when it stops", async () => {
  const { machine } = await fleet(server);
  const [a, b] = [await machine({}, { auto: true }), await machine()];
  for (const hook_event_name of ["UserPromptSubmit", "Stop"])
    a.belay(["hook"], { input: JSON.stringify({ hook_event_name, session_id: "hooked", cwd: a.root, prompt: "one" }) });
  await eventually(async () => {
    await b.sync.pull();
    expect(await b.prompts("hooked")).toEqual(["one"]);
    expect(isLocked(pusherLock(a.dir))).toBe(false);
  });
});
