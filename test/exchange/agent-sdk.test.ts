import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { createSessionStore } from "../../src/exchange/agent-sdk.js";
import { encodeProjectPath } from "../../src/transcript/layout.js";
import { WITH_PEERS, withSdk } from "../support/peers.js";
import { sandbox } from "../support/sandbox.js";
import { textsOf } from "../support/sessions.js";
import { clientSession } from "./support.js";

const key = { projectKey: "proj", sessionId: "one" };
const prompt = (cwd, uuid) => ({ type: "user", uuid, parentUuid: null, cwd, message: { role: "user", content: uuid } });

test("appends keep their order, and a uuid is stored once, whichever store sent it", async () => {
  const { home } = await sandbox().open();
  const [store, other] = [createSessionStore(home), createSessionStore(home)];
  const entries = Array.from({ length: 20 }, (_, n) => ({ type: "x", uuid: `u${n}` }));
  await Promise.all(entries.map((entry) => store.append(key, [entry, entry])));
  await other.append(key, [entries[0], { type: "x", uuid: "late" }, { type: "tag" }]);
  await store.append(key, [{ type: "x", uuid: "late" }, { type: "tag" }]);
  expect(await store.load(key)).toEqual([...entries, { type: "x", uuid: "late" }, { type: "tag" }, { type: "tag" }]);
  await other.delete(key);
  await other.append(key, [{ type: "x", text: "long".repeat(1000) }]);
  await store.append(key, [entries[0]]);
  expect(await store.load(key)).toHaveLength(2);
});

test("what it stores are Belay's sessions, and paths with one key stay apart", async () => {
  const { home } = await sandbox().open();
  const store = createSessionStore(home);
  const projectKey = encodeProjectPath("/a/b");
  await store.append({ projectKey, sessionId: "one" }, [prompt("/a/b", "first")]);
  await store.append({ projectKey, sessionId: "two" }, [prompt("/a-b", "second")]);
  await store.append({ projectKey, sessionId: "two", subpath: "subagents/agent-7" }, [prompt("/a-b", "helper")]);
  expect((await home.listProjects()).map(({ path }) => path).sort()).toEqual(["/a-b", "/a/b"]);
  expect(textsOf((await home.readSession("two", { agent: "7" })).records)).toEqual(["helper"]);
  expect((await store.listSessionSummaries(projectKey)).map(({ data }) => data.firstPrompt)).toEqual([
    "first",
    "second",
  ]);
});

test("no key leads out of the home", async () => {
  const box = sandbox();
  const store = createSessionStore((await box.open()).home);
  const odd = { projectKey: "../..", sessionId: "one", subpath: "../../../é x" };
  await store.append(odd, [{ type: "x" }]);
  expect([await store.load(odd), await store.listSubkeys(odd)]).toEqual([[{ type: "x" }], [odd.subpath]]);
  expect(fs.readdirSync(box.base).sort()).toEqual(["home", "shop", "user"]);
  expect(fs.readdirSync(join(box.dir, "projects"))).toEqual(["%2E.%2F.."]);
  for (const wrong of [{ sessionId: "../x" }, { subpath: "" }, { projectKey: "" }])
    await expect(store.append({ ...key, ...wrong }, [{ type: "x" }])).rejects.toMatchObject({ code: "INVALID_INPUT" });
});

describe.skipIf(!WITH_PEERS)("with the Agent SDK", () => {
  test("its conformance suite passes, with every optional method present", async () => {
    const box = sandbox();
    const source = `
      let count = 0;
      const make = async () => createSessionStore(await belay.openHome({ dir: "${box.base}/home" + count++ }));
      const tests = [];
      testing.runSessionStoreConformance(make, { test: (name, run) => tests.push(run) });
      for (const run of tests) await run();
      const store = await make();
      const methods = [store.listSessions, store.listSessionSummaries, store.delete, store.listSubkeys];
      console.log(JSON.stringify([tests.length, methods.map((method) => typeof method)]));`;
    expect(JSON.parse(await withSdk(box, source))).toEqual([14, Array(4).fill("function")]);
  });

  test("it lists and reads a session from this store as from its own", async () => {
    const box = sandbox();
    const client = clientSession(box);
    client.prompt("<command-name>/model</command-name>");
    client.prompt(`Name\nthe shop ${"well ".repeat(60)}`, {}, { gitBranch: "main" });
    client.say("Fruitful");
    client.write({ type: "tag", tag: "naming" });
    const source = `
      const stores = [createSessionStore(await belay.openHome({ dir: "${box.dir}" })), new sdk.InMemorySessionStore()];
      const seen = [];
      for (const sessionStore of stores) {
        const options = { dir: "${box.root}", sessionStore };
        await sdk.importSessionToStore("${client.id}", sessionStore, options);
        const [{ lastModified, ...info }] = await sdk.listSessions(options);
        seen.push({ info, messages: await sdk.getSessionMessages("${client.id}", options) });
      }
      console.log(JSON.stringify(seen));`;
    const [ours, its] = JSON.parse(await withSdk(box, source, { CLAUDE_CONFIG_DIR: client.dir }));
    expect(ours).toEqual(its);
    expect([ours.info.tag, ours.messages.length]).toEqual(["naming", 3]);
  });
});
