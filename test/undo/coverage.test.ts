import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { snapshot } from "../support/files.js";
import { sandbox } from "../support/sandbox.js";
import { started } from "../support/sessions.js";

const many = (folder, count) =>
  Object.fromEntries(Array.from({ length: count }, (_, index) => [`${folder}/${index}`, `${index}`]));
const large = "x".repeat(1_100_000);

test("small ignored files and folders come back", async () => {
  const box = await started({ ".gitignore": ".env\nlocal/\n", ".env": "KEY=1", "local/notes": "mine" });
  const before = snapshot(box.root);
  await box.turn("rm -r .env local");
  await box.session.rewind();
  expect(snapshot(box.root)).toEqual(before);
});

test("what was skipped and vanished or changed is named", async () => {
  const files = {
    ".gitignore": "*.bin\nout\n",
    "a.bin": large,
    "node_modules/x": "",
    "c/CACHEDIR.TAG": "",
    ...many("out", 1001),
    ".belay/settings.local.json": "{}",
    "still.bin": large,
  };
  const box = await started(files);
  await box.turn("echo >> a.bin; rm -r node_modules c out; echo '{ }' > .belay/settings.local.json; mkfifo pipe");
  expect(await box.session.rewind()).toMatchObject({
    changes: [],
    skipped: [
      { path: ".belay/settings.local.json", reason: "private" },
      { path: "a.bin", reason: "ignored" },
      { path: "c", reason: "cache" },
      { path: "node_modules", reason: "dependencies" },
      { path: "out", reason: "ignored" },
      { path: "pipe", reason: "special" },
    ],
  });
});

test("skipped never means absent, even when the step changes .gitignore or moves it into view", async () => {
  const box = await started({
    ".gitignore": "*.bin\nout\n",
    "a.bin": large,
    "b.bin": `${large}!`,
    "node_modules/x/y": "dep",
    ...many("out", 1001),
  });
  await box.turn("rm .gitignore; mv b.bin b.dat; mv node_modules deps");
  await box.session.rewind();
  expect(fs.readdirSync(box.root).sort()).toEqual([".gitignore", "a.bin", "b.dat", "deps", "out"]);
  expect([fs.readdirSync(box.path("out")).length, box.read("deps/x/y")]).toEqual([1001, "dep"]);
});

test("files that a step hides or grows past a limit still go back", async () => {
  const box = await started({ ".gitignore": "*.log\n", "a.log": "small", ...many("data", 1001) });
  const before = snapshot(box.root);
  await box.turn("echo data >> .gitignore; rm data/7; echo changed > data/8; head -c 2000000 /dev/zero >> a.log");
  await box.session.rewind();
  expect(snapshot(box.root)).toEqual(before);
});

test("a new file that is too large to save is never deleted", async () => {
  const box = await started({}, { settings: { checkpoint: { maxFileSize: 10 } } });
  await box.turn("mkdir d; echo 0123456789abc > d/big; echo 1 > d/small");
  expect((await box.session.rewind()).skipped).toEqual([{ path: "d/big", reason: "too-large" }]);
  expect(Object.keys(snapshot(box.root))).toEqual(["/d", "/d/big"]);
});

test("storage does not grow with the number of checkpoints", async () => {
  const box = await started(many("src", 20));
  fs.writeFileSync(box.path("huge"), "");
  fs.truncateSync(box.path("huge"), 1e9);
  await box.turn("true");
  const stored = () => Object.keys(snapshot(join(box.dir, "file-history")));
  const first = stored();
  for (let round = 0; round < 100; round++) await box.session.step(() => {});
  expect(stored()).toEqual(first);
});

test("the small packs of many steps are merged, and all turns still rewind", async () => {
  const box = await started(many("src", 10));
  const before = snapshot(box.root);
  const first = await box.session.prompt("edit often");
  for (let round = 0; round < 70; round++)
    await box.session.step(() => box.sh(`for f in src/*; do echo ${round} >> $f; done`));
  expect(
    Object.keys(snapshot(join(box.dir, "file-history"))).filter((name) => name.endsWith(".pack")).length,
  ).toBeLessThan(20);
  await box.session.rewind({ to: first.uuid });
  expect(snapshot(box.root)).toEqual(before);
});

test("a home inside the project is left out", async () => {
  const box = sandbox({ a: "0" });
  const env = { BELAY_HOME: box.path("store") };
  box.belay(["run", "--", "rm", "a"], { env });
  expect(box.belay(["rewind", "--yes", "--json"], { env }).json()).toMatchObject({
    changes: [{ path: "a" }],
    skipped: [],
  });
});

test("a database and its journals go back together, and not while a journal shows it in use", async () => {
  const box = await started({ "app.db": "v1", "app.db-wal": "w1", note: "0" });
  const before = snapshot(box.root);
  await box.turn("rm app.db app.db-wal");
  await box.session.rewind({ only: ["app.db"] });
  expect(snapshot(box.root)).toEqual(before);

  await box.turn("printf w2 > app.db-wal; printf 1 > note");
  expect(await box.session.rewind()).toMatchObject({
    changes: [{ path: "note" }],
    skipped: [{ path: "app.db-wal", reason: "database-in-use" }],
  });
  expect([box.read("app.db"), box.read("app.db-wal")]).toEqual(["v1", "w2"]);

  // Closing the database moves the journal's content into it.
  box.sh("rm app.db-wal; printf v2 > app.db");
  await expect(box.session.rewind({ only: ["app.db"] })).rejects.toMatchObject({ code: "CONFLICT" });
  await box.session.rewind({ only: ["app.db"], force: true });
  expect(snapshot(box.root)).toEqual(before);
});

test.each([
  [{ maxFiles: 2 }, "checkpoint.maxFiles"],
  [{ maxBytes: 2 }, "checkpoint.maxBytes"],
])("a workspace past %o is refused before the step runs", async (checkpoint, setting) => {
  const box = await started(many("src", 3), { settings: { checkpoint } });
  await expect(box.session.step(() => box.sh("rm -r src"))).rejects.toMatchObject({
    code: "LIMIT_EXCEEDED",
    message: expect.stringContaining(setting),
  });
  expect(box.exists("src/0")).toBe(true);
});

test.skipIf(process.platform !== "linux")(
  "a file moved out of a skipped place stays, but a renamed and edited one goes back",
  async () => {
    const box = await started({
      ".gitignore": "*.log\n",
      "node_modules/labels.csv": "only copy",
      "a.log": large,
      old: "covered",
    });
    await new Promise((resolve) => setTimeout(resolve, 60));
    await box.turn("mv node_modules/labels.csv .; mv a.log a.txt; echo x >> a.txt; mv old new; echo x >> new");
    expect((await box.session.rewind()).skipped).toEqual([
      { path: "a.log", reason: "ignored" },
      { path: "a.txt", reason: "moved-in" },
      { path: "labels.csv", reason: "moved-in" },
    ]);
    expect(fs.readdirSync(box.root).sort()).toEqual([".gitignore", "a.txt", "labels.csv", "node_modules", "old"]);
  },
);

test.each(["this process", "the next"])(
  "content removed from the store is saved again before %s destroys the file",
  async (who) => {
    const box = await started({ a: "precious" });
    await new Promise((resolve) => setTimeout(resolve, 60));
    await box.turn("true");
    if (who === "the next") await box.home.close();
    await new Promise((resolve) => setTimeout(resolve, 20));
    box.sh("grep -rlx precious ../home/file-history | xargs rm");
    const session = who === "the next" ? await (await box.open()).project.resumeSession() : box.session;
    await box.turn("rm a", session);
    await session.rewind();
    expect(box.read("a")).toBe("precious");
  },
);
