import { randomBytes } from "node:crypto";
import fs from "node:fs";
import { basename, join } from "node:path";
import { expect, test, vi } from "vitest";
import { snapshot } from "../support/files.js";
import { sandbox, writeFiles } from "../support/sandbox.js";
import { started } from "../support/sessions.js";

const DAY = 86_400_000;

/** A closed session, `days` old, whose one turn removed `count` files of random bytes. */
async function oldSession(box, project, days, count = 1) {
  const folder = `gone-${randomBytes(4).toString("hex")}`;
  box.write(
    Object.fromEntries(Array.from({ length: count }, (_, index) => [`${folder}/${index}`, randomBytes(20_000)])),
  );
  vi.useFakeTimers({ toFake: ["Date"], now: Date.now() - days * DAY });
  const session = await project.startSession();
  await session.prompt(`remove ${folder}`);
  await session.step(() => fs.rmSync(box.path(folder), { recursive: true }));
  await session.close();
  vi.useRealTimers();
  return { id: session.id, folder };
}

test("cleanup keeps every conversation; only a pinned or recent session can still rewind files", async () => {
  const box = sandbox();
  const { home, project } = await box.open();
  const old = [];
  for (let count = 0; count < 20; count++) old.push(await oldSession(box, project, 40));
  const recent = await oldSession(box, project, 29);
  const [pinned, ...expiring] = old;
  await home.state.setPlan(expiring[0].id, "the plan");
  await home.state.setTodos(expiring[0].id, [{ content: "scratch", status: "pending" }]);
  box.belay(["pin", pinned.id]);

  const stored = () => snapshot(box.dir, { skip: ["telemetry", "cache", "locks"] });
  const before = stored();
  const ids = expiring.map(({ id }) => id);
  expect(box.belay(["gc", "--dry-run", "--json"]).json()).toMatchObject({ expired: ids, removed: [] });
  expect(stored()).toEqual(before);
  const report = box.belay(["gc", "--json"]).json();
  expect([report.expired, report.freedBytes > 19 * 20_000]).toEqual([ids, true]);

  expect(await home.listSessions({ limit: 0 })).toHaveLength(21);
  expect([await home.state.todos(ids[0]), (await home.state.plan(ids[0])).text]).toEqual([[], "the plan"]);
  for (const { id, folder } of [pinned, recent]) {
    await (await home.resumeSession(id)).rewind();
    expect(box.exists(`${folder}/0`)).toBe(true);
  }
  const session = await home.resumeSession(ids[0]);
  await expect(session.rewind()).rejects.toMatchObject({
    code: "HISTORY_EXPIRED",
    message: expect.stringContaining("cleanupPeriodDays"),
  });
  await session.prompt("new work");
  await session.step(() => box.write({ fresh: "1" }));
  await session.rewind();
  await session.rewind({ scope: "chat" });
  expect([box.exists("fresh"), await session.messages()]).toEqual([false, []]);
});

test("space inside a pack is freed, and what it shares with a kept checkpoint stays", async () => {
  const box = sandbox(
    Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`kept/${index}`, randomBytes(1000)])),
  );
  const { home, project } = await box.open();
  await oldSession(box, project, 40, 50);
  const before = snapshot(box.root);
  const session = await project.startSession();
  await session.prompt("remove the rest");
  await session.step(() => box.sh("rm -r kept"));
  await home.upkeep.gc();
  expect((await home.upkeep.diskUse()).categories["file-history"]).toBeLessThan(40_000);
  await session.rewind();
  expect(snapshot(box.root)).toEqual(before);
});

test("after cleanup no cache vouches for content that is gone", async () => {
  const box = sandbox({ precious: "only copy" });
  const { home, project } = await box.open();
  await new Promise((resolve) => setTimeout(resolve, 60));
  const first = await project.startSession();
  await first.step(() => {});
  await first.close();
  box.belay(["rm", first.id, "--yes"]);
  expect(JSON.stringify(snapshot(box.dir))).not.toContain("only copy");
  const session = await project.startSession();
  await session.step(() => box.sh("rm precious"));
  await home.upkeep.gc();
  await session.rewind();
  expect(box.read("precious")).toBe("only copy");
});

test("a session that is open does not expire, and its running step keeps its backup", async () => {
  const box = sandbox({ a: "1" });
  const { home, project } = await box.open();
  const session = await home.resumeSession((await oldSession(box, project, 40)).id);
  expect((await home.upkeep.gc()).expired).toEqual([]);
  await session.prompt("go");
  await session.step(() => {
    box.sh("rm a");
    expect(box.belay(["gc"]).status).toBe(0);
  });
  await session.rewind();
  expect(box.read("a")).toBe("1");
});

test.each([
  '{"cleanupPeriodDays": 0}',
  '{"cleanupPeriodDays": -1}',
  '{"transcriptRetentionDays": "30"}',
  '{"cleanupPeriodDays": 1,,',
])("with the settings %s nothing is deleted, and new sessions are saved", async (text) => {
  const box = sandbox();
  const { id, folder } = await oldSession(box, (await box.open()).project, 40);
  writeFiles(box.dir, { "settings.json": text });
  expect(box.belay(["gc", "--json"]).json().error.code).toBe("INVALID_SETTINGS");
  expect(box.belay(["run", "--", "true"]).status).toBe(0);
  expect(box.belay(["sessions", "--json"]).json()).toHaveLength(2);
  box.belay(["rewind", id, "--yes"]);
  expect(box.exists(`${folder}/0`)).toBe(true);
});

test("only the user, or a trusted project, can have conversations deleted", async () => {
  const box = sandbox({ ".belay/settings.json": '{"transcriptRetentionDays": 5}' });
  const { home, project } = await box.open();
  const { id } = await oldSession(box, project, 10);
  expect((await home.upkeep.gc()).removed).toEqual([]);
  await project.config.trust();
  expect((await home.upkeep.gc()).removed).toEqual([id]);
  expect(await home.listSessions()).toEqual([]);
});

test("a cap on file history expires the oldest sessions first", async () => {
  const box = sandbox();
  const { home, project } = await box.open({ settings: { maxFileHistoryBytes: 50_000 } });
  const sessions = [];
  for (const days of [4, 3, 2, 1]) sessions.push((await oldSession(box, project, days)).id);
  expect((await home.upkeep.gc()).expired).toEqual(sessions.slice(0, 2));
});

test("cleanup runs by itself, once a day", async () => {
  const box = sandbox();
  const { home, project } = await box.open();
  const { id } = await oldSession(box, project, 40);
  expect(home.upkeep.claimDailyGc()).toBe(false);
  fs.utimesSync(join(box.dir, "version"), 0, 0);
  box.belay(["run", "--", "true"]);
  const review = await home.review(id);
  await vi.waitFor(() => expect(review.diff()).rejects.toMatchObject({ code: "HISTORY_EXPIRED" }), { timeout: 30_000 });
  expect(home.upkeep.claimDailyGc()).toBe(false);
  await vi.waitFor(() => expect(JSON.stringify(snapshot(join(box.dir, "telemetry")))).toContain("gc"), {
    timeout: 30_000,
  });
});

test("a pack that a killed checkpoint left half written is swept by the next", async () => {
  const box = await started({ a: "1" });
  await box.turn("true");
  const abandoned = join(
    box.dir,
    "file-history",
    fs.readdirSync(join(box.dir, "file-history"))[0],
    ".pack.123-abc.tmp",
  );
  fs.writeFileSync(abandoned, "half");
  box.belay(["run", "--", "true"]);
  expect(fs.existsSync(abandoned)).toBe(false);
});

test("projects rm leaves nothing of the project in the home", async () => {
  const box = await started({ "zqfile.txt": "zqcontent" });
  const { home, session, project, root } = box;
  await box.turn("rm zqfile.txt # zqprompt");
  await home.state.addPrompt({ text: "zqprompt", project: root, sessionId: session.id });
  await home.state.setTodos(session.id, [{ content: "zqtodo", status: "pending" }]);
  await home.state.setPlan(session.id, "zqplan");
  await project.config.trust();
  await home.close();
  for (const args of [["sessions"], ["search", "zqprompt"], ["usage"]]) box.belay(args);
  expect(box.belay(["projects", "rm", root, "--yes"]).status).toBe(0);
  const traces = new RegExp(`zq(file|content|prompt|todo|plan)|${basename(box.base)}.shop|${session.id}`);
  expect(
    Object.entries(snapshot(box.dir))
      .filter((entry) => traces.test(entry.join()))
      .map(([path]) => path),
  ).toEqual([]);
});
