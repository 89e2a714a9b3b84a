import { expect, it } from "vitest";
import { sessionState } from "../../src/home/session-state.js";
import { copySessionFiles } from "../../src/state/session-files.js";
import { sandbox, writeFiles } from "../support/sandbox.js";

async function setUp() {
  const box = sandbox({ "src/a.txt": "a" });
  const { home, project } = await box.open();
  const session = await project.startSession();
  return { box, home, project, session, state: sessionState(session, project.scope) };
}

it("takes the shell, the files and the todos back with a rewind, and forward with a redo", async () => {
  const { box, session, state } = await setUp();
  const now = async () => [await state.cwd(), ...(await state.todos()).map(({ content }) => content)];
  const first = await session.prompt("one");
  await state.shell("A=1");
  await state.setTodos([{ content: "first" }]);
  const second = await session.prompt("two");
  await state.shell("A=2; cd src; rm a.txt; f() { :; }");
  await state.setTodos([{ content: "second" }]);

  await session.rewind({ to: second.uuid });
  expect([...(await now()), box.read("src/a.txt")]).toEqual([box.root, "first", "a"]);
  expect(box.belay(["todos", "--json"]).json()).toEqual([{ content: "first", status: "pending", priority: "medium" }]);
  await session.redo();
  expect(await now()).toEqual([box.path("src"), "second"]);
  expect((await state.shell("echo $A; type -t f")).stdout).toBe("2\nfunction\n");
  await session.rewind({ to: first.uuid });
  expect(await now()).toEqual([box.root]);
  expect((await state.shell("echo $A; type -t f")).stdout).toBe("\n");
  expect(box.belay(["todos", session.id.slice(0, 8)]).stdout).toBe("No todos\n");
});

it("carries over a compaction, a resume and a fork", async () => {
  const { home, project, session, state } = await setUp();
  await session.prompt("one");
  await state.shell("A=1");
  await state.setTodos([{ content: "first" }]);
  await state.setPlan("# Plan");
  await session.compact("summary");
  await session.close();
  const fork = await project.forkSession(session.id);
  copySessionFiles(home.scope, session.id, fork.id);
  for (const later of [await project.resumeSession(session.id), fork]) {
    const carried = sessionState(later, project.scope);
    expect((await carried.shell("echo $A; A=2")).stdout).toBe("1\n");
    expect([await carried.todos(), await carried.plan()]).toMatchObject([[{ content: "first" }], "# Plan"]);
  }
});

it("loses no change when commands are given at once, or one is refused", async () => {
  const { session, state } = await setUp();
  await session.prompt("one");
  const results = await Promise.allSettled(["A=1", "\0", "B=2", "echo $A$B"].map((command) => state.shell(command)));
  expect(results).toMatchObject([{}, { status: "rejected" }, {}, { value: { stdout: "12\n" } }]);
});

it("starts from ~/.bashrc, and keeps a key from settings in that file alone", async () => {
  const { box, project, session, state } = await setUp();
  writeFiles(box.userHome, { ".bashrc": "_h() { echo helped; }; go2() { _h; }; alias -- -='cd -'" });
  box.write({ ".claude/settings.json": '{"env": {"UNTRUSTED": "yes"}}' });
  await project.config.set("env.SERVICE_KEY", "made-up-4f9a7c1e");
  await session.prompt("one");
  await state.shell("export COPY=$SERVICE_KEY");
  expect(await state.shell("go2; echo $COPY$UNTRUSTED")).toMatchObject({
    stdout: "helped\nmade-up-4f9a7c1e\n",
    stderr: "",
  });
  await session.close();
  expect(box.sh('cd "$BELAY_HOME"; grep -rl 4f9a7c1e .')).toBe("./settings.json\n");
});
