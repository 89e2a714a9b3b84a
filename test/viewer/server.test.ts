import { once } from "node:events";
import fs from "node:fs";
import { request } from "node:http";
import { expect, test } from "vitest";
import { sandbox, writeFiles } from "../support/sandbox.js";
import { chainOf, jsonLines, record, serve, servedRecords, servedShop } from "./support.js";

async function ask({ port }, path, headers = {}, body = undefined) {
  const sent = request({ host: "127.0.0.1", port, path, headers, method: body ? "POST" : "GET" }).end(body);
  const [response] = await once(sent, "response");
  return { status: response.statusCode, headers: response.headers, text: (await response.toArray()).join("") };
}

test.each(["SIGINT", "SIGTERM"])("prints its address once, and ends cleanly on %s", async (signal) => {
  const { child, output, url, api } = await serve(sandbox());
  expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/\?token=[\w-]{32}$/);
  expect(await api("/sessions")).toEqual([]);
  child.kill(signal);
  expect(await once(child, "close")).toEqual([0, null]);
  expect(output).toEqual({ stdout: `${JSON.stringify({ url })}\n`, stderr: "" });
});

test.skipIf(!fs.existsSync("/proc/net/tcp"))("listens on 127.0.0.1 alone", async () => {
  const { port } = await serve(sandbox());
  const listening = new RegExp(`(\\w+):${Number(port).toString(16).toUpperCase().padStart(4, "0")} \\w+:0000 0A`, "g");
  const tables = ["/proc/net/tcp", "/proc/net/tcp6"].filter(fs.existsSync).map((file) => fs.readFileSync(file, "utf8"));
  expect([...tables.join("").matchAll(listening)].map(([, address]) => address)).toEqual(["0100007F"]);
});

test("says why it cannot start", async () => {
  const box = sandbox();
  const { port } = await serve(box);
  expect(box.belay(["ui", "--port", port])).toMatchObject({ status: 1, stderr: expect.stringContaining("is in use") });
  expect(box.belay(["ui", "--port", "70000"]).status).toBe(2);
  expect(box.belay(["ui", "--from", box.path("absent")], { timeout: 20_000 }).status).toBe(1);
});

test("gives nothing away without the token of this run", async () => {
  const viewer = await servedShop();
  const other = await serve(viewer);
  const paths = [
    "/",
    "/api/sessions",
    "/api/home",
    "/api/search?text=cart",
    `/api/sessions/${viewer.shop.id}/timeline?before=9`,
  ];
  for (const path of [...paths, `/api/sessions?token=${viewer.token}`, `/?token=${other.token}`]) {
    for (const headers of [{}, { Authorization: `Bearer ${other.token}` }, { Cookie: `token=${viewer.token}` }]) {
      const { status, text } = await ask(viewer, path, headers);
      expect([path, status]).toEqual([path, 401]);
      expect(text).not.toMatch(/cart|shop/);
    }
  }
  const { status, headers } = await ask(viewer, `/?token=${viewer.token}`);
  expect(status).toBe(200);
  expect(headers).not.toHaveProperty("set-cookie");
  expect(headers).toMatchObject({ "referrer-policy": "no-referrer", "cache-control": "no-store" });
  expect(headers["content-security-policy"]).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
  expect(headers["content-security-policy"]).not.toMatch(/unsafe|\*|http/);
});

test("refuses another Host or Origin, even with the token", async () => {
  const viewer = await servedShop();
  const { port, token, origin, shop } = viewer;
  const Authorization = `Bearer ${token}`;
  const path = `/api/sessions/${shop.id}/restore`;
  const { digest } = await viewer.api(`/sessions/${shop.id}/restore`, { action: "rewind" });
  const rewind = JSON.stringify({ action: "rewind", expect: digest });
  const foreign = [
    { Host: `viewer.example:${port}` },
    { Host: `127.0.0.1.example:${port}` },
    { Origin: "https://viewer.example" },
    { Origin: `http://127.0.0.1:${Number(port) + 1}` },
    { Origin: "null" },
  ];
  for (const headers of foreign) {
    expect((await ask(viewer, `/?token=${token}`, headers)).status).toBe(403);
    expect((await ask(viewer, path, { ...headers, Authorization }, rewind)).status).toBe(403);
  }
  expect(viewer.exists("src/money.ts")).toBe(true);
  expect((await ask(viewer, path, { Origin: origin, Authorization }, rewind)).status).toBe(200);
  expect(viewer.exists("src/money.ts")).toBe(false);
});

test("answers bad requests with an error, and goes on", async () => {
  const { api, shop, output } = await servedShop();
  const codeOf = async (path, body) => (await api(path, body)).error?.code;
  expect(await codeOf("/sessions/..%2F..%2Fversion/timeline")).toBe("SESSION_NOT_FOUND");
  expect(await codeOf(`/sessions/${shop.id}/timeline?agent=../${shop.id}`)).toBe("NOT_FOUND");
  expect(await codeOf(`/sessions/${shop.id}/timeline?before=-1`)).toBe("INVALID_INPUT");
  expect(await codeOf("/usage?since=soon")).toBe("INVALID_INPUT");
  for (const body of [{ action: "close" }, { action: "rewind", except: "a" }, { action: "rewind", scope: "all" }, [1]])
    expect(await codeOf(`/sessions/${shop.id}/restore`, body)).toBe("INVALID_INPUT");
  expect(output.stderr).toBe("");
});

test("previews what the command line previews, and holds the session no longer", async () => {
  const { api, shop, belay, home } = await servedShop();
  const stored = fs.readFileSync(shop.file);
  const previews = await Promise.all([1, 2, 3].map(() => api(`/sessions/${shop.id}/restore`, { action: "rewind" })));
  const { digest } = belay(["rewind", "--dry-run", "--json"]).json();
  expect(previews.map((preview) => preview.digest)).toEqual([digest, digest, digest]);
  expect(fs.readFileSync(shop.file)).toEqual(stored);
  await home.resumeSession(shop.id);
});

test("keeps apart two projects that Claude Code files in one folder", async () => {
  const { api, from } = await servedRecords(chainOf("m", 2));
  writeFiles(from, {
    "projects/-srv-app/two.jsonl": jsonLines([record("a", null, "user", "Hi", { cwd: "/srv-app" })]),
  });
  expect((await api("/projects")).map(({ path }) => path).sort()).toEqual(["/srv-app", "/srv/app"]);
  expect(await api("/sessions?project=/srv/app")).toMatchObject([{ id: "one" }]);
  expect(await api("/sessions?project=/srv-app")).toMatchObject([{ id: "two" }]);
});

test("never rewinds in a Claude Code home", async () => {
  const { api } = await servedRecords(chainOf("m", 4));
  expect((await api("/sessions/one/restore", { action: "rewind", expect: "" })).error.code).toBe("READ_ONLY");
});
