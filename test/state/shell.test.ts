import { spawn } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, it, vi } from "vitest";
import { quote } from "../../src/state/shell/driver.js";
import { Shell } from "../../src/state/shell/shell.js";
import { LIBRARY, sandbox, writeFiles } from "../support/sandbox.js";

const KEY = "made-up'key\"$4f9a\\7c1e";

async function setUp(env = {}) {
  const box = sandbox({ "src/a.txt": "a" });
  const { project } = await box.open();
  const state = { snapshot: undefined };
  const shell = (variables = env) => new Shell(project.scope, "s1", { ...box.env, ...variables });
  async function run(command, { env: other, ...options } = {}) {
    const result = await shell(other).run(command, { snapshot: state.snapshot, ...options });
    state.snapshot = result.snapshot;
    return result;
  }
  return { box, run, shell, state, stored: () => box.sh(`find "$BELAY_HOME" -type f -exec cat {} +`) };
}

const isRunning = (box, pid) => box.sh(`ps -o stat= -p ${Number(pid)} | grep -v Z || true`) !== "";

describe("state between commands", () => {
  it("carries over the folder, variables, arrays, aliases, functions and glob options", async () => {
    const { box, run } = await setUp({ GONE: "1" });
    await run(`cd src; export A=1; b='x y'; list=(p 'q r'); list[7]=z; unset GONE; shopt -s extglob nullglob
      alias hi="echo it\\'s"
      f() { case $1 in @(a|b)) echo "f $1";; esac; }; export -f f`);
    const { stdout, stderr, cwd } = await run(
      `pwd; bash -O extglob -c 'echo $A-$b-$GONE'; echo "$b" "\${list[1]}" \${!list[@]} none*; hi; f a; cd -`,
    );
    expect(stderr).toBe("");
    expect(stdout).toBe(`${box.path("src")}\n1--\nx y q r 0 1 7\nit's\nf a\n${box.root}\n`);
    expect(cwd).toBe(box.root);
  });

  it.each([
    ["exit 3", 3],
    ["false", 1],
    ["(exit 5); exit", 5],
    ["set -eu; false; A=late", 1],
    ["set -u; echo $MISSING", 127],
    ["g() { local A=inner; exit 4; }; f() { local A=outer; g; }; f", 4],
    ["f() { local A=inner; false; }; set -e; f", 1],
    ["trap 'echo bye' EXIT", 0],
    ["trap 'echo bye' EXIT; exit 6", 6],
    ["trap 'echo bye' EXIT; set -e; false", 1],
    ["exec 3>three 1>one 2>two", 0],
    ["IFS=a; PATH=; set -a; printf() { :; }; declare() { :; }; alias builtin=false", 0],
    ["\nif then", 2],
  ])("captures after %j", async (ending, exitCode) => {
    const { run } = await setUp();
    expect((await run(`A=kept; ${ending}`)).exitCode).toBe(exitCode);
    expect((await run("echo $A")).output).toBe("kept\n");
  });

  it("returns the same id when nothing changed, and leaves earlier snapshots as they were", async () => {
    const { run } = await setUp({ API_KEY: KEY });
    const first = await run("A=1; B=$API_KEY; PATH=$PATH:/x; f() { cat <<END\n$A\nEND\n}; alias l=ls; cd src");
    expect((await run("ls; echo $RANDOM | cat")).snapshot).toBe(first.snapshot);
    expect((await run("A=2")).snapshot).not.toBe(first.snapshot);
    expect((await run("f", { snapshot: first.snapshot })).stdout).toBe("1\n");
  });

  it("keeps any text and any bytes", async () => {
    const { run } = await setUp();
    const text = fc.string({ unit: fc.constantFrom(..."'\"\\$`\n\t !é😀(){}[]*a\x01\x7f") });
    await fc.assert(
      fc.asyncProperty(text, async (value) => {
        await run(`A=${quote(value)}; B=(${quote(value)}); alias c=${quote(value)}`);
        const { stdout } = await run(`printf %s "$A" "\${B[0]}" "\${BASH_ALIASES[c]-$A}"`);
        expect(stdout).toBe(value.repeat(3));
      }),
      { numRuns: 20 },
    );
    await run("A=$'\\xe9'; mkdir café; cd café");
    expect((await run("printf %s $A | od -An -tx1; basename $PWD")).stdout).toMatch(/^\s*e9\s*\ncafé\n$/);
  });

  it("refuses one command when its folder has gone or its snapshot is damaged", async () => {
    const { box, run } = await setUp();
    await run("A=1; cd src");
    fs.rmSync(box.path("src"), { recursive: true });
    expect(await run("touch wrong")).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/no longer exists/) });
    expect((await run("echo $A $PWD")).stdout).toBe(`1 ${box.root}\n`);
    box.sh(`for file in "$BELAY_HOME"/session-env/s1/*; do echo 'touch wrong' >> "$file"; done`);
    expect((await run("touch wrong")).stderr).toMatch(/expired or is damaged/);
    expect((await run("echo fine")).output).toBe("fine\n");
    expect(box.exists("wrong")).toBe(false);
  });

  it("starts from an rc file, with underscore helpers and an alias named -", async () => {
    const { box, run, shell, state, stored } = await setUp();
    writeFiles(box.userHome, {
      ".bashrc": `case $- in *i*) ;; *) return;; esac
        echo welcome; cd /; export EDITOR=vi MODEL_API_KEY=only-in-the-rc-file DB=pg://me:only-in-the-rc-file@host
        _h() { echo helped; }; go2() { _h; }; alias -- -='echo back'`,
    });
    state.snapshot = await shell().snapshotOf(join(box.userHome, ".bashrc"));
    expect(await run("go2; -; echo $EDITOR $PWD")).toMatchObject({
      stdout: `helped\nback\nvi ${box.root}\n`,
      stderr: "",
    });
    fs.appendFileSync(join(box.userHome, ".bashrc"), '\nalias ask="curl -H $MODEL_API_KEY"');
    await shell().snapshotOf(join(box.userHome, ".bashrc"));
    expect(stored()).not.toContain("only-in-the-rc-file");
  });
});

describe("inherited values", () => {
  it("are not written, under any name, yet copies carry over", async () => {
    const { run, stored } = await setUp({ API_KEY: KEY, ODD_NAME: "plain-4f9a-value", SHORT: "4f9a" });
    await run(`COPY=$API_KEY; URL="https://u:$ODD_NAME@host"; list=("$API_KEY"); export -n ODD_NAME
      alias call="echo $ODD_NAME"; eval "f() { echo $ODD_NAME; }"; API_KEY=other; PATH=$PATH:/extra`);
    expect(stored()).not.toContain("4f9a");
    expect(stored()).not.toContain(process.env.PATH);
    expect((await run(`printf '%s\\n' "$COPY" "$list" $URL $API_KEY; call; f`)).output).toBe(
      `${KEY}\n${KEY}\nhttps://u:plain-4f9a-value@host\nother\nplain-4f9a-value\nplain-4f9a-value\n`,
    );
  });

  it("follow the environment of a later process, and say when it lacks them", async () => {
    const { run } = await setUp({ API_KEY: KEY });
    await run("COPY=$API_KEY");
    expect((await run("echo $COPY", { env: { API_KEY: "rotated-key" } })).output).toBe("rotated-key\n");
    expect(await run(`echo \${COPY-unset}`, { env: {} })).toMatchObject({
      stdout: "unset\n",
      stderr: expect.stringMatching(/COPY was not restored: it needs API_KEY/),
    });
  });
});

describe("the process", () => {
  it("streams both outputs, opens /dev/stderr, and has no input", async () => {
    const { run } = await setUp();
    const seen = { stdout: "", stderr: "" };
    const result = await run("echo out > /dev/stdout; echo err > /dev/stderr; cat; sleep 0 & wait", {
      onOutput: (text, stream) => (seen[stream] += text),
    });
    expect(seen).toEqual({ stdout: "out\n", stderr: "err\n" });
    expect(result).toMatchObject({ ...seen, exitCode: 0 });
  });

  it("counts lines from the command's first", async () => {
    const { run } = await setUp();
    expect((await run("true\nmissing")).stderr).toMatch(/line 2: missing: command not found/);
  });

  it("takes a long command, and keeps the start and end of long output", async () => {
    const { run } = await setUp();
    const { stdout } = await run(`cat <<END\nstart${"x".repeat(300_000)}end\nEND`, { maxOutput: 10 });
    expect(stdout).toBe("start\n[299,999 characters left out]\nxend\n");
  });

  it("ends background processes, even those that ignore SIGTERM", async () => {
    const { box, run } = await setUp();
    const { stdout } = await run("trap '' TERM; sleep 300 & echo $!");
    await vi.waitFor(() => expect(isRunning(box, stdout)).toBe(false));
  });

  it("stops at the timeout and keeps the state so far", async () => {
    const { run } = await setUp();
    const result = await run("A=1; echo started; sleep 300", { timeout: 1500 });
    expect(result).toMatchObject({ stopped: "timeout", exitCode: 143, stdout: "started\n" });
    expect((await run("echo $A")).stdout).toBe("1\n");
  });

  it("stops when aborted, and starts nothing if that has happened already", async () => {
    const { box, run } = await setUp();
    const control = new AbortController();
    const options = { signal: control.signal, onOutput: () => control.abort() };
    expect((await run("echo started; sleep 300", options)).stopped).toBe("aborted");
    expect((await run("touch ran", options)).stopped).toBe("aborted");
    expect(box.exists("ran")).toBe(false);
  });

  it("keeps the earlier state when exec replaces the shell", async () => {
    const { run } = await setUp();
    const { snapshot } = await run("A=1");
    expect(await run("A=2; exec echo hi")).toMatchObject({ stdout: "hi\n", snapshot });
  });

  it("ends the command when Belay is killed", async () => {
    const box = sandbox();
    const program = `const { openHome } = await import(${JSON.stringify(LIBRARY)});
      const home = await openHome({ dir: process.env.BELAY_HOME, env: process.env });
      const shell = await home.state.shell(await home.project("."), "s1");
      await shell.run("sleep 300 & echo $!; wait", { onOutput: (text) => console.log(text) });`;
    const child = spawn(process.execPath, ["--input-type=module", "-e", program], { cwd: box.root, env: box.env });
    const pid = await new Promise((done) => child.stdout.once("data", (text) => done(String(text))));
    expect(isRunning(box, pid)).toBe(true);
    child.kill("SIGKILL");
    await vi.waitFor(() => expect(isRunning(box, pid)).toBe(false), 10_000);
  });
});
