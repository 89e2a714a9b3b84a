import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { exportSession, importCopy, importFrom, readCopy } from "../../src/exchange/index.js";
import { intercept, snapshot, systemError } from "../support/files.js";
import { sandbox } from "../support/sandbox.js";
import { answer, linesOf, started, textsOf } from "../support/sessions.js";

async function bundleOf(box, name = "session.bundle", options = {}) {
  const out = join(box.base, name);
  await exportSession(box.home, box.session.id, { format: "bundle", out, ...options });
  return out;
}

/** Another machine, with the project's files as they are now at another path. */
async function elsewhere(box) {
  const other = sandbox();
  box.sh(`cp -a . '${other.root}'`);
  const { home } = await other.open();
  return { ...other, home, bring: async (path) => (await importFrom(home, path, { project: other.root })).sessions[0] };
}

test("a bundle imported twice at another path is one session that resumes and rewinds", async () => {
  const box = await started({ "cart.js": "old\n", "gone.txt": "keep me\n" });
  const before = snapshot(box.root);
  const { id } = box.session;
  await box.turn("echo new > cart.js; rm gone.txt; mkdir lib; ln -s ../cart.js lib/link");
  await box.home.state.setTodos(id, [{ content: "Ship it" }]);
  await box.home.state.setPlan(id, "# Plan\n");
  const subagent = await box.session.startSubagent();
  await subagent.prompt("Count the fruit");
  await box.session.saveToolResult("large output");
  await box.session.close();
  const out = join(box.base, "a.bundle");
  expect(box.belay(["export", id, "--format", "bundle", "--out", out, "--json"]).json()).toMatchObject({ path: out });

  const other = await elsewhere(box);
  expect(other.belay(["import", out, "--json"]).json().sessions).toMatchObject([{ id, status: "new" }]);
  const stored = snapshot(join(other.dir, "projects"));
  expect(other.belay(["import", out, "--json"]).json().sessions).toMatchObject([{ status: "unchanged" }]);
  expect(snapshot(join(other.dir, "projects"))).toEqual(stored);
  expect(Object.values(stored)).toContain("file 600 large output");
  expect(other.belay(["sessions", "--all", "--json"]).json()).toMatchObject([{ id, cwd: other.root }]);
  expect((await other.home.readSession(id)).records[0].cwd).toBe(other.root);
  expect(textsOf((await other.home.readSession(id, { agent: subagent.id })).records)).toEqual(["Count the fruit"]);
  expect(await other.home.state.todos(id)).toMatchObject([{ content: "Ship it" }]);
  expect((await other.home.state.plan(id)).text).toBe("# Plan\n");
  expect(await (await other.home.project(other.root)).config.isTrusted()).toBe(false);
  expect(other.belay(["rewind", "--yes"]).status).toBe(0);
  expect(snapshot(other.root)).toEqual(before);
  expect(box.read("cart.js")).toBe("new\n");
});

test("a longer version adds only what is new, and an older one nothing", async () => {
  const box = await started({ a: "0\n" });
  await box.turn("echo 1 > a");
  await box.session.rename("One");
  await box.home.state.setTodos(box.session.id, [{ content: "first" }]);
  const first = await bundleOf(box, "first");
  await box.turn("echo 2 > a");
  await box.session.rename("Two");
  await box.session.rename("One");
  await box.home.state.setTodos(box.session.id, [{ content: "second" }]);
  const second = await bundleOf(box, "second");
  const other = await elsewhere(box);
  await other.bring(first);
  const [{ file }] = await other.home.listSessions();
  const earlier = fs.readFileSync(file, "utf8");
  expect(await other.bring(second)).toMatchObject({ status: "updated", diverged: false });
  expect(await other.bring(first)).toMatchObject({ status: "unchanged" });
  expect(fs.readFileSync(file, "utf8").startsWith(earlier)).toBe(true);
  expect(linesOf(file).filter((line) => line.includes('"type":"user"'))).toHaveLength(2);
  expect((await other.home.listSessions())[0].title).toBe("One");
  expect(await other.home.state.todos(box.session.id)).toMatchObject([{ content: "second" }]);
  const session = await other.home.resumeSession(box.session.id);
  await session.rewind();
  await session.rewind();
  expect(other.read("a")).toBe("0\n");
});

test("ignored files stay behind unless asked for, and a round trip does not lose their backups", async () => {
  const box = await started({ ".gitignore": ".env\n", ".env": "KEY=old\n", a: "0\n" });
  await box.turn("echo KEY=new > .env; echo 1 > a");
  const { id } = box.session;
  const other = await elsewhere(box);
  await other.bring(await bundleOf(box));
  expect(JSON.stringify(snapshot(other.dir))).not.toContain("KEY=old");
  const preview = () => other.belay(["rewind", "--dry-run", "--json"]).json();
  expect(preview()).toMatchObject({ changes: [{ path: "a" }], skipped: [{ path: ".env", reason: "ignored" }] });

  await box.session.close();
  expect(await importCopy(box.home, await readCopy(other.home, id), { root: box.root })).toMatchObject({ records: 0 });
  await other.bring(await bundleOf(box, "full", { withIgnored: true }));
  await other.bring(await bundleOf(box));
  expect(preview()).toMatchObject({ changes: [{ path: ".env" }, { path: "a" }], skipped: [] });
  box.belay(["rewind", "--yes"]);
  expect(box.read(".env")).toBe("KEY=old\n");
});

test("a rewind made before the export can be redone after the import", async () => {
  const box = await started({ a: "0\n" });
  await box.turn("echo 1 > a");
  await box.session.rewind();
  const other = await elsewhere(box);
  await other.bring(await bundleOf(box));
  expect(other.belay(["redo", box.session.id, "--yes"]).status).toBe(0);
  expect(other.read("a")).toBe("1\n");
});

test("a session that went on in both places keeps both branches", async () => {
  const box = await started();
  await box.turn("true");
  const other = await elsewhere(box);
  await other.bring(await bundleOf(box));
  const there = await other.home.resumeSession(box.session.id);
  await there.append(answer("there"));
  await box.session.append(answer("here"));
  const out = await bundleOf(box);
  await expect(other.bring(out)).rejects.toMatchObject({ code: "SESSION_BUSY" });
  await there.close();
  expect(await other.bring(out)).toMatchObject({ diverged: true });
  expect((await other.home.listBranches(box.session.id)).map(({ text }) => text)).toEqual(["here", "there"]);
});

test("a path outside the project is a conflict after an import", async () => {
  const box = await started();
  const outside = join(box.base, "notes.txt");
  fs.writeFileSync(outside, "old");
  await box.session.prompt("Edit my notes");
  await box.session.step(() => fs.writeFileSync(outside, "new"), { paths: [outside] });
  const other = await elsewhere(box);
  await other.bring(await bundleOf(box, "full", { withIgnored: true }));
  const result = other.belay(["rewind", "--yes", "--json"]);
  expect([result.status, result.json().conflicts]).toEqual([3, [{ path: outside, reason: "outside" }]]);
  expect(fs.readFileSync(outside, "utf8")).toBe("new");
});

test.each(["write", "syncData", "sync", "rename", "link"])("an import whose %s fails can be repeated", async (call) => {
  const box = await started({ a: "0\n" });
  await box.turn("echo 1 > a");
  const first = await bundleOf(box, "first");
  await box.turn("echo 2 > a");
  const second = await bundleOf(box, "second");
  for (let failing = 1, calls = 1; failing <= calls; failing++) {
    const other = await elsewhere(box);
    calls = 0;
    const restore = intercept(call, (real, ...args) => {
      if (++calls !== failing) return real(...args);
      if (call === "write") real(args[0], args[1].subarray(0, args[1].length >> 1), args[2]);
      throw systemError("ENOSPC");
    });
    for (const path of [first, second]) await other.bring(path).catch(() => {});
    restore();
    await other.bring(second);
    const session = await other.home.resumeSession(box.session.id);
    expect(textsOf(await session.messages())).toEqual(["echo 1 > a", "done", "echo 2 > a", "done"]);
    await session.rewind({ to: (await session.turns())[0].uuid });
    expect(other.read("a")).toBe("0\n");
    await session.close();
  }
});
