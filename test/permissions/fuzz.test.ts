import { spawnSync } from "node:child_process";
import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { MAX_ENTRIES } from "../../src/permissions/paths/file-system.js";
import { nameTest } from "../../src/permissions/paths/glob.js";
import { MAX_RULE_LENGTH } from "../../src/permissions/rules/rule.js";
import { matchesWildcard } from "../../src/permissions/rules/wildcard.js";
import { MAX_COMMAND_LENGTH, MAX_NESTING, MAX_PARTS, MAX_WORDS } from "../../src/permissions/shell/script.js";
import { expectDecisions, withRules } from "./support.js";

const RUNS = Number(process.env.BELAY_TEST_RUNS ?? 1);
const soup = (pieces, maxLength) =>
  fc.array(fc.constantFrom(...pieces), { maxLength, size: "max" }).map((all) => all.join(""));

const SYNTAX = [
  ..." \t\n;&|<>(){}[]$`'\"\\#*?~=!-/.,:",
  ..."$( ${ $(( )) << <<< && || <( $' [[ ]] E x 1 é \ud800".split(" "),
];
const PROGRAMS = "if then fi for in do done case esac cat sed git find cd rm cp sh -c eval env xargs timeout job".split(
  " ",
);
const command = soup([...SYNTAX, ...PROGRAMS.map((word) => `${word} `)], 14);

test("any text is a rule or a warning", async () => {
  const { permissions } = await withRules();
  const tool = fc.constantFrom("Bash", "Read", "Edit", "WebFetch", "Skill", "mcp__a__*", "*", "");
  const specifier = soup([..."*?[]!^-\\/.~:() a\0\n", "**", "..", "domain:", "😀"], 10);
  const rule = fc.oneof(
    fc.string(),
    fc.tuple(tool, specifier).map(([name, inside]) => `${name}(${inside})`),
  );
  const property = fc.asyncProperty(rule, specifier, async (text, probe) => {
    const input = { command: probe, file_path: probe, url: `http://${probe}`, skill: probe };
    const grant = await permissions.grant([text]);
    expect([...permissions.rules, ...permissions.warnings].map(({ rule }) => rule)).toContain(text);
    for (const name of ["Bash", "Read", "Edit", "WebFetch", "Skill"])
      expect(permissions.check(name, input).decision).toMatch(/^(allow|ask)$/);
    grant.revoke();
  });
  await fc.assert(property, { numRuns: 500 * RUNS });
});

test("wildcards and globs agree with a regular expression", () => {
  const property = fc.property(soup([..."ab*"], 7), soup([..."ab"], 8), (pattern, text) => {
    const wanted = new RegExp(`^${pattern.replaceAll("*", ".*")}$`).test(text);
    expect([matchesWildcard(pattern.split("*"), text), nameTest(pattern)(text)]).toEqual([wanted, wanted]);
  });
  fc.assert(property, { numRuns: 2000 * RUNS });
});

test("any command gets a decision, and what is suggested for it allows it", async () => {
  const { permissions } = await withRules({ deny: ["Bash(git push *)", "Read(.env)"] });
  const property = fc.asyncProperty(command, async (text) => {
    const input = { command: text };
    const rules = permissions.suggest("Bash", input);
    const grant = await permissions.grant(rules);
    expect(permissions.check("Bash", input).decision).toMatch(rules.length > 0 ? /^allow$/ : /^(allow|ask|deny)$/);
    grant.revoke();
  });
  await fc.assert(property, { numRuns: 2000 * RUNS });
});

test("whatever passes unprompted, a real bash runs without starting another program or writing a file", async () => {
  const { bash, root, base } = await withRules();
  const tools = `${base}/tools`;
  fs.mkdirSync(tools);
  fs.writeFileSync(`${tools}/job`, `#!/bin/sh\n: > ${root}/ran\n`, { mode: 0o755 });
  // Without `/`, `~` or `.`, and with only `job` on the PATH, no command can reach beyond the scratch project.
  const pieces = [
    ...SYNTAX.filter((piece) => !/[/~.&]/.test(piece)),
    "job",
    " job ",
    "$(job)",
    "`job`",
    "\nE\n",
    "${x:-",
    "a[",
  ];
  const candidates = fc.sample(soup(pieces, 7), 1500 * RUNS).map((text) => `echo ${text}`);
  const passed = candidates.filter((text) => /job|>/.test(text) && bash(text) === "allow");
  expect(passed.length).toBeGreaterThan(50);
  for (const text of passed) {
    spawnSync("/bin/bash", ["--norc", "-c", text], { cwd: root, env: { PATH: tools }, stdio: "ignore", timeout: 2000 });
    expect(fs.readdirSync(root), text).toEqual([".belay"]);
  }
});

test("patterns made to backtrack still get their answer", async () => {
  const stars = "*a".repeat(200);
  const { bash, reading } = await withRules({
    deny: [`Bash(${stars}b*c)`, `Read(${stars.slice(0, 100)}[b])`, `Read(${"**/a/".repeat(100)}[b])`],
  });
  expect(bash(`echo ${"a".repeat(9000)}c`)).toBe("allow");
  expect(bash(`sed '${"s/[a]".repeat(1500)}'`)).toBe("ask");
  expectDecisions(reading, { allow: ["a".repeat(250), `${"a/".repeat(500)}c`] });
});

test("input past a limit asks", async () => {
  const { bash, reading, permissions } = await withRules({ allow: ["Bash", `Bash(${"a".repeat(MAX_RULE_LENGTH)})`] });
  const nested = (depth) => `${"echo $(".repeat(depth)}ls${")".repeat(depth)}`;
  const openers = ["$(", '"$(', "${a:-", "$((", "$(( $(", "(", "{ ", "eval ", "sudo ", "nice ", "if ", "a|"];
  expectDecisions(bash, {
    allow: [nested(MAX_NESTING), "a;".repeat(MAX_PARTS), `echo ${"a".repeat(MAX_COMMAND_LENGTH - 5)}`],
    ask: [
      nested(MAX_NESTING + 1),
      "a;".repeat(MAX_PARTS + 1),
      "{a,b} ".repeat(MAX_WORDS / 2 + 1),
      "a".repeat(MAX_COMMAND_LENGTH + 1),
      ...openers.map((text) => text.repeat(3000)),
    ],
  });
  expect(reading("a/".repeat(3000))).toBe("ask");
  expect(permissions.warnings[0].message).toContain("longer than");
});

test("a tree too large to search for denied files asks", async () => {
  const setUp = `mkdir big; cd big; seq ${MAX_ENTRIES + 1} | xargs touch`;
  const { bash } = await withRules({ deny: ["Read(.env)"] }, { setUp });
  expectDecisions(bash, { ask: ["grep -r a big", "cat big/*"], allow: ["ls big"] });
});
