import fs from "node:fs";
import { expect, test } from "vitest";
import { intercept, snapshot, systemError } from "../support/files.js";
import { sandbox } from "../support/sandbox.js";
import { inChild, started } from "../support/sessions.js";

test.each([
  ["a workspace step", "{}", ["a", "b", "mine"]],
  ["an edit step", '{ paths: ["a", "b"] }', ["a", "b"]],
])("%s that was killed is a conflict until forced, and blocks nobody", async (_, options, suspects) => {
  const box = sandbox({ a: "0", b: "0" });
  const child = inChild(
    box,
    `const s = await project.startSession(); await s.prompt("go");
    await s.step(() => { fs.writeFileSync("a", "half"); fs.rmSync("b"); say("running"); return hang(); }, ${options});`,
  );
  await child.firstLine();
  await child.kill();
  box.write({ mine: "user" });
  const session = await (await box.open()).project.resumeSession();
  expect((await session.diff()).changes.map(({ path }) => path)).toEqual(suspects);
  await expect(session.rewind()).rejects.toMatchObject({
    plan: { conflicts: suspects.map((path) => ({ path, reason: "interrupted" })) },
  });
  await session.rewind({ force: true, only: ["a", "b"] });
  expect(["a", "b", "mine"].map(box.read)).toEqual(["0", "0", "user"]);
});

/** Two turns, and a rewind of the second that a SIGKILL ends at the given rename into the workspace. */
async function killedRewind(atRename) {
  const box = await started({ a: "0", b: "0", c: "0", "d/e": "0" });
  await box.turn("printf 1 > first");
  const before = snapshot(box.root);
  await box.turn("printf 1 | tee a b c; rm -r d; touch d");
  const after = snapshot(box.root);
  await box.home.close();
  await inChild(
    box,
    `const rename = fs.renameSync; let count = 0;
    fs.renameSync = (from, to) => String(to).includes("/shop/") && ++count === ${atRename} ? process.kill(process.pid, "SIGKILL") : rename(from, to);
    await (await project.resumeSession()).rewind();`,
  ).exited;
  expect(snapshot(box.root)).not.toEqual(before);
  return { ...box, before, after };
}

test.each([1, 2, 4])(
  "a rewind killed at rename %i is finished by the next command that changes files, not by readers",
  async (at) => {
    const box = await killedRewind(at);
    const halfway = snapshot(box.root);
    for (const args of [["diff"], ["show"], ["sessions"], ["rewind", "--dry-run"]])
      expect(box.belay(args).status).toBe(0);
    expect(snapshot(box.root)).toEqual(halfway);
    expect(box.belay(["run", "--", "true"]).status).toBe(0);
    expect(snapshot(box.root)).toEqual(box.before);
  },
);

test("asking again for a killed rewind finishes it and goes no further", async () => {
  const box = await killedRewind(2);
  expect(box.belay(["rewind", "--yes", "--json"]).json().finishes).toBe(true);
  expect(snapshot(box.root)).toEqual(box.before);
  box.belay(["redo", "--yes"]);
  expect(snapshot(box.root)).toEqual(box.after);
});

test("finishing stops at a path that matches neither side, and forcing saves it", async () => {
  const box = await killedRewind(2);
  box.write({ c: "user" });
  const refused = box.belay(["run", "--json", "--", "touch", "never"]);
  expect([refused.status, refused.json().conflicts, box.exists("never"), box.read("c")]).toEqual([
    3,
    [{ path: "c", reason: "edited" }],
    false,
    "user",
  ]);
  expect(box.belay(["rewind", box.session.id, "--yes", "--force"]).status).toBe(0);
  expect(snapshot(box.root)).toEqual(box.before);
  box.belay(["redo", box.session.id, "--yes"]);
  expect(box.read("c")).toBe("user");
});

test("on a full disk the step does not run, and works once there is space", async () => {
  const box = await started({ a: "0" });
  await box.session.prompt("go");
  const restore = intercept("syncData", () => {
    throw systemError("ENOSPC");
  });
  await expect(box.session.step(() => fs.rmSync(box.path("a")))).rejects.toMatchObject({ code: "DISK_FULL" });
  restore();
  await box.session.step(() => fs.rmSync(box.path("a")));
  await box.session.rewind();
  expect(box.read("a")).toBe("0");
});
