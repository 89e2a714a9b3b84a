import fs from "node:fs";
import { join } from "node:path";
import { expect, vi } from "vitest";
import { exportSession, importFrom } from "../../src/exchange/index.js";
import { openHome } from "../../src/index.js";
import { snapshot } from "../support/files.js";
import { writeFiles } from "../support/sandbox.js";
import { answer, expectSendable, textsOf } from "../support/sessions.js";

const tenFiles = (text) => Object.fromEntries(Array.from({ length: 10 }, (_, n) => [`src/${n}`, `${text} ${n}`]));
const ignoring = (code) => (error) => expect(error.code).toBe(code);
const textsIn = async (home, id, options) => textsOf((await home.readSession(id, { full: true, ...options })).records);

/** Closing lets go of the session even when it fails, so trying again means resuming first. */
const close = async (world, { isRetry } = {}) => {
  if (isRetry) world.session = await world.home.resumeSession(world.facts.id);
  await world.session.close({ summary: "closed" });
};

const start = async (world) => {
  world.session = await world.project.startSession();
  world.facts.id = world.session.id;
};

const append = {
  prepare: ({ base }) => fs.mkdirSync(join(base, "shop_a")),
  operations: {
    start,
    prompt: ({ session }) => session.prompt("one"),
    async flush({ session }) {
      await session.append(answer("two"));
      await session.flush();
    },
    async subagent(world) {
      const subagent = await world.session.startSubagent();
      await subagent.prompt("sub one");
      await subagent.append(answer("sub two"));
      await subagent.close();
      world.facts.agent = subagent.id;
    },
    async sideFile({ session, facts }) {
      facts.sideFile = await session.saveToolResult("output");
    },
    async compact({ session, facts }) {
      facts.summary = (await session.compact("three")).uuid;
    },
    abandoned: ({ session }) => session.prompt("abandoned"),
    rename: ({ session }) => session.rename("renamed"),
    async twin({ home, base, facts }) {
      const twin = await (await home.project(join(base, "shop_a"))).startSession();
      facts.twin = (await twin.prompt("twin").finally(() => twin.close({ summary: false }))).sessionId;
    },
    switchBranch: ({ session, facts }) => session.switchBranch(facts.summary),
    async close(world, attempt) {
      if (!attempt) await world.session.append(answer("four")).catch(() => world.session.append(answer("four")));
      await close(world, attempt);
    },
    async fork({ project, facts }) {
      facts.fork = (await project.forkSession(facts.id)).id;
    },
    async remove({ home, facts }) {
      facts.isRemoved = await isAcknowledged(home.removeSession(facts.twin), "SESSION_NOT_FOUND");
    },
    pin: ({ home, facts }) => home.upkeep.pin(facts.id),
  },
  async check({ home, project, facts, base }, isDone) {
    if (!isDone("prompt")) return;
    const acknowledged = Object.entries({ prompt: "one", flush: "two", compact: "three", close: "four" }).filter(
      ([name]) => isDone(name),
    );
    for (const id of isDone("fork") ? [facts.id, facts.fork] : [facts.id]) {
      expect(await textsIn(home, id)).toEqual(expect.arrayContaining(acknowledged.map(([, text]) => text)));
      if (isDone("subagent")) expect(await textsIn(home, id, { agent: facts.agent })).toEqual(["sub one", "sub two"]);
    }
    if (isDone("switchBranch")) expect(await textsIn(home, facts.id)).not.toContain("abandoned");
    if (isDone("sideFile")) expect(fs.readFileSync(facts.sideFile, "utf8")).toBe("output");
    const listed = (await project.listSessions()).find(({ id }) => id === facts.id);
    if (isDone("rename")) expect(listed.title).toBe("renamed");
    if (isDone("close")) expect(fs.readFileSync(listed.file, "utf8")).toContain('"summary":"closed"');
    if (isDone("pin")) expect(listed.isPinned).toBe(true);
    const twins = (await (await home.project(join(base, "shop_a"))).listSessions()).map(({ title }) => title);
    if (isDone("twin") && !isDone("fork")) expect(twins).toContain("twin");
    if (isDone("remove") && facts.isRemoved)
      expect(await home.listSessions({ filter: ({ id }) => id === facts.twin })).toEqual([]);
    const session = await home.resumeSession(facts.id);
    await session.prompt("after");
    expectSendable(await session.messages());
    expect(textsOf(await session.messages()).at(-1)).toBe("after");
  },
};

/** A step whose work is done is not run again, as no agent would. */
function step(name, work, options) {
  return async (world) => {
    if (world.facts.trees[name]) return;
    await world.session.step(() => {
      world.change(() => work(world));
      world.facts.trees[name] = snapshot(world.root);
    }, options);
  };
}

const undo = {
  prepare({ root, facts }) {
    writeFiles(root, { ...tenFiles("first"), "docs/deep/a": "a", note: "note", script: "run" });
    facts.trees = { initial: snapshot(root) };
  },
  operations: {
    start,
    async prompt({ session, facts }) {
      facts.turn = (await session.prompt("one")).uuid;
    },
    edit: step("edit", ({ root }) => writeFiles(root, { note: "edited" }), { paths: ["note"] }),
    shell: step("shell", ({ root }) => {
      writeFiles(root, { ...tenFiles("second"), "new/b": "b" });
      fs.rmSync(join(root, "docs"), { recursive: true });
      fs.symlinkSync("note", join(root, "docs"));
      fs.chmodSync(join(root, "script"), 0o755);
    }),
    flush: ({ session }) => session.flush(),
    rewind: ({ session, facts }) => session.rewind({ to: facts.turn, force: true }).catch(passing("NOTHING_TO_DO")),
    redo: ({ session }) => session.redo().catch(passing("NOTHING_TO_DO")),
    close,
  },
  async check({ home, root, facts }, isDone) {
    const { initial, edit, shell } = facts.trees;
    if (!isDone("prompt")) return expect(snapshot(root)).toEqual(initial);
    const hasJournal = Object.keys(snapshot(home.dir)).some((path) => path.endsWith("/restore.json"));
    if (isDone("redo")) expect(hasJournal, "a finished restore is never run again").toBe(false);
    const session = await home.resumeSession(facts.id);
    // Any step finishes a restore that was cut off.
    await session.step(() => {}, { paths: [] });
    const found = snapshot(root);
    if (isDone("redo")) expect(found).toEqual(shell);
    expect([initial, edit, shell], "no workspace is left half restored").toContainEqual(found);
    if (isDone("shell")) {
      const isRewound = found["/note"] === initial["/note"];
      expect((await session.messages()).length === 0, "files and conversation go back together").toBe(isRewound);
      if (isDone("rewind") && !isRewound) expect(fs.readFileSync(session.file, "utf8")).toContain('"redoes"');
      if (isRewound) await session.redo();
      expect(snapshot(root), "a rewind can be redone").toEqual(shell);
    }
    await session.rewind({ to: facts.turn, force: true });
    expect(snapshot(root), "the backup came first").toEqual(initial);
  },
};

/** An operation that failed after its record was stored has nothing to do the second time. */
function passing(code) {
  return (error) => {
    if (error.code !== code) throw error;
  };
}

/** A removal whose last sync failed was reported as failed, and trying again finds nothing to remove. It may come back. */
function isAcknowledged(removal, code) {
  return removal.then(
    () => true,
    (error) => passing(code)(error) ?? false,
  );
}

const overlap = {
  prepare: ({ root }) => writeFiles(root, { a: "0" }),
  operations: {
    start,
    async steps(world) {
      const { project, session, root } = world;
      const other = await project.startSession();
      await other.step(() => session.step(() => world.change(() => writeFiles(root, { a: String(Math.random()) }))));
    },
    flush: ({ session }) => session.flush(),
  },
  async check({ home, facts }, isDone) {
    if (!isDone("flush")) return;
    await expect((await home.resumeSession(facts.id)).rewind()).rejects.toMatchObject({
      plan: { conflicts: [{ reason: "overlap" }] },
    });
  },
};

/** Closing syncs as `flush` does, even when it has no summary to add. */
const closing = {
  ...overlap,
  operations: {
    ...overlap.operations,
    async flush(world, { isRetry } = {}) {
      if (isRetry) world.session = await world.home.resumeSession(world.facts.id);
      await world.session.close({ summary: false });
    },
  },
};

const settings = {
  async prepare(world) {
    await world.open();
    fs.writeFileSync(join(world.dir, "settings.json"), '{\n  // mine\n  "model": "old"\n}\n', { mode: 0o600 });
    await world.project.config.trust();
  },
  operations: {
    set: ({ project }) => project.config.set("model", "new"),
    setLocal: ({ project }) => project.config.set("maxTokens", 7, { scope: "machine" }),
    revoke: ({ project }) => project.config.revokeTrust(),
    prompt: ({ home, root }) => home.state.addPrompt({ text: "typed", project: root }),
    todos: ({ home }) => home.state.setTodos("s", [{ content: "todo", status: "pending" }]),
    plan: ({ home }) => home.state.setPlan("plan", "text"),
  },
  async check({ home, project, dir }, isDone) {
    const { values, problems } = await project.config.settings();
    expect([problems, fs.readFileSync(join(dir, "settings.json"), "utf8").includes("// mine")]).toEqual([[], true]);
    expect(isDone("set") ? ["new"] : ["old", "new"]).toContain(values.model);
    if (isDone("setLocal")) expect(values.maxTokens).toBe(7);
    if (!isDone("setLocal") || isDone("revoke")) expect(await project.config.isTrusted()).toBe(!isDone("revoke"));
    if (isDone("prompt")) expect((await home.state.history())[0].text).toBe("typed");
    if (isDone("todos")) expect(await home.state.todos("s")).toMatchObject([{ content: "todo" }]);
    if (isDone("plan")) expect((await home.state.plan("plan")).text).toBe("text");
  },
};

const plugin = {
  prepare({ base }) {
    writeFiles(join(base, "market"), {
      ".claude-plugin/marketplace.json": JSON.stringify({
        name: "market",
        owner: { name: "test" },
        plugins: [{ name: "kit", source: "./kit" }],
      }),
      "kit/skills/one/SKILL.md": "---\ndescription: first\n---\n",
      "kit/skills/two/SKILL.md": "---\ndescription: second\n---\n",
    });
  },
  operations: {
    add: ({ project, base }) => project.extensions.addMarketplace(join(base, "market")),
    install: ({ project }) => project.extensions.installPlugin("kit@market"),
  },
  async check({ project }, isDone) {
    const described = async () => (await project.extensions.skills()).map(({ description }) => description);
    expect(isDone("install") ? [["first", "second"]] : [[], ["first", "second"]]).toContainEqual(await described());
    if (!isDone("add")) return;
    await project.extensions.installPlugin("kit@market");
    expect(await described()).toEqual(["first", "second"]);
  },
};

/** Three sessions whose content shares packs: one long idle, one to be removed, and one that must still rewind. */
async function threeSessions(world) {
  const { root, facts, project } = await world.open();
  writeFiles(root, { ...tenFiles("first"), shared: "in the oldest pack" });
  for (const [name, days] of Object.entries({ old: 40, unwanted: 0, kept: 0 })) {
    writeFiles(root, { "src/0": `by hand before ${name}` });
    facts.before = snapshot(root);
    vi.useFakeTimers({ toFake: ["Date"], now: Date.now() - days * 86_400_000 });
    const session = await project.startSession();
    await session.prompt(name);
    await session.step(() => writeFiles(root, { ...tenFiles(name), ...(name === "kept" && { shared: "changed" }) }));
    await session.close();
    vi.useRealTimers();
    facts[name] = session.id;
  }
}

const gc = {
  prepare: threeSessions,
  operations: {
    async removeByHand({ project, dir, base, facts }) {
      const unwanted = (await project.listSessions()).find(({ id }) => id === facts.unwanted);
      if (unwanted) fs.rmSync(unwanted.file);
      await (await openHome({ dir, userHome: base, settings: { cleanupPeriodDays: 100 } })).upkeep.gc();
    },
    async gc({ home }) {
      const { problems } = await home.upkeep.gc();
      if (problems.length > 0) expect((await home.upkeep.gc()).problems).toEqual([]);
    },
  },
  async check({ home, project, root, facts }, isDone) {
    expect(await textsIn(home, facts.old)).toEqual(["old"]);
    const old = (await home.review(facts.old)).diff().then(({ changes }) => changes.map(({ patch }) => patch));
    await (isDone("gc")
      ? expect(old).rejects.toMatchObject({ code: "HISTORY_EXPIRED" })
      : old.catch(ignoring("HISTORY_EXPIRED")));
    const unwanted = (await project.listSessions()).some(({ id }) => id === facts.unwanted);
    if (unwanted)
      expect((await (await home.review(facts.unwanted)).diff()).changes.map(({ patch }) => patch)).toHaveLength(10);
    await (await home.resumeSession(facts.kept)).rewind();
    expect(snapshot(root)).toEqual(facts.before);
    const session = await project.startSession();
    await session.step(() => fs.rmSync(join(root, "src"), { recursive: true }));
    await session.rewind();
    expect(snapshot(root), "no cache vouches for content that is gone").toEqual(facts.before);
  },
};

const move = {
  movesProjects: true,
  async prepare(world) {
    await threeSessions(world);
    fs.cpSync(world.root, join(world.base, "shop-b"), { recursive: true });
  },
  operations: {
    async move({ home, root, base, facts }) {
      facts.isMoved = await isAcknowledged(home.moveProject(root, join(base, "shop-b")), "NOT_FOUND");
    },
  },
  async check({ home, root, base, facts }, isDone) {
    if (!isDone("move") || !facts.isMoved)
      await home.moveProject(root, join(base, "shop-b")).catch(passing("NOT_FOUND"));
    expect((await home.listSessions()).map(({ cwd }) => cwd)).toEqual(Array(3).fill(join(base, "shop-b")));
    await (await home.resumeSession(facts.kept)).rewind();
    expect(snapshot(join(base, "shop-b"))).toEqual(facts.before);
  },
};

const bundle = {
  movesProjects: true,
  async prepare({ base, root, facts }) {
    const source = await openHome({ dir: join(base, "source"), userHome: base });
    writeFiles(root, tenFiles("first"));
    facts.before = snapshot(root);
    const session = await (await source.project(root)).startSession({ id: "carried" });
    await session.prompt("carried");
    await session.step(() => writeFiles(root, tenFiles("second")));
    await session.close();
    await exportSession(source, "carried", { format: "bundle", out: join(base, "bundle") });
    fs.rmSync(source.dir, { recursive: true });
  },
  operations: {
    import: ({ home, base, root }) => importFrom(home, join(base, "bundle"), { project: root }),
  },
  async check({ home, base, root, facts }, isDone) {
    if (!isDone("import")) await importFrom(home, join(base, "bundle"), { project: root });
    expect(await textsIn(home, "carried")).toEqual(["carried"]);
    await (await home.resumeSession("carried")).rewind();
    expect(snapshot(root)).toEqual(facts.before);
  },
};

export const SCENARIOS = { import: bundle, append, undo, overlap, closing, settings, plugin, gc, move };
