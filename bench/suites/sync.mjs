// One more turn of a small and of a large session, through a real S3 server. A proxy counts what crosses the wire.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { AWS_ENV, hasSeaweed, startProxy, startSeaweed, WITHOUT_SEAWEED } from "../../test/sync/seaweed.mjs";
import { BIN, LIBRARY, median, report, scratch, timeCall } from "../harness.mjs";

const ROUNDS = 5;
const REPLY_BYTES = 4000;
const WORDS = Array.from({ length: 4096 }, (_, number) =>
  (number * 2654435761).toString(36).slice(0, 3 + (number % 6)),
);

function prose(length) {
  let text = "";
  while (text.length < length) text += `${WORDS[Math.floor(Math.random() * WORDS.length)]} `;
  return text;
}

export default async function () {
  if (!hasSeaweed) return console.log(`sync: skipped, since ${WITHOUT_SEAWEED}`);
  const server = await startSeaweed();
  const proxy = await startProxy(server.endpoint);
  try {
    for (const megabytes of [1, 100]) await measure(proxy, megabytes);
  } finally {
    proxy.close();
    await server.stop();
  }
}

async function machine(proxy, prefix, keyFile) {
  const { openHome } = await import(LIBRARY);
  const { Sync } = await import(new URL("sync.js", LIBRARY));
  const [dir, root, userHome] = [join(scratch(), "home"), scratch(), scratch()];
  const env = { ...AWS_ENV, HOME: userHome, BELAY_HOME: dir };
  const home = await openHome({ dir, userHome, env });
  await home.config.set("sync", { url: `s3://sessions/${prefix}`, endpoint: proxy.endpoint, project: "shop" });
  const project = await home.project(root);
  const sync = new Sync(home, project);
  const belay = (...args) => promisify(execFile)(process.execPath, [BIN, ...args], { cwd: root, env });
  return { home, project, root, sync, belay, ...(await sync.init({ keyFile })) };
}

async function measure(proxy, megabytes) {
  const prefix = `size-${String(megabytes).padStart(3, "0")}`;
  const a = await machine(proxy, prefix);
  const b = await machine(proxy, prefix, a.keyFile);
  const session = await a.project.startSession();
  const reply = (content) => session.append({ type: "assistant", message: { role: "assistant", content } });
  let turns = 0;
  async function turn(replies) {
    await session.prompt(`Turn ${String(++turns).padStart(5, "0")}`);
    await session.step(() => fs.writeFileSync(join(a.root, "cart.ts"), `version ${turns}\n`));
    for (const content of replies) await reply(content);
    await session.flush();
  }
  while (fs.statSync(session.file).size < megabytes * 1e6)
    await turn(Array.from({ length: 50 }, () => prose(REPLY_BYTES)));

  async function cost(work) {
    const [requests, bytes] = [proxy.requests.length, proxy.bytes];
    const ms = await timeCall(work);
    return { ms, requests: proxy.requests.length - requests, bytes: proxy.bytes - bytes };
  }
  function show(job, costs) {
    const middle = (field) => median(costs.map((one) => one[field]));
    report(`${job}, ${megabytes} MB session (${middle("requests")} requests, ${middle("bytes")} bytes)`, {
      belay: middle("ms"),
    });
  }
  show("first push", [await cost(() => a.sync.push())]);
  show("first pull", [await cost(() => b.sync.pull())]);

  const costs = { push: [], pull: [], "belay sync push": [] };
  const same = WORDS.join(" ").slice(0, REPLY_BYTES);
  for (let round = 0; round < ROUNDS; round++) {
    await turn([same]);
    costs["belay sync push"].push(await cost(() => a.belay("sync", "push")));
    await b.sync.pull();
    await turn([same]);
    costs.push.push(await cost(() => a.sync.push()));
    costs.pull.push(await cost(() => b.sync.pull()));
  }
  for (const [job, list] of Object.entries(costs)) show(`${job} of one more turn`, list);

  await session.close();
  const uuids = async ({ home }) => (await home.readSession(session.id)).records.map(({ uuid }) => uuid);
  assert.deepEqual(await uuids(b), await uuids(a));
  fs.writeFileSync(join(b.root, "cart.ts"), `version ${turns}\n`);
  await (await b.home.resumeSession(session.id)).rewind();
  assert.equal(fs.readFileSync(join(b.root, "cart.ts"), "utf8"), `version ${turns - 1}\n`);
  await Promise.all([a.home.close(), b.home.close()]);
}
