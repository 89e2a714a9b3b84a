import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { intercept, snapshot, systemError } from "../support/files.js";
import { sandbox, writeFiles } from "../support/sandbox.js";
import { answer, inChild, linesOf, started, textsOf } from "../support/sessions.js";

test("records are chained in Claude Code's shape, and close adds the summary", async () => {
  const { session, root, dir } = await started({ ".git/HEAD": "ref: refs/heads/topic\n" });
  const prompt = await session.prompt("Rename the cart");
  const reply = await session.append({ ...answer("Done"), custom: { kept: true } });
  await session.close();
  expect(session.file).toBe(join(dir, "projects", root.replace(/[^A-Za-z0-9]/g, "-"), `${session.id}.jsonl`));
  const common = { sessionId: session.id, cwd: root, gitBranch: "topic", version: expect.any(String) };
  expect(linesOf(session.file).map((line) => JSON.parse(line))).toMatchObject([
    {
      type: "file-history-snapshot",
      messageId: prompt.uuid,
      snapshot: { trackedFileBackups: {} },
      isSnapshotUpdate: false,
    },
    { type: "user", uuid: prompt.uuid, parentUuid: null, ...common },
    { type: "assistant", parentUuid: prompt.uuid, custom: { kept: true }, ...common },
    { type: "summary", summary: "Rename the cart", leafUuid: reply.uuid },
  ]);
  expect(reply.timestamp > prompt.timestamp).toBe(true);
  await expect(session.append(answer("late"))).rejects.toMatchObject({ code: "SESSION_CLOSED" });
});

test("all that is stored is private", async () => {
  const { session, turn, dir } = await started({ a: "1" });
  await turn("echo 2 > a");
  await session.rewind();
  await session.saveToolResult("output");
  expect(new Set(Object.values(snapshot(dir)).map((entry) => entry.split(" ", 2).join(" ")))).toEqual(
    new Set(["file 600", "folder 700"]),
  );
});

test("an append that fails half way is an error, and the next one has a valid parent", async () => {
  const { session, home } = await started();
  const prompt = await session.prompt("one");
  let calls = 0;
  const restore = intercept("write", (write, fd, bytes, position) => {
    if (calls++ > 0) throw systemError("ENOSPC");
    return write(fd, bytes.subarray(0, 40), position);
  });
  await expect(session.append(answer("lost"))).rejects.toMatchObject({
    code: "DISK_FULL",
    message: expect.stringContaining("no space left"),
  });
  restore();
  expect((await session.append(answer("kept"))).parentUuid).toBe(prompt.uuid);
  const { records, damage } = await home.readSession(session.id);
  expect(textsOf(records)).toEqual(["one", "kept"]);
  expect(damage).toMatchObject([{ reason: "unreadable", length: 40 }]);
});

test("bad records are refused and nothing is written", async () => {
  const { session } = await started();
  const cyclic = answer("x");
  cyclic.self = cyclic;
  for (const record of [undefined, {}, { type: "user" }, cyclic, { ...answer("x"), parentUuid: "never-written" }]) {
    await expect(session.append(record)).rejects.toMatchObject({ code: "INVALID_INPUT" });
  }
  expect(fs.statSync(session.file).size).toBe(0);
});

test("a second writer is told who holds the session, can fork it, and gets in once the holder is dead", async () => {
  const box = sandbox();
  const child = inChild(
    box,
    'const s = await project.startSession(); await s.prompt("held"); say(s.id); await hang();',
  );
  const id = await child.firstLine();
  const { project } = await box.open();
  await expect(project.resumeSession(id)).rejects.toMatchObject({
    code: "SESSION_BUSY",
    holder: { pid: child.pid },
    message: expect.stringMatching(new RegExp(`${child.pid}.*belay fork`)),
  });
  expect(textsOf(await (await project.forkSession(id)).messages())).toEqual(["held"]);
  await child.kill();
  expect(textsOf(await (await project.resumeSession(id)).messages())).toEqual(["held"]);
});

test("resuming and listing change nothing", async () => {
  const { session, project, home, dir } = await started();
  await session.prompt("one");
  await session.close();
  const before = snapshot(join(dir, "projects"));
  await (await project.resumeSession(session.id.slice(0, 6))).close();
  expect(await home.listSessions()).toMatchObject([{ id: session.id, title: "one" }]);
  expect(snapshot(join(dir, "projects"))).toEqual(before);
});

test("the branch that was continued stays active, whatever metadata comes late", async () => {
  const { session, home } = await started();
  const root = await session.prompt("root");
  const first = await session.append(answer("first"));
  await session.append({ ...answer("second"), parentUuid: root.uuid });
  await session.close();
  const late = [
    { type: "summary", summary: "old", leafUuid: first.uuid },
    { type: "system", subtype: "turn_duration", uuid: "late", parentUuid: first.uuid },
  ];
  fs.appendFileSync(session.file, late.map((record) => `${JSON.stringify(record)}\n`).join(""));
  expect(await home.listBranches(session.id)).toMatchObject([
    { text: "second", isActive: true },
    { text: "first", leaf: first.uuid, isActive: false },
  ]);
  const resumed = await home.resumeSession(session.id);
  expect(textsOf(await resumed.messages())).toEqual(["root", "second"]);
  await resumed.switchBranch(first.uuid);
  expect(textsOf((await home.readSession(session.id)).records)).toEqual(["root", "first"]);
});

test("a crash after any line of three compactions resumes at the newest stored message", async () => {
  const { session, home } = await started();
  for (const round of [1, 2, 3]) {
    await session.prompt(`prompt ${round}`);
    await session.append(answer(`answer ${round}`));
    await session.compact(`summary ${round}`);
  }
  await session.close();
  const lines = linesOf(session.file);
  for (let count = 2; count <= lines.length; count++) {
    fs.writeFileSync(session.file, `${lines.slice(0, count).join("\n")}\n`);
    const stored = textsOf(
      lines
        .slice(0, count)
        .map((line) => JSON.parse(line))
        .filter((record) => record.message),
    );
    const live = stored.slice(
      Math.max(
        stored.findLastIndex((text) => text.startsWith("summary")),
        0,
      ),
    );
    const resumed = await home.resumeSession(session.id);
    await resumed.append(answer("next"));
    expect(textsOf(await resumed.messages())).toEqual([...live, "next"]);
    expect(textsOf((await home.readSession(session.id, { full: true })).records)).toEqual([...stored, "next"]);
    await resumed.close();
  }
});

test("a compaction keeps what it preserves, and a rewind reaches behind it", async () => {
  const { session } = await started();
  await session.prompt("one");
  await session.remember("place", "first");
  await session.append(answer("1"));
  const two = await session.prompt("two");
  await session.remember("place", "second");
  const reply = await session.append(answer("2"));
  await session.compact("so far", { preserve: [two.uuid, reply.uuid] });
  await session.prompt("three");
  expect(textsOf(await session.messages())).toEqual(["so far", "two", "2", "three"]);
  expect(await session.recall("place")).toBe("second");
  await session.rewind({ to: two.uuid });
  expect(textsOf(await session.messages())).toEqual(["one", "1"]);
  expect(await session.recall("place")).toBe("first");
});

test("a huge compacted session is resumed and shown within a small heap", async () => {
  const { session, belay } = await started();
  await session.prompt("start");
  for (let index = 0; index < 600; index++) await session.append(answer("x".repeat(index === 300 ? 16e6 : 200_000)));
  await session.compact("summary");
  await session.close();
  const env = { NODE_OPTIONS: "--max-old-space-size=80" };
  expect(textsOf(belay(["show", "--json"], { env }).json().records)).toEqual(["summary"]);
  expect(belay(["show", "--full", "--json"], { env, stdio: "ignore" }).status).toBe(0);
  expect(belay(["rewind", "--yes"], { env }).status).toBe(0);
});

test("a subagent has its own transcript, which goes with its session", async () => {
  const { session, home, project } = await started();
  await session.prompt("delegate");
  const subagent = await session.startSubagent();
  expect(await subagent.prompt("look around")).toMatchObject({
    isSidechain: true,
    agentId: subagent.id,
    sessionId: session.id,
    parentUuid: null,
  });
  await session.close();
  const fork = await project.forkSession(session.id);
  await fork.close();
  expect(textsOf((await home.readSession(session.id)).records)).toEqual(["delegate"]);
  await home.removeSession(session.id);
  expect(fs.existsSync(subagent.file)).toBe(false);
  expect(textsOf((await home.readSession(fork.id, { agent: subagent.id })).records)).toEqual(["look around"]);
});

test("paths that encode alike are different projects", async () => {
  const { root, open } = sandbox({ "a/b-c/x": "", "a/b/c/x": "", "a/b_c/x": "" });
  const { home } = await open();
  const projects = await Promise.all(["a/b-c", "a/b/c", "a/b_c"].map((path) => home.project(join(root, path))));
  await Promise.all(projects.map(async (project) => (await project.startSession()).prompt(project.path)));
  for (const project of projects)
    expect(await project.listSessions()).toMatchObject([{ title: project.path, cwd: project.path }]);
});

test("a session whose folder is gone still lists and resumes, and says so", async () => {
  const { base, open } = sandbox();
  writeFiles(base, { "worktree/.git": "gitdir: elsewhere" });
  const { home, project } = await open();
  const session = await (await home.project(join(base, "worktree"))).startSession();
  await session.prompt("in the worktree");
  await session.close();
  fs.rmSync(join(base, "worktree"), { recursive: true });
  const resumed = await project.resumeSession(session.id);
  expect(resumed.projectExists).toBe(false);
  expect(textsOf(await resumed.messages())).toEqual(["in the worktree"]);
  await expect(resumed.step(() => {})).rejects.toMatchObject({
    code: "NOT_FOUND",
    message: expect.stringContaining("worktree is gone"),
  });
});

test("starting a session opens no other transcript", async () => {
  const { session, project } = await started();
  await session.close();
  // Opening a pipe that nobody writes to would never return.
  fs.rmSync(session.file);
  sandbox().sh(`mkfifo '${session.file}'`);
  expect((await (await project.startSession()).prompt("quick")).parentUuid).toBeNull();
});

test("a fork goes on with its original's shell state and plan", async () => {
  const { session, project } = await started({ "src/a": "" });
  await session.prompt("set up");
  const state = await project.stateOf(session);
  await state.shell("cd src; export MODE=test");
  await state.setPlan("the plan");
  const forked = await project.stateOf(await project.forkSession(session.id));
  expect([(await forked.shell('echo "$MODE" *')).stdout, await forked.plan()]).toEqual(["test a\n", "the plan"]);
});
