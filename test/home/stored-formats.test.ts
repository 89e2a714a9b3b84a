import fs from "node:fs";
import { expect, test } from "vitest";
import { sandbox } from "../support/sandbox.js";
import { textsOf } from "../support/sessions.js";

// The fixture was written by format 1 for a project at /tmp/shop. It is never regenerated: every later Belay must open it.
test("a home of format 1 opens whole", async () => {
  const box = sandbox({ "notes.txt": "edited\n" });
  fs.chmodSync(box.path("notes.txt"), 0o644);
  fs.cpSync(new URL("../fixtures/home-1", import.meta.url), box.dir, { recursive: true });
  const { home, project } = await box.open();
  await home.moveProject("/tmp/shop", box.root);

  const [{ id, ...listed }] = await project.listSessions();
  expect(listed).toMatchObject({ title: "Stored in format 1", isPinned: true });
  const { records, damage } = await home.readSession(id, { full: true });
  expect([textsOf(records), damage]).toEqual([
    ["Remove the sources", "Removed", "The sources are gone", "Edit the notes", "Edited"],
    [],
  ]);
  const [agent] = await home.listSubagents(id);
  expect(textsOf((await home.readSession(id, { agent })).records)).toEqual(["Look around", "Looked"]);
  expect((await home.usage()).totals).toMatchObject({ input: 30, output: 15 });
  expect((await project.config.settings()).values.model).toBe("stored-model");
  expect(await home.state.history()).toMatchObject([{ text: "Remove the sources" }]);

  const session = await home.resumeSession(id);
  const state = await project.stateOf(session);
  expect([await state.todos(), await state.plan()]).toMatchObject([[{ content: "Tidy up" }], "# The plan\n"]);
  await session.redo();
  expect(box.read("added.txt")).toBe("added\n");
  expect((await state.shell("echo $MODE")).stdout).toBe("stored\n");
  await session.rewind({ to: records[0].uuid });
  expect(fs.readdirSync(box.root).sort()).toEqual(["large.txt", "notes.txt", "src"]);
  expect(["notes.txt", "src/9.txt", "large.txt"].map(box.read)).toEqual([
    "notes\n",
    "first 9\n",
    "a line that packs well\n".repeat(4000),
  ]);
});
