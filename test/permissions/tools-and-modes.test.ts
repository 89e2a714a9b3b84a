import { expect, test } from "vitest";
import { expectDecisions, withRules } from "./support.js";

test("domains", async () => {
  const domains = ["Docs.test.", "*.cdn.test", "api-*.test", "bücher.test"];
  const { decide } = await withRules({
    allow: domains.map((domain) => `WebFetch(domain:${domain})`),
    deny: ["WebFetch(domain:bad.cdn.test)"],
  });
  expectDecisions((host) => decide("WebFetch", { url: `https://${host}/` }), {
    allow: ["docs.test", "DOCS.test.:81", "a.b.cdn.test", "api-eu.test", "bücher.test"],
    ask: ["a.docs.test", "docs.test.evil.test", "docs.test@evil.test", "cdn.test", "api-a.b.test", " "],
    deny: ["BAD.cdn.test."],
  });
});

test("tool names and their globs", async () => {
  const { decide, permissions } = await withRules({
    allow: ["mcp__db", "mcp__ci__get_*", "mcp__web__open", "*", "mcp__*__list"],
    ask: ["mcp__*__drop*"],
    deny: ["mcp__mail__*", "Edit", "Task", "Bash(ls)"],
  });
  expectDecisions((tool) => decide(tool, {}), {
    allow: ["mcp__db__query", "mcp__ci__get_log", "mcp__web__open", "TodoWrite", "EnterPlanMode"],
    ask: [
      "mcp__db__drop_table",
      "mcp__dbx__query",
      "mcp__web__open_all",
      "mcp__ci__list",
      "ExitPlanMode",
      "constructor",
    ],
    deny: ["mcp__mail__send", "Write", "Agent"],
  });
  const tools = ["mcp__mail__send", "mcp__db__drop", "Write", "Task", "Bash", "Read"];
  expect(tools.filter((tool) => permissions.isHidden(tool))).toEqual(["mcp__mail__send", "Write", "Task"]);
});

test("subagents, skills and parameters", async () => {
  const { decide } = await withRules({
    allow: ["Skill(review)", "Skill(kit:fix *)"],
    ask: ["Bash(run_in_background:true)", "mcp__db__query(table:user*)"],
    deny: ["Agent(Explore)", "Agent(model:big)", "Skill(deploy)"],
  });
  expectDecisions((input) => decide("Task", input), {
    deny: [{ subagent_type: "Explore" }, { model: "big" }],
    allow: [{ subagent_type: "Plan", model: ["big"] }],
  });
  expectDecisions((input) => decide("Skill", input), {
    allow: [{ skill: "review" }, { skill: "kit:fix", args: "a b" }],
    ask: [{ skill: "review", args: "a" }, { skill: "other" }],
    deny: [{ skill: "deploy" }, { skill: "/deploy", args: "now" }],
  });
  expectDecisions((flag) => decide("Bash", { command: "ls", run_in_background: flag }), {
    ask: [true],
    allow: [false, undefined],
  });
});

test("a malformed rule is dropped with a warning, and a doubtful one is kept with one", async () => {
  const malformed = [
    "Bash(ls",
    "Bash()",
    "bash(ls)",
    "",
    "Bash(command:ls)",
    "Read(!a)",
    "WebFetch(a.test)",
    "WebFetch(domain:https://a.test)",
    "TodoWrite(x)",
  ];
  const doubtful = ["Read(*.{a,b})", "Bash(git:* push)"];
  const { permissions, bash } = await withRules({
    deny: [...malformed, ...doubtful, "Bash(command:*)", "Read(/src/**)"],
  });
  expect(permissions.warnings.map(({ rule }) => rule)).toEqual([...malformed, ...doubtful]);
  expect(permissions.rules).toHaveLength(doubtful.length + 2);
  expect(bash("ls")).toBe("allow");
});

const MODES = ["default", "acceptEdits", "plan", "dontAsk", "bypassPermissions"];

test.each([
  ["Read", "a", "allow allow allow allow allow"],
  ["Read", "../a", "ask ask ask deny allow"],
  ["Edit", "a", "ask allow deny deny allow"],
  ["Edit", "../a", "ask ask deny deny allow"],
  ["Edit", "free", "allow allow deny allow allow"],
  ["Edit", ".git/config", "ask ask deny deny allow"],
  ["Bash", "ls", "allow allow allow allow allow"],
  ["Bash", "job", "ask ask ask deny allow"],
  ["Bash", "free", "allow allow ask allow allow"],
  ["Bash", "careful", "ask ask ask deny ask"],
  ["Bash", "never", "deny deny deny deny deny"],
  ["Bash", "mkdir -p a/{b,c} && touch a/x && cp a/x y && mv y z && rm z", "ask allow deny deny allow"],
  ["Bash", "sed -i 's/a/b/' a", "ask allow deny deny allow"],
  ["Bash", "echo a > b", "ask allow deny deny allow"],
  ["Bash", "mv a ..", "ask ask deny deny allow"],
  ["Bash", "cp ../a b", "ask ask deny deny allow"],
  ["Bash", "cp -s a b", "ask ask deny deny allow"],
  ["Bash", "touch $a", "ask ask deny deny allow"],
  ["mcp__a__b", "", "ask ask ask deny allow"],
])("%s %s in each mode", async (tool, text, wanted) => {
  const { decide, permissions } = await withRules({
    allow: ["Edit(free)", "Bash(free)"],
    ask: ["Bash(careful)"],
    deny: ["Bash(never)"],
  });
  const decisions = MODES.map((mode) => {
    permissions.mode = mode;
    return decide(tool, { command: text, file_path: text });
  });
  expect(decisions.join(" ")).toBe(wanted);
});

test("the mode comes from the option, else from trusted settings", async () => {
  const modeOf = async (rules, options) => (await withRules(rules, options)).permissions.mode;
  expect(await modeOf({ defaultMode: "plan" })).toBe("plan");
  expect(await modeOf({ defaultMode: "plan" }, { mode: "manual" })).toBe("default");
  expect(await modeOf({ defaultMode: "auto" })).toBe("default");
  expect(await modeOf({ defaultMode: "bypassPermissions" }, { trusted: false })).toBe("default");
  await expect(modeOf({}, { mode: "yolo" })).rejects.toMatchObject({ code: "INVALID_INPUT" });
});

test("settings can disable bypassPermissions", async () => {
  const { permissions, bash } = await withRules(
    { disableBypassPermissionsMode: "disable" },
    { mode: "bypassPermissions" },
  );
  expect(bash("job")).toBe("ask");
  expect(permissions.warnings[0].message).toContain("disabled");
  expect(() => Object.assign(permissions, { mode: "bypassPermissions" })).toThrow(/disabled by .*settings.json/);
});
