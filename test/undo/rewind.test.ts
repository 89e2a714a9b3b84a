import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { numberedLines, snapshot } from "../support/files.js";
import { linesOf, started, textsOf } from "../support/sessions.js";

const pathsOf = ({ changes }) => changes.map(({ path, kind }) => `${kind} ${path}`);
const sha256 = (text) => createHash("sha256").update(text).digest("hex");

test("shell edits, renames and removals go back and forth byte for byte", async () => {
  const box = await started({
    "src/a.ts": "one\r\ntwo",
    "latin.txt": Buffer.from("caf\xe9\nx\n", "latin1"),
    "old/b.sh": "#!/bin/sh\n",
    "notes.txt": "untracked",
  });
  box.sh(
    "chmod 755 old/b.sh; chmod 600 notes.txt; chmod 750 old; mkdir empty; ln -s src/a.ts link; printf x > $'odd\\xff\\n\"name'",
  );
  const before = snapshot(box.root);
  await box.turn(
    "sed -i s/one/1/ src/a.ts; sed -i s/x/y/ latin.txt; mv old new; rm notes.txt odd* link; rmdir empty; mkdir -p link/deep; cat > made <<EOF\nhi\nEOF",
  );
  const after = snapshot(box.root);
  await box.session.rewind();
  expect(snapshot(box.root)).toEqual(before);
  expect(await box.session.messages()).toEqual([]);
  await box.session.redo();
  expect(snapshot(box.root)).toEqual(after);
  expect(await box.session.messages()).toHaveLength(2);
});

test("each rewind goes one turn further, holds after a restart, and leaves git alone", async () => {
  const box = await started({ a: "0", b: "0", c: "0" });
  box.sh("git init -q; git add .; git commit -qm start; echo staged > d; git add d");
  const git = snapshot(box.path(".git"));
  for (const name of ["a", "b", "c"]) await box.turn(`printf 1 > ${name}`);
  await box.session.rewind();
  await box.session.rewind();
  await box.session.close();
  const resumed = await box.project.resumeSession(box.session.id);
  expect(["a", "b", "c"].map(box.read)).toEqual(["1", "0", "0"]);
  expect(textsOf(await resumed.messages())).toEqual(["printf 1 > a", "done"]);
  await resumed.redo();
  await resumed.redo();
  expect(["a", "b", "c"].map(box.read)).toEqual(["1", "1", "1"]);
  expect(await resumed.messages()).toHaveLength(6);
  await expect(resumed.redo()).rejects.toMatchObject({ code: "NOTHING_TO_DO" });
  expect(snapshot(box.path(".git"))).toEqual(git);
});

test("files and conversation can go back separately", async () => {
  const { session, turn, read } = await started({ a: "0" });
  await turn("printf 1 > a");
  await turn("printf 2 > a");
  await session.rewind({ scope: "chat" });
  expect([read("a"), (await session.messages()).length]).toEqual(["2", 2]);
  await session.rewind({ scope: "files" });
  await session.rewind({ scope: "files" });
  expect([read("a"), (await session.messages()).length]).toEqual(["0", 2]);
  await expect(session.rewind({ scope: "files" })).rejects.toMatchObject({ code: "NOTHING_TO_DO" });
  await session.rewind();
  expect(await session.messages()).toEqual([]);
});

test("edits between and after steps stay, merged where they share a file", async () => {
  const box = await started({ code: numberedLines(50), other: "0" });
  const first = await box.turn("sed -i '1s/.*/agent/' code");
  box.sh("sed -i '40s/.*/user/' code; echo mine > mine; printf 1 > other");
  await box.turn("sed -i '20s/.*/agent again/' code");
  box.sh("echo last >> code; chmod 700 code");
  expect(pathsOf(await box.session.rewind({ to: first.uuid }))).toEqual(["modified code"]);
  expect(box.read("code")).toBe(`${numberedLines(50).replace("line 40", "user")}last\n`);
  expect([box.read("mine"), box.read("other"), fs.statSync(box.path("code")).mode & 0o777]).toEqual([
    "mine\n",
    "1",
    0o700,
  ]);
});

test("an edit that does not merge stops everything; forced, it comes back with redo after a restart", async () => {
  const box = await started({ a: "old\n", b: "old\n" });
  await box.turn("echo agent > a; echo agent > b");
  box.write({ a: "user\n" });
  const present = snapshot(box.root);
  const size = fs.statSync(box.session.file).size;
  await expect(box.session.rewind()).rejects.toMatchObject({
    code: "CONFLICT",
    plan: { conflicts: [{ path: "a", reason: "edited" }] },
  });
  expect([snapshot(box.root), fs.statSync(box.session.file).size]).toEqual([present, size]);
  await box.session.rewind({ force: true });
  expect([box.read("a"), box.read("b")]).toEqual(["old\n", "old\n"]);
  await box.home.close();
  await (await (await box.open()).project.resumeSession()).redo();
  expect(snapshot(box.root)).toEqual(present);
});

test("what except keeps stays kept, and what only leaves is still to rewind", async () => {
  const { session, turn, read, write } = await started({ a: "0", b: "0", c: "0", z: "0" });
  await turn("printf 1 > z");
  await turn("printf 1 | tee a b c");
  write({ a: "user" });
  await expect(session.rewind({ except: ["typo"] })).rejects.toMatchObject({ code: "INVALID_INPUT" });
  expect(pathsOf(await session.rewind({ only: ["b"] }))).toEqual(["modified b"]);
  expect(pathsOf(await session.rewind({ except: ["a"] }))).toEqual(["modified c"]);
  expect(pathsOf(await session.rewind())).toEqual(["modified z"]);
  expect(["a", "b", "c", "z"].map(read)).toEqual(["user", "0", "0", "0"]);
});

test("redo works after later turns, and keeps them", async () => {
  const { session, turn, read } = await started({ a: "0", b: "0" });
  await turn("printf 1 > a");
  await session.rewind();
  await turn("printf 1 > b");
  expect(await session.redo()).toMatchObject({ conversation: false });
  expect([read("a"), read("b")]).toEqual(["1", "1"]);
  expect(textsOf(await session.messages())).toEqual(["printf 1 > b", "done"]);
});

test("only the previewed plan is applied", async () => {
  const { session, turn, read, sh } = await started({ a: numberedLines(20) });
  await turn("sed -i 1d a");
  const preview = await session.rewind({ dryRun: true });
  expect(preview.changes).toMatchObject([{ path: "a", linesAdded: 1, linesRemoved: 0 }]);
  sh("echo more >> a");
  await expect(session.rewind({ expect: preview.digest })).rejects.toMatchObject({ code: "CONFLICT" });
  expect(read("a").startsWith("line 2")).toBe(true);
});

test("a folder that the user has put files in stays", async () => {
  const box = await started();
  await box.turn("mkdir -p made/deep; echo 1 > made/deep/a");
  box.write({ "made/mine": "user" });
  await box.session.rewind();
  expect(Object.keys(snapshot(box.root))).toEqual(["/made", "/made/mine"]);
});

test("a rewind never writes through a link that has taken a folder's place", async () => {
  const box = await started({ "src/a": "old" });
  await box.turn("rm src/a");
  box.sh("mkdir ../elsewhere; rmdir src; ln -s ../elsewhere src");
  await expect(box.session.rewind()).rejects.toMatchObject({
    plan: { conflicts: [{ path: "src/a", reason: "edited" }] },
  });
  await box.session.rewind({ force: true });
  expect([box.read("src/a"), fs.readdirSync(join(box.base, "elsewhere"))]).toEqual(["old", []]);
});

test("a step with known paths backs up just those, wherever they lie, and amends the snapshot", async () => {
  const box = await started({ a: "old", big: "untouched" });
  const outside = join(box.base, "outside.txt");
  fs.writeFileSync(outside, "outer");
  fs.symlinkSync(outside, box.path("link"));
  const before = snapshot(box.base, { skip: ["home"] });
  const prompt = await box.session.prompt("edit");
  await box.session.step(() => box.write({ a: "new", "x/y/z": "new", link: "through" }), {
    paths: ["a", box.path("x/y/z"), "link"],
  });
  await box.session.step(() => box.write({ a: "newer" }), { paths: ["a"] });
  const update = linesOf(box.session.file)
    .map((line) => JSON.parse(line))
    .findLast((record) => record.isSnapshotUpdate);
  expect(update.snapshot).toMatchObject({
    messageId: prompt.uuid,
    trackedFileBackups: {
      a: { backupFileName: sha256("old"), version: 1 },
      "x/y/z": { backupFileName: null },
      [outside]: { backupFileName: sha256("outer") },
    },
  });
  expect(Object.keys(snapshot(join(box.dir, "file-history"))).join()).not.toContain(sha256("untouched"));
  expect(pathsOf(await box.session.diff())).toEqual([`modified ${outside}`, "modified a", "added x/y/z"]);
  await box.session.rewind();
  expect(snapshot(box.base, { skip: ["home"] })).toEqual(before);
});

test("a step that throws is recorded, then rethrows", async () => {
  const { session, write, read } = await started({ a: "0" });
  await session.prompt("fail");
  const failure = new Error("half way");
  const work = () => {
    write({ a: "1" });
    throw failure;
  };
  await expect(session.step(work)).rejects.toBe(failure);
  await session.rewind();
  expect(read("a")).toBe("0");
});

test.each(["removed", "damaged"])("a backup that is %s is an error, and the file stays", async (how) => {
  const box = await started({ a: "precious", b: "b" });
  await box.turn("printf edited > a; rm b");
  const history = join(box.dir, "file-history");
  const blob = join(history, fs.readdirSync(history)[0], sha256("precious"));
  if (how === "removed") fs.rmSync(blob);
  else fs.writeFileSync(blob, "precioux");
  const present = snapshot(box.root);
  await expect(box.session.rewind()).rejects.toMatchObject({ code: "BACKUP_MISSING" });
  expect(snapshot(box.root)).toEqual(present);

  // The same content is saved afresh when it is next seen.
  box.write({ a: "precious" });
  await box.turn("rm a");
  await box.session.rewind();
  expect(box.read("a")).toBe("precious");
});

test("another branch is a conflict, and a commit is named but stays", async () => {
  const box = await started({ a: "0" });
  const start = box
    .sh("git init -qb main; git add .; git commit -qm start; git pack-refs --all; git rev-parse HEAD")
    .trim();
  await box.turn("printf 1 > a; git commit -qam agent");
  const commit = box.sh("git rev-parse HEAD; git switch -qc other").trim();
  await expect(box.session.rewind()).rejects.toMatchObject({ plan: { conflicts: [{ path: "a", reason: "branch" }] } });
  box.sh("git switch -q main");
  expect((await box.session.rewind()).commits).toEqual([{ branch: "main", commit, command: `git reset ${start}` }]);
  expect([box.read("a"), box.sh("git rev-parse HEAD").trim()]).toEqual(["0", commit]);
});

test("the patch is one that git applies, in both directions", async () => {
  const files = {
    "a b.txt": numberedLines(30),
    crlf: "a\r\nb\r\n",
    bare: "no newline",
    empty: "",
    "日本/語": "x\n",
    bin: Buffer.from([0, 1, 2, 255]),
    latin: Buffer.from("caf\xe9\n", "latin1"),
    run: "x\n",
    tolink: "x\n",
  };
  const box = await started(files);
  box.sh("printf 1 > $'q\"\\t\\xfe'; cp -a . ../copy");
  const before = snapshot(box.root);
  await box.turn(
    "sed -i '2d;5s/$/!/;25a new' 'a b.txt'; printf 'c\\r\\n' >> crlf; echo >> bare; rm -r empty 日本 tolink; head -c 3000 /dev/urandom >> bin; echo x >> latin; chmod +x run; ln -s run tolink; : > fresh; printf 2 > q*",
  );
  fs.writeFileSync(join(box.base, "patch"), box.belay(["diff"]).stdout);
  box.sh("cd ../copy; git apply ../patch");
  expect(snapshot(join(box.base, "copy"))).toEqual(snapshot(box.root));
  box.sh("git apply -R ../patch");
  expect(snapshot(box.root)).toEqual(before);
});

test("a fork can rewind the turns that it inherited", async () => {
  const { session, project, turn, read } = await started({ a: "0" });
  await turn("printf 1 > a");
  await (await project.forkSession(session.id)).rewind();
  expect([read("a"), (await session.messages()).length]).toEqual(["0", 2]);
});

test("the git command that is offered never drops a later commit", async () => {
  const box = await started({ a: "0" });
  box.sh("git init -qb main; git add .; git commit -qm start");
  await box.turn("printf 1 > a; git commit -qam agent");
  box.sh("touch mine; git add mine; git commit -qm user");
  const [{ command }] = (await box.session.rewind({ dryRun: true })).commits;
  box.sh(`GIT_EDITOR=true ${command}`);
  expect([box.read("a"), box.sh("git ls-files")]).toEqual(["0", "a\nmine\n"]);
});
