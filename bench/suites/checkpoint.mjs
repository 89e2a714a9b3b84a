// Beside shadow git: `git add -A` and `write-tree` into a separate git folder, which syncs nothing.
// BELAY_BENCH_TREE names a real repository to measure instead of the generated trees. It is copied first.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { basename, join } from "node:path";
import { Random } from "../corpus/random.mjs";
import { sourceTree } from "../corpus/tree.mjs";
import { BIN, LIBRARY, race, report, scratch, timeCall, timeProcess } from "../harness.mjs";

const { openHome } = await import(LIBRARY);

function shadowGit(root) {
  const dir = scratch();
  const git = (...args) => timeProcess("git", [`--git-dir=${dir}`, `--work-tree=${root}`, ...args], { cwd: root });
  git("init", "-q");
  function checkpoint() {
    const [added, written] = [git("add", "-A"), git("write-tree")];
    return { ms: added.ms + written.ms, tree: written.stdout.trim() };
  }
  return { dir, git, checkpoint };
}

const diskMb = (folder) => Number.parseInt(execFileSync("du", ["-sk", folder], { encoding: "utf8" }), 10) / 1024;
const settle = () => execFileSync("sync");

async function firstCheckpoint(name, root) {
  const disk = {};
  const measure = (who, dir, ms) => {
    disk[who] = diskMb(dir);
    fs.rmSync(dir, { recursive: true });
    settle();
    return ms;
  };
  const times = await race(3, {
    belay() {
      const home = scratch();
      return measure(
        "belay",
        home,
        timeProcess(process.execPath, [BIN, "--home", home, "run", "--", "true"], { cwd: root }).ms,
      );
    },
    git() {
      const { dir, checkpoint } = shadowGit(root);
      return measure("git", dir, checkpoint().ms);
    },
  });
  report(`${name}, first checkpoint (a whole \`belay run\`)`, times);
  report(`${name}, its disk use`, disk, "MB");
}

async function laterCheckpoints(name, root) {
  const { git, checkpoint } = shadowGit(root);
  checkpoint();
  const files = git("ls-files", "-z")
    .stdout.split("\0")
    .filter((path) => /\.[jt]s$/.test(path));
  const random = new Random(1);
  const pickTen = () => [...new Set(Array.from({ length: 30 }, () => random.pick(files)))].slice(0, 10);
  const edit = (paths) => {
    for (const path of paths) fs.appendFileSync(join(root, path), `// ${random.chars(20)}\n`);
  };
  const contents = (paths) => paths.map((path) => fs.readFileSync(join(root, path), "utf8"));

  const dir = scratch();
  const home = await openHome({ dir, userHome: scratch() });
  const session = await (await home.project(root)).startSession();
  await session.prompt("benchmark");
  await session.step(() => {});
  settle();
  const rounds = [];
  for (let round = 0; round < 21; round++) {
    const paths = pickTen();
    const original = contents(paths);
    const gitBefore = checkpoint();
    await session.prompt(`round ${round}`);
    let id;
    const begin = await timeCall(async () => {
      id = await session.beginStep();
    });
    edit(paths);
    const end = await timeCall(async () => assert.equal((await session.endStep(id)).changes.length, 10));
    const gitAfter = checkpoint();
    const rewind = await timeCall(() => session.rewind());
    assert.deepEqual(contents(paths), original);
    edit(paths);
    const checkout = git("checkout", gitBefore.tree, "--", ...paths).ms;
    assert.deepEqual(contents(paths), original);
    rounds.push({
      end: [end, gitAfter.ms],
      step: [begin + end, gitBefore.ms + gitAfter.ms],
      rewind: [rewind, checkout],
    });
  }
  await home.close();
  const medians = (key) =>
    race(rounds.length, { belay: (round) => rounds[round][key][0], git: (round) => rounds[round][key][1] });
  report(`${name}, checkpoint after 10 changes, running process`, await medians("end"));
  report(`${name}, whole step (two checkpoints), running process`, await medians("step"));
  report(`${name}, rewind of 10 files, running process`, await medians("rewind"));

  const belay = (...args) => timeProcess(process.execPath, [BIN, "--home", dir, ...args], { cwd: root });
  const twice = await race(7, {
    belay() {
      const { ms, stdout } = belay(
        "run",
        "--json",
        "--",
        "sh",
        "-c",
        'for f; do echo "// $$" >> "$f"; done',
        "sh",
        ...pickTen(),
      );
      assert.equal(JSON.parse(stdout).changes.length, 10);
      return ms;
    },
    git() {
      const before = checkpoint().ms;
      edit(pickTen());
      return before + checkpoint().ms;
    },
    "git, one checkpoint": () => checkpoint().ms,
  });
  report(`${name}, \`belay run\` changing 10 files (two checkpoints), fresh process`, twice);
  const hook = (event) =>
    timeProcess(process.execPath, [BIN, "--home", dir, "hook"], {
      cwd: root,
      input: JSON.stringify({ session_id: "bench", cwd: root, ...event }),
    });
  hook({ hook_event_name: "UserPromptSubmit", prompt: "benchmark" });
  const once = await race(7, {
    belay(round) {
      const call = { tool_name: "Bash", tool_input: {}, tool_use_id: `call-${round}` };
      hook({ hook_event_name: "PreToolUse", ...call });
      edit(pickTen());
      const { ms, stdout } = hook({ hook_event_name: "PostToolUse", ...call });
      assert.equal(stdout, "");
      return ms;
    },
    git: () => checkpoint().ms,
  });
  assert.notEqual(JSON.parse(belay("diff", "bench", "--json").stdout).changes.length, 0);
  report(`${name}, \`belay hook\` after 10 changes (one checkpoint), fresh process`, once);
}

export default async function () {
  const real = process.env.BELAY_BENCH_TREE;
  const trees = real ? [[basename(real), real]] : [5000, 50_000].map((files) => [`${files} files`, sourceTree(files)]);
  for (const [name, source] of trees) {
    const root = scratch();
    execFileSync("cp", ["-a", `${source}/.`, root]);
    settle();
    await firstCheckpoint(name, root);
    await laterCheckpoints(name, root);
    fs.rmSync(root, { recursive: true });
  }
}
