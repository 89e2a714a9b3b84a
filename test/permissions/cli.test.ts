import { expect, test } from "vitest";
import { withRules } from "./support.js";

test("check names the rule and its file, and exits 0 whatever it decides", async () => {
  const { belay, path } = await withRules({ deny: ["Bash(job *)"] });
  const denied = belay(["permissions", "check", "Bash", '{"command": "job \\u001b[2J"}']);
  expect(denied.status).toBe(0);
  expect(denied.stdout).toBe(
    `deny: \`job ␛[2J\` is denied by Bash(job *)\n  rule    Bash(job *)\n  source  ${path(".belay/settings.json")}\n`,
  );
  const edit = (...more) => belay(["permissions", "check", "Edit", '{"file_path": "a"}', "--json", ...more]).json();
  expect(edit()).toMatchObject({ decision: "ask", rule: null, source: "default", suggestions: ["Edit(/a)"] });
  expect(edit("--permission-mode", "acceptEdits")).toMatchObject({ decision: "allow", source: "mode" });
});

test("wrong usage exits 2", async () => {
  const { belay } = await withRules();
  for (const args of [["npm test"], ["[]"], ["{}", "--permission-mode", "yolo"]]) {
    expect(belay(["permissions", "check", "Bash", ...args]).status).toBe(2);
  }
});

test("nothing is decided while a settings file does not parse", async () => {
  const { belay, write } = await withRules({ allow: ["Bash"] });
  write({ ".claude/settings.json": '{"permissions": {"deny": ["Bash(ls' });
  const { status, json } = belay(["permissions", "check", "Bash", '{"command": "ls"}', "--json"]);
  expect([status, json().error.code]).toEqual([1, "INVALID_SETTINGS"]);
});

test("list shows where each rule resolves, and forget removes a saved one", async () => {
  const { belay, path, permissions } = await withRules({ allow: ["Bash(("], deny: ["Read(.env)"] });
  await permissions.grant(["Bash(a)"], { save: true });
  expect(belay(["permissions", "list"]).stdout).toContain(`deny  Read(.env)  ${path("**/.env")}`);
  expect(belay(["permissions", "forget", "Bash(a)"]).status).toBe(0);
  expect(belay(["permissions", "forget", "Bash(a)"]).status).toBe(1);
  expect(belay(["permissions", "list", "--json"]).json()).toMatchObject({
    rules: [{ effect: "deny", rule: "Read(.env)", source: path(".belay/settings.json") }],
    warnings: [{ rule: "Bash((" }],
  });
});
