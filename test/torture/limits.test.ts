import { spawnSync } from "node:child_process";
import fs from "node:fs";
import { expect, test } from "vitest";
import { LIBRARY, sandbox } from "../support/sandbox.js";

/** Runs a script with `session` in scope, in a process that dies past a heap of 400 MB or a minute. Returns what it prints. */
function capped(box, script) {
  const source = `import { openHome } from "${LIBRARY}";
    const home = await openHome({ dir: "${box.dir}" });
    const session = await (await home.project("${box.root}")).startSession({ id: "s" });
    const answer = (content) => session.append({ type: "assistant", message: { role: "assistant", content } });
    try { ${script} } catch (error) { console.log(error.code, error.message); }`;
  const args = ["--max-old-space-size=400", "--input-type=module", "-e", source];
  const { stdout, stderr } = spawnSync(process.execPath, args, { env: box.env, encoding: "utf8", timeout: 60_000 });
  return stdout + stderr;
}

test("a record past 128 MiB is refused, and one of 50 MB is stored", () => {
  const script = `await answer("x".repeat(50e6)); console.log((await session.messages())[1].content.length); await answer("x".repeat(135e6));`;
  expect(capped(sandbox(), script)).toMatch(/^50000000\nLIMIT_EXCEEDED .*128 MiB/);
});

test("a record that is nested too deeply is refused", () => {
  const script = `let input = {}; for (let depth = 0; depth < 1e5; depth++) input = { input }; await answer([{ type: "tool_use", id: "t", input }]);`;
  expect(capped(sandbox(), script)).toMatch(/^LIMIT_EXCEEDED .*nested too deeply/);
});

test("a deeply nested record from elsewhere does not stop a session from being read, shown or forked", () => {
  const box = sandbox();
  const { sessionId } = box.belay(["run", "--json", "--", "true"]).json();
  const deep = `${'{"a":'.repeat(100_000)}1${"}".repeat(100_000)}`;
  fs.appendFileSync(
    box.belay(["sessions", "--json"]).json()[0].file,
    `{"type":"assistant","message":{"content":[{"type":"tool_use","id":"t","input":${deep}}]}}\n`,
  );
  for (const args of [["show"], ["show", "--json"], ["fork"], ["search", "anything"], ["gc"]])
    expect(box.belay(args).stderr, args[0]).toBe("");
  expect(
    capped(
      box,
      `console.log(JSON.stringify(await (await home.resumeSession("${sessionId}")).messages()).includes("nested too deeply"))`,
    ),
  ).toBe("true\n");
});

test("a workspace past the default limit of bytes is refused before any of it is read", () => {
  const box = sandbox();
  for (let count = 0; count < 120; count++) {
    fs.writeFileSync(box.path(`sparse-${count}`), "");
    fs.truncateSync(box.path(`sparse-${count}`), 99e6);
  }
  expect(capped(box, "await session.step(() => console.log('ran'));")).toMatch(/^LIMIT_EXCEEDED .*checkpoint.maxBytes/);
});

test.each([
  [500, /^$/],
  [1900, /^LIMIT_EXCEEDED .*deeper than 500 folders/],
])("a file %i folders deep is restored, or the step is refused", (depth, outcome) => {
  const leaf = `${"d/".repeat(depth)}leaf`;
  const box = sandbox({ [leaf]: "deep" });
  const script = `const { execSync } = await import("node:child_process");
    await session.step(() => execSync("rm -r d", { cwd: "${box.root}" })); await session.rewind();`;
  expect(capped(box, script)).toMatch(outcome);
  expect(box.read(leaf)).toBe("deep");
});
