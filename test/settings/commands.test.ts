import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { BIN, sandbox } from "../support/sandbox.js";

const KEY = "made-up-0123456789";

test.each([
  ["cleanupPeriodDays", "90", 90],
  ["model", "4", "4"],
  ["env.PORT", "3000", "3000"],
  ["env.OPTIONS", '{"a": 1}', '{"a": 1}'],
  ["env.QUOTED", '"a b"', "a b"],
  ["permissions.allow", '["Edit",]', ["Edit"]],
  ["prices.gpt-4.1.input", "0.5", 0.5],
  ["mine.on", "true", true],
  ["mine.id", "12345678901234567890", "12345678901234567890"],
])("config set %s %s", (key, typed, value) => {
  const { belay } = sandbox();
  expect(belay(["config", "set", key, typed]).status).toBe(0);
  expect(belay(["config", "get", key, "--json"]).json()).toEqual(value);
});

test.each([
  ["cleanupPeriodDays", "0"],
  ["cleanupPeriodDays", "-1"],
  ["cleanupPeriodDays", '"30"'],
  ["permissions.deny", "Edit"],
  ["mine", "[1,"],
])("config set %s %s is refused", (key, typed) => {
  const { belay, dir } = sandbox();
  const result = belay(["config", "set", key, typed, "--json"]);
  expect([result.status, result.json().error.code]).toEqual([1, "INVALID_SETTINGS"]);
  expect(fs.existsSync(join(dir, "settings.json"))).toBe(false);
});

test("set says when a value has no effect yet; --add and unset change lists", () => {
  const { belay } = sandbox();
  expect(belay(["config", "set", "model", "a", "--scope", "machine"]).stderr).toBe("");
  expect(belay(["config", "set", "model", "b"]).stderr).toContain("settings.local.json, which wins");
  expect(belay(["config", "set", "model", "c", "--scope", "project"]).stderr).toContain("belay trust");
  expect(belay(["config", "set", "modle", "d"]).stderr).toContain("not a setting that Belay reads");
  for (const rule of ["Edit", "Bash(ls)", "Edit"]) belay(["config", "set", "permissions.deny", rule, "--add"]);
  expect(belay(["config", "get", "permissions.deny", "--json"]).json()).toEqual(["Edit", "Bash(ls)"]);
  belay(["config", "unset", "modle"]);
  expect(belay(["config", "get", "modle"])).toMatchObject({ status: 1, stderr: "belay: modle is not set\n" });
});

test("config list names each file, masks secrets and keeps stored text from steering the terminal", async () => {
  const box = sandbox({ ".claude/settings.json": '{"permissions": {"deny": ["\\u001b[2J"]}, "model": "m"}' });
  const { home } = await box.open();
  await home.config.set("env", { ANTHROPIC_API_KEY: KEY, DB: `postgres://me:${KEY}@db/x`, EDITOR: "vi" });
  const { stdout, stderr } = box.belay(["config", "list"]);
  expect(stdout).toMatch(/home\/settings\.json +env\.EDITOR +"vi"/);
  expect(stdout).toMatch(/^\.claude\/settings\.json +permissions\.deny/m);
  expect(stdout).not.toContain(KEY);
  expect(stdout).not.toContain("\x1b");
  expect(stderr).toContain("1 setting of this project");
});

test("a write that the system cuts short fails and leaves the file whole", () => {
  const box = sandbox();
  box.belay(["config", "set", "model", "old"]);
  const args = [
    "-c",
    'ulimit -f 1; exec "$@"',
    "sh",
    process.execPath,
    BIN,
    "config",
    "set",
    "model",
    "x".repeat(5000),
  ];
  expect(spawnSync("sh", args, { env: box.env, cwd: box.root }).status).toBe(1);
  expect(box.belay(["config", "get", "model"]).stdout).toBe("old\n");
});

test("trust shows what it grants, needs a yes, and can be revoked", () => {
  const { belay } = sandbox({
    ".claude/settings.json": '{"permissions": {"allow": ["Bash"]}, "model": "theirs"}',
    ".claude/skills/deploy/SKILL.md": "Deploy.",
    ".mcp.json": JSON.stringify({ mcpServers: { db: { command: "./serve", env: { TOKEN: KEY } } } }),
  });
  const asked = belay(["trust"]);
  expect(asked.status).toBe(2);
  expect(asked.stdout).toMatch(/permissions\.allow +"Bash".*server db.*\.\/serve.*skills\/deploy/s);
  expect(asked.stdout).not.toContain(KEY);
  expect(belay(["trust", "--json"]).json()).toMatchObject({
    error: { code: "CONFIRMATION_REQUIRED" },
    settings: [{ key: "permissions.allow" }, { key: "model" }],
  });
  expect(belay(["config", "get", "model"]).stderr).toContain('not set until you run "belay trust"');
  expect(belay(["trust", "--yes", "--json"]).json().trusted).toBe(true);
  expect(belay(["config", "get", "model"]).stdout).toBe("theirs\n");
  expect(belay(["trust", "--revoke"]).status).toBe(0);
  expect(belay(["config", "get", "model"]).status).toBe(1);
});

test("the local copy runs, with its native parts, after the package is gone", { timeout: 120_000 }, () => {
  const box = sandbox();
  const original = dirname(dirname(BIN));
  const copy = join(box.base, "check out");
  for (const part of ["package.json", "dist"]) fs.cpSync(join(original, part), join(copy, part), { recursive: true });
  fs.symlinkSync(join(original, "node_modules"), join(copy, "node_modules"));
  const run = (program, ...args) => execFileSync(program, args, { env: box.env, cwd: box.root, encoding: "utf8" });
  const { launcher, dir } = JSON.parse(run(join(copy, "dist/belay.cjs"), "install-local", "--json"));
  fs.rmSync(copy, { recursive: true });
  fs.symlinkSync(launcher, join(box.base, "belay"));
  run(join(box.base, "belay"), "config", "set", "model", "m");
  expect(run(launcher, "config", "get", "model")).toBe("m\n");
  const probe = `import { DatabaseSync } from "@photostructure/sqlite"; import { rgPath } from "@vscode/ripgrep";
    new DatabaseSync(":memory:"); process.stdout.write(rgPath);`;
  const ripgrep = execFileSync(process.execPath, ["--input-type=module", "-e", probe], { cwd: dir, encoding: "utf8" });
  expect([ripgrep.startsWith(dir), run(ripgrep, "--version")]).toEqual([true, expect.stringContaining("ripgrep")]);
  expect(run("find", dirname(launcher), "-type", "l", "-o", "-perm", "/077")).toBe("");
  for (const _ of [1, 2]) run(launcher, "install-local");
  expect(fs.readdirSync(dirname(launcher)).filter((name) => name.startsWith("belay-"))).toHaveLength(2);
  expect(fs.existsSync(dir)).toBe(false);
});
