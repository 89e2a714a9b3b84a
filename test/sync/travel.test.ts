import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { exportSession, importFrom } from "../../src/exchange/index.js";
import { sha256 } from "../../src/files/entry.js";
import { clientSession } from "../exchange/support.js";
import { SHARED } from "../support/sandbox.js";
import { everythingIn, exchange, fleet, withServer } from "./support.js";

const server = withServer();
const reply = (content) => ({ type: "assistant", message: { role: "assistant", content } });

test("a session resumes, diffs and rewinds on another machine, found by its git remote", async () => {
  const { machine, prefix } = await fleet(server);
  const a = await machine({ "cart.ts": "one\n", "old.ts": "old\n" }, { project: undefined });
  const b = await machine({ "cart.ts": "two\n", "new.ts": "new\n" }, { project: undefined });
  a.sh("git init -qb main; git remote add origin https://bot:hunter2@git.example.com/acme/shop.git");
  b.sh("git init -qb main; git remote add origin git@git.example.com:acme/shop");
  await a.cli(["run", "--", "sh", "-c", "echo two > cart.ts; echo new > new.ts; rm old.ts"]);

  const pushed = await a.cli(["sync", "push", "--json"]);
  expect(pushed).toMatchObject({ status: 0, stderr: "" });
  const [{ id }] = pushed.json().sessions;
  expect((await b.cli(["sync", "status", "--json"])).json()).toMatchObject({
    project: "git.example.com/acme/shop",
    remoteOnly: 1,
  });
  expect((await b.cli(["sync", "pull", "--json"])).json().sessions).toMatchObject([
    { id, status: "new", project: b.root },
  ]);

  expect((await b.cli(["diff", "--json"])).json()).toEqual((await a.cli(["diff", "--json"])).json());
  expect((await b.cli(["rewind", "--yes"])).status).toBe(0);
  expect([b.read("cart.ts"), b.read("old.ts"), b.exists("new.ts")]).toEqual(["one\n", "old\n", false]);
  await b.turn(id, "again");
  expect(await b.prompts(id)).toEqual(["again"]);
  expect(new Set((await b.records(id)).flatMap(({ cwd }) => cwd ?? []))).toEqual(new Set([b.root]));
  expect(everythingIn(b.dir)).not.toContain("hunter2");

  for (const key of await server.keys(prefix)) {
    expect(key.slice(prefix.length)).toMatch(/^\/(belay-sync|[0-9a-f]{32}\/log\/[0-9a-f]{32}\.\d{8}\.[0-9a-f]{32})$/);
    const object = (await server.get(key)).toString("latin1");
    expect(object).toMatch(/^age-encryption\.org\/v1\n/);
    expect(key + object).not.toMatch(new RegExp(`cart\\.ts|acme|${id}|${sha256("two\n").slice(0, 32)}`));
  }
});

test("subagents, tool results, todos and plans travel, and later versions replace earlier ones", async () => {
  const { machine } = await fleet(server);
  const [a, b] = [await machine(), await machine()];
  const id = await a.turn(undefined, "one");
  const agentId = await a.inSession(id, async (session) => {
    const subagent = await session.startSubagent();
    await subagent.prompt("look around");
    await session.saveToolResult("a long output");
    return subagent.id;
  });
  const plan = (box) => join(box.dir, "plans", `${id}.md`);
  const todos = [{ content: "Test it", status: "pending", activeForm: "Testing it" }];
  await a.home.state.setTodos(id, todos);
  fs.mkdirSync(join(a.dir, "plans"), { recursive: true });
  fs.writeFileSync(plan(a), "first");
  await exchange(a, b);
  expect((await b.home.readSession(id, { agent: agentId })).records[0].message.content).toBe("look around");
  expect(await b.home.state.todos(id)).toMatchObject(todos);
  expect(everythingIn(join(b.dir, "projects"))).toContain("a long output");

  for (const [writer, text] of [
    [a, "second"],
    [b, "third"],
    [a, "first"],
  ]) {
    fs.writeFileSync(plan(writer), text);
    fs.utimesSync(plan(writer), 1, 1);
    await exchange(a, b);
    expect([a, b].map((box) => fs.readFileSync(plan(box), "utf8"))).toEqual([text, text]);
  }
  fs.writeFileSync(plan(a), "mine");
  fs.writeFileSync(plan(b), "yours");
  await exchange(a, b);
  expect([a, b].map((box) => fs.readFileSync(plan(box), "utf8"))).toEqual(["mine", "yours"]);
  expect([await a.sync.push(), await b.sync.push()]).toMatchObject([{ sessions: [] }, { sessions: [] }]);
});

test("git-ignored content stays behind, also when a later rewind takes away the rule that ignored it", async () => {
  const { machine } = await fleet(server);
  const files = { ".gitignore": ".env\n", ".env": "TOKEN=marmalade\n" };
  const [a, b] = [await machine(), await machine({ ...files, ".env": "TOKEN=mine\n" })];
  const id = await a.turn(undefined, "set up", files);
  await exchange(a, b);
  expect((await b.rewind(id, { dryRun: true })).skipped).toEqual([{ path: ".env", reason: "ignored" }]);
  await a.rewind(id);
  await a.sync.push();
  const c = await machine();
  await c.sync.pull();
  const stored = (box, text) =>
    box.home.review(id).then(async (review) => (await review.portable()).read(sha256(text)));
  expect((await stored(c, ".env\n")).toString()).toBe(".env\n");
  await expect(stored(c, files[".env"])).rejects.toMatchObject({ code: "BACKUP_MISSING" });
});

test("one more turn costs two requests, and nothing is sent twice or sent back, with or without the cache", async () => {
  const { machine, proxy, parcels } = await fleet(server);
  const big = randomBytes(300_000);
  const [a, b] = [await machine(), await machine()];
  const id = await a.turn(undefined, "one", { "big.bin": big });
  await exchange(a, b);
  await a.turn(id, "two", { "big.bin": "small" });
  proxy.requests.length = 0;
  const { requests, sentBytes } = await a.sync.push();
  expect(proxy.requests.map(({ method, headers }) => [method, headers["if-none-match"]])).toEqual([
    ["GET", undefined],
    ["PUT", "*"],
  ]);
  expect(requests).toBe(2);
  expect(sentBytes).toBeLessThan(4000);

  await b.sync.pull();
  const before = [await a.records(id), await b.records(id), await parcels()];
  for (const first of ["push", "pull", "status"]) {
    for (const box of [a, b]) {
      box.dropCache();
      await box.sync[first]();
    }
    await exchange(a, b);
    expect([await a.records(id), await b.records(id), await parcels()]).toEqual(before);
  }
  expect(await b.sync.status()).toMatchObject({ ahead: [], behind: [], remoteOnly: 0, upToDate: 1 });
});

test("a title that is set, changed and set again arrives each time", async () => {
  const { machine } = await fleet(server);
  const [a, b] = [await machine(), await machine()];
  const id = await a.turn(undefined, "one");
  for (const [box, title] of [
    [a, "Cart"],
    [a, "Basket"],
    [a, "Cart"],
    [b, "Basket"],
    [b, "Cart"],
  ]) {
    await box.inSession(id, (session) => session.rename(title));
    await exchange(a, b);
    for (const { home } of [a, b]) expect((await home.listSessions())[0].title).toBe(title);
  }
  expect((await b.records(id)).filter(({ type }) => type === "custom-title")).toHaveLength(5);
});

test("an open session is pushed up to its last whole line, and its pull waits", async () => {
  const { machine } = await fleet(server);
  const [a, b] = [await machine({ "a.txt": "old" }), await machine({ "a.txt": "new" })];
  const session = await a.project.startSession();
  const { id } = session;
  await session.prompt("one");
  const step = await session.beginStep();
  const half = JSON.stringify({ type: "note", nested: { type: "user", text: "half" } });
  fs.appendFileSync(session.file, half.slice(0, -1));
  await exchange(a, b);
  expect(await b.prompts(id)).toEqual(["one"]);
  expect(JSON.stringify(await b.records(id))).not.toContain("half");

  fs.appendFileSync(session.file, "}\n");
  a.write({ "a.txt": "new" });
  await session.endStep(step);
  await session.append(reply("done"));
  await a.sync.push();
  await b.inSession(id, async () => {
    const { status, stderr, json } = await b.cli(["sync", "pull", "--json"]);
    expect([status, json().waiting]).toEqual([0, [id]]);
    expect(stderr).toContain("waits for a later pull");
  });
  await b.sync.pull();
  expect((await b.records(id)).filter(({ type }) => type === "note")).toHaveLength(1);
  await b.rewind(id);
  expect(b.read("a.txt")).toBe("old");
});

test("what is removed on one machine stays on the others, and comes back only when asked", async () => {
  const { machine } = await fleet(server);
  const [a, b] = [await machine(), await machine()];
  const id = await a.turn(undefined, "a secret plan", { "a.txt": "one" });
  await exchange(a, b);
  await b.home.removeSession(id);
  b.dropCache();
  await a.turn(id, "two");
  expect((await exchange(a, b))[1]).toMatchObject({ sessions: [], removed: 1 });
  expect(await a.prompts(id)).toHaveLength(2);

  await b.sync.pull({ id, restore: true });
  expect(await b.prompts(id)).toEqual(["a secret plan", "two"]);
  expect((await b.sync.push()).sessions).toEqual([]);

  await a.home.removeProject(a.root);
  expect(everythingIn(join(a.dir, "sync")) + everythingIn(join(a.dir, "cache", "sync"))).not.toMatch(
    new RegExp(`shop|secret plan|a\\.txt|${id}`),
  );
  expect(await a.sync.pull()).toMatchObject({ sessions: [], removed: 1 });
  expect(await a.home.listProjects()).toEqual([]);
});

test("a step gets content that was sent earlier and has expired here since", async () => {
  const { machine } = await fleet(server);
  const [a, b] = [await machine(), await machine({ "a.txt": "two" })];
  const id = await a.turn(undefined, "one", { "a.txt": "one" });
  await exchange(a, b);
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + 31 * 86_400_000);
  const { expired } = await b.home.upkeep.gc().finally(() => clock.mockRestore());
  expect(expired).toEqual([id]);
  await a.turn(id, "two", { "a.txt": "two" });
  await exchange(a, b);
  await b.rewind(id);
  expect(b.read("a.txt")).toBe("one");
  await a.rewind(id);
  await a.rewind(id);
  expect(a.exists("a.txt")).toBe(false);
});

test("two machines that imported one bundle and push at once double nothing", async () => {
  const { machine } = await fleet(server);
  const [a, b, c] = [await machine(), await machine(), await machine()];
  const id = await a.turn(undefined, "one", { "a.txt": "one" });
  const out = join(a.base, "one.belay");
  await exportSession(a.home, id, { format: "bundle", out });
  await importFrom(b.home, out, { project: b.root });
  await exchange(a, b, c);
  const kinds = async (box) =>
    (await box.records(id)).map(({ type }) => type).filter((type) => type !== "belay-imported");
  expect(await kinds(c)).toEqual(await kinds(b));
  expect((await kinds(a)).filter((type) => type === "summary")).toHaveLength(1);
});

test("projects do not mix, and another bucket gets everything", async () => {
  const { machine, prefix } = await fleet(server);
  const [a, b, other] = [await machine(), await machine({ "a.txt": "one" }), await machine({}, { project: "blog" })];
  const id = await a.turn(undefined, "one", { "a.txt": "one" });
  await exchange(a, b, other);
  expect(await other.home.listSessions()).toEqual([]);
  await b.home.config.set("sync.url", `s3://sessions/${prefix}-2/`);
  await b.sync.push();
  const c = await machine({ "a.txt": "one" }, { url: `s3://sessions/${prefix}-2` });
  await c.sync.pull();
  await c.rewind(id);
  expect(c.exists("a.txt")).toBe(false);
});

test.for(["2.0.76", "2.1.358"])("a session imported from Claude Code %s in the middle of a turn", async (version) => {
  const { machine } = await fleet(server);
  const [a, b] = [await machine({ prices: "apple 5\n" }), await machine({ prices: "apple 5\n" })];
  const client = clientSession(a, { version });
  const carry = () => importFrom(a.home, client.dir).then(() => exchange(a, b));
  client.prompt("Raise the apple", {});
  await carry();
  client.snapshot({ prices: "apple 3\n" });
  client.edit("prices", "apple 3\n", "apple 3", "apple 5");
  await carry();
  await b.rewind(client.id);
  expect(b.read("prices")).toBe("apple 3\n");
});

test.skipIf(!fs.existsSync(SHARED)).for(["2.0.76", "2.1.358"])("a home that client %s wrote", async (version) => {
  const { machine } = await fleet(server);
  const [a, b] = [await machine(), await machine()];
  a.sh(`tar xzf '${SHARED}/cases/claude-code-homes.tar.gz' -C '${a.base}'`);
  const { sessions } = await importFrom(a.home, join(a.base, "homes", version, ".claude"), { project: a.root });
  const [, pulled] = await exchange(a, b);
  expect(pulled.sessions.filter(({ diverged }) => !diverged)).toHaveLength(sessions.length);
  const view = async ({ home }, id) => [
    (await home.readSession(id)).records.map(({ uuid }) => uuid),
    (await home.listSubagents(id)).sort(),
    await home.state.todos(id),
    (await home.review(id)).turns(),
  ];
  for (const { id } of sessions) expect(await view(b, id)).toEqual(await view(a, id));
  expect((await b.home.usage()).totals).toEqual((await a.home.usage()).totals);
  expect((await b.sync.push()).sessions).toEqual([]);
});
