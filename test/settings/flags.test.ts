import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { sandbox } from "../support/sandbox.js";

async function serve(answer) {
  const requests = [];
  const server = createServer((request, response) => {
    requests.push(request);
    answer(response);
  }).listen(0, "127.0.0.1");
  await once(server, "listening");
  const stop = () => server.close().closeAllConnections();
  onTestFinished(stop);
  return { url: `http://127.0.0.1:${server.address().port}/flags`, requests, stop };
}

test("a program's source is asked once per period, and its last good values outlive it", async () => {
  const box = sandbox();
  const { config } = (await box.open()).home;
  const source = vi.fn().mockResolvedValueOnce({ a: 1 }).mockRejectedValueOnce(new Error("offline"));
  expect(await config.flags({ source })).toMatchObject({ values: { a: 1 }, stale: false });
  await config.flags({ source });
  expect(source).toHaveBeenCalledTimes(1);
  expect(box.belay(["flags", "a", "--json"]).json()).toBe(1);

  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() + 3601_000 });
  onTestFinished(() => void vi.useRealTimers());
  for (const _ of [1, 2]) {
    expect(await config.flags({ source })).toMatchObject({ values: { a: 1 }, stale: true, error: "offline" });
  }
  expect(source).toHaveBeenCalledTimes(2);
  const renewed = await config.flags({ source: () => ({ b: 2 }), refresh: true });
  expect(renewed).toEqual({ values: { b: 2 }, stale: false, fetchedAt: new Date().toISOString() });
});

test("flags.url is fetched with its login, which is not stored, and still answers offline", async () => {
  const box = sandbox();
  const { config } = (await box.open()).home;
  const { url, requests, stop } = await serve((response) => response.end('{"beta": true}'));
  await config.set("flags", { url: url.replace("//", "//me:made-up@"), ttlSeconds: 0 });
  expect((await config.flags()).values).toEqual({ beta: true });
  expect(requests[0].headers.authorization).toBe(`Basic ${btoa("me:made-up")}`);
  stop();
  const offline = box.belay(["flags", "--json"]);
  expect([offline.status, offline.json()]).toMatchObject([0, { values: { beta: true }, stale: true }]);
  const [name] = fs.readdirSync(join(box.dir, "flags"));
  expect(fs.readFileSync(join(box.dir, "flags", name), "utf8") + offline.stderr).not.toContain("made-up");
  await config.set("flags.url", `${url}/other`);
  expect(box.belay(["flags", "--json"]).json().error.code).toBe("REMOTE_ERROR");
});

test.each([
  ["answered 500", (response) => response.writeHead(500).end("{}")],
  ["answered 302", (response) => response.writeHead(302, { location: "/elsewhere" }).end()],
  ["not a JSON object", (response) => response.end("<html>")],
  ["larger than 1 MB", (response) => response.write(" ".repeat(2e6))],
  ["no answer within", () => {}],
])("a bad answer replaces nothing: %s", async (message, bad) => {
  const { config } = (await sandbox().open()).home;
  const answer = vi.fn(bad).mockImplementationOnce((response) => response.end('{"a": 1}'));
  await config.set("flags.url", (await serve(answer)).url);
  await config.flags();
  const result = await config.flags({ refresh: true, timeoutMs: message === "no answer within" ? 50 : 10_000 });
  expect(result).toMatchObject({ values: { a: 1 }, error: expect.stringContaining(message) });
});

test("an untrusted project's address is never called", async () => {
  const { url, requests } = await serve((response) => response.end('{"a": 1}'));
  const { project } = await sandbox({ ".belay/settings.json": JSON.stringify({ flags: { url } }) }).open();
  expect([(await project.config.flags()).values, requests.length]).toEqual([{}, 0]);
  await project.config.trust();
  expect((await project.config.flags()).values).toEqual({ a: 1 });
});
