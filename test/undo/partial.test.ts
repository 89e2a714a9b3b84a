// Rewinds and redos that leave something out, and what is still possible afterwards.
import fs from "node:fs";
import { expect, test } from "vitest";
import { snapshot } from "../support/files.js";
import { started } from "../support/sessions.js";

test("what a partial redo leaves can be redone later, and what it brought back can be rewound", async () => {
  const { session, turn, read, write } = await started({ a: "0", b: "0" });
  await turn("printf 1 | tee a b");
  write({ b: "user" });
  await session.rewind({ force: true });
  await session.redo({ only: ["a"] });
  expect((await session.diff()).changes).toMatchObject([{ path: "a" }]);
  await session.redo();
  expect([read("a"), read("b")]).toEqual(["1", "user"]);
  await expect(session.redo()).rejects.toMatchObject({ code: "NOTHING_TO_DO" });
});

test("what a forced redo overwrites comes back with the next rewind", async () => {
  const { session, turn, read, write } = await started({ a: "0" });
  await turn("printf 1 > a");
  await session.rewind();
  for (const edit of ["user", "user again"]) {
    write({ a: edit });
    await session.redo({ force: true });
    expect(read("a")).toBe("1");
    await session.rewind();
    expect(read("a")).toBe(edit);
  }
});

test("a database that was in use during a redo can be redone once it is closed", async () => {
  const { session, turn, read, write, sh } = await started({ "app.db": "v1" });
  await turn("printf v2 > app.db");
  await session.rewind();
  write({ "app.db-wal": "" });
  expect((await session.redo()).skipped).toEqual([{ path: "app.db", reason: "database-in-use" }]);
  sh("rm app.db-wal");
  await session.redo();
  expect(read("app.db")).toBe("v2");
});

test("a journal that the rewind itself restored does not stop the redo", async () => {
  const { session, turn, root } = await started({ "app.db": "v1", "app.db-wal": "w1" });
  await turn("rm app.db-wal; printf v2 > app.db");
  const after = snapshot(root);
  await session.rewind();
  await session.redo();
  expect(snapshot(root)).toEqual(after);
});

test.each([
  ["an idle journal", { "app.db": "0", "app.db-journal": Buffer.alloc(512) }, "app.db"],
  ["a file that is only named like one", { work: "0", "work-journal": "Monday" }, "work"],
])("%s shows no database in use", async (_, files, name) => {
  const { session, turn, read } = await started(files);
  await turn(`printf 1 > ${name}`);
  await session.rewind();
  expect(read(name)).toBe("0");
});

test("except settles the turn that had the conflict, and reaches no earlier one", async () => {
  const { session, turn, write, exists } = await started({ f: "0" });
  await turn("touch feature");
  const second = await turn("printf 1 > f");
  await session.rewind({ scope: "chat" });
  write({ f: "user" });
  expect(await session.rewind({ except: ["f"] })).toMatchObject({ turn: { uuid: second.uuid }, changes: [] });
  expect(exists("feature")).toBe(true);
  await session.rewind();
  expect(exists("feature")).toBe(false);
});

test("a backup that could not go back is still there once the obstacle is gone", async () => {
  const { session, turn, read, path } = await started({ f: "precious" });
  await turn("rm f; mkfifo f");
  expect((await session.rewind()).skipped).toEqual([{ path: "f", reason: "special" }]);
  fs.rmSync(path("f"));
  await session.rewind({ only: ["f"], force: true });
  expect(read("f")).toBe("precious");
});

test("a new folder goes with the last of its files", async () => {
  const { session, turn, root } = await started();
  await turn("mkdir d; touch d/x d/y");
  await session.rewind({ only: ["d/x"] });
  await session.rewind();
  expect(snapshot(root)).toEqual({});
});

test("a file that the session made and removed is not the one that the user made later", async () => {
  const { session, turn, read, write } = await started();
  const first = await turn("echo scratch > notes");
  await turn("rm notes");
  write({ notes: "mine" });
  expect((await session.diff()).changes).toEqual([]);
  await session.rewind({ to: first.uuid });
  expect(read("notes")).toBe("mine");
});

test("a change that the user has already taken back by hand is no conflict for a longer rewind", async () => {
  const { session, turn, read, write } = await started({ a: "0" });
  const first = await turn("printf 1 > a");
  await turn("printf 2 > a");
  write({ a: "1" });
  await session.rewind({ to: first.uuid });
  expect(read("a")).toBe("0");
});
