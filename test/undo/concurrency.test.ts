import { expect, test } from "vitest";
import { numberedLines, snapshot } from "../support/files.js";
import { inChild, started } from "../support/sessions.js";

async function twoSessions(files) {
  const box = await started(files);
  const other = await (await box.open()).project.startSession();
  await box.session.prompt("A");
  await other.prompt("B");
  return { ...box, other };
}

test("a session that only chats takes back nothing of another's", async () => {
  const { turn, other, read } = await twoSessions({ a: "0" });
  await turn("printf 1 > a");
  expect((await other.rewind()).changes).toEqual([]);
  expect(read("a")).toBe("1");
});

test("another session's edit during a long step is subtracted", async () => {
  const { session, other, write, read, sh } = await twoSessions({ a: "0", b: "0", both: numberedLines(30) });
  await other.step(async () => {
    await session.step(() => sh("printf 1 > a; sed -i 1d both; mkdir new; touch new/x"), {
      paths: ["a", "both", "new/x"],
    });
    write({ b: "1", both: `${read("both")}B\n` });
  });
  expect((await other.rewind()).changes.map(({ path }) => path)).toEqual(["b", "both"]);
  expect([read("a"), read("b"), read("both"), read("new/x")]).toEqual(["1", "0", numberedLines(30).slice(7), ""]);
});

test("a change that two sessions' workspace steps both saw is a conflict", async () => {
  const { session, other, write, read } = await twoSessions({ a: "0", b: "0" });
  await other.step(async () => {
    await session.step(() => write({ a: "1" }));
    await expect(session.rewind()).rejects.toMatchObject({ plan: { conflicts: [{ path: "a", reason: "overlap" }] } });
    write({ b: "1" });
  });
  await expect(other.rewind()).rejects.toMatchObject({ plan: { conflicts: [{ path: "a", reason: "overlap" }] } });
  await other.rewind({ except: ["a"] });
  expect([read("a"), read("b")]).toEqual(["1", "0"]);
});

test("steps of one session that overlap go back as one", async () => {
  const { session, write, root } = await started({ a: "0", b: "0" });
  const before = snapshot(root);
  await session.prompt("parallel");
  const first = await session.beginStep();
  write({ a: "1" });
  const second = await session.beginStep({ paths: ["a"] });
  const third = await session.beginStep();
  write({ a: "2", b: "1" });
  await session.endStep(second);
  await session.endStep(first);
  write({ b: "2" });
  await session.endStep(third);
  await session.rewind();
  expect(snapshot(root)).toEqual(before);
});

test("a step can begin in one process and end in another", async () => {
  const box = await started({ a: "0" });
  await box.session.prompt("hooks");
  await box.session.close();
  await inChild(box, 'const s = await project.resumeSession(); await s.beginStep({ id: "tool-1" }); await s.close();')
    .exited;
  box.write({ a: "1" });
  const session = await box.project.resumeSession();
  expect((await session.endStep("tool-1")).changes).toMatchObject([{ path: "a" }]);
  await session.rewind();
  expect(box.read("a")).toBe("0");
});

test("a session cannot be rewound while its step runs", async () => {
  const { session } = await started();
  await session.prompt("busy");
  await session.step(() => expect(session.rewind()).rejects.toMatchObject({ code: "SESSION_BUSY" }));
});

test("closing does not wait for a step that hangs, which then reads as interrupted", async () => {
  const { session, home, write } = await started({ a: "0" });
  await session.prompt("hang");
  await new Promise((started) => session.step(() => new Promise(() => started(write({ a: "1" })))));
  await session.close();
  await expect((await home.resumeSession(session.id)).rewind()).rejects.toMatchObject({
    plan: { conflicts: [{ path: "a", reason: "interrupted" }] },
  });
});

test("several edits of another session come off the end of a step's own change", async () => {
  const { session, other, read, sh } = await twoSessions({ f: numberedLines(50) });
  await other.step(async () => {
    sh("sed -i '1s/.*/B/' f");
    for (const line of [20, 40]) await session.step(() => sh(`sed -i '${line}s/.*/A/' f`), { paths: ["f"] });
  });
  await other.rewind();
  expect(read("f")).toBe(numberedLines(50).replace("line 20", "A").replace("line 40", "A"));
});

test("an id that is taken, or a parent that is unknown, is refused", async () => {
  const { session } = await started();
  const { uuid } = await session.prompt("one");
  await session.step(() => {}, { id: "call_0" });
  const refused = { code: "INVALID_INPUT" };
  await expect(session.step(() => {}, { id: "call_0" })).rejects.toMatchObject(refused);
  await expect(session.append({ type: "user", uuid, message: { content: "again" } })).rejects.toMatchObject(refused);
  await expect(session.prompt("two", { parentUuid: "nope" })).rejects.toMatchObject(refused);
  expect(await session.messages()).toHaveLength(1);
});
