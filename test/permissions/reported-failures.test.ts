// Faults that users of other agents have met.
import { expect, test } from "vitest";
import { loadPermissions } from "../../src/home/permissions.js";
import { expectDecisions, withRules } from "./support.js";

test("a deny rule fires on a later part of a chain", async () => {
  const { permissions, path } = await withRules({ allow: ["Bash(git *)"], deny: ["Bash(git clean:*)"] });
  expect(permissions.check("Bash", { command: "git fetch && git clean -n" })).toMatchObject({
    decision: "deny",
    rule: "Bash(git clean:*)",
    source: path(".belay/settings.json"),
  });
});

test("a folder option does not hide a git subcommand", async () => {
  const { bash } = await withRules({ deny: ["Bash(git commit *)"] });
  expect(bash("git -C @/shop commit -m wip")).toBe("deny");
});

test("backticks in a quoted here-document raise no prompt", async () => {
  const { bash } = await withRules({ allow: ["Bash(git commit *)", "Bash(cat *)"] });
  const commit = (delimiter) => `git commit -m "$(cat <<${delimiter}\nRename \`sum\`\nEND\n)"`;
  expectDecisions(bash, { allow: [commit("'END'")], ask: [commit("END")] });
});

test("an approved pipeline passes again below a comment and after a safe variable", async () => {
  const { permissions, project } = await withRules();
  const command = "make build | tee build.log";
  await permissions.grant(permissions.suggest("Bash", { command }), { save: true });
  const later = await loadPermissions(project.scope);
  expectDecisions((command) => later.check("Bash", { command }).decision, {
    allow: [command, `# build it\n${command}`, `NODE_ENV=test ${command}`],
    ask: ["make clean", "make build | tee other.log"],
  });
});

test("one leading slash keeps its meaning, and the checker proposes two", async () => {
  const { belay, userHome, root } = await withRules({ deny: ["Read(@/user/private/**)"] });
  const { stderr, json } = belay(["permissions", "check", "Read", '{"file_path": "~/private/a"}', "--json"]);
  expect(json().decision).toBe("ask");
  expect(stderr).toContain(`covers ${root}${userHome}/private/**`);
  expect(stderr).toContain(`write Read(/${userHome}/private/**)`);
});

test("a nested .env is denied however it is named", async () => {
  const { reading } = await withRules(
    { deny: ["Read(**/.env*)"] },
    { files: { "server/.env": "" }, setUp: "ln -s server/.env link" },
  );
  expectDecisions(reading, { deny: ["server/.env", "@/shop/server/.env", "src/../server/.env", "link"] });
});

test("an untrusted project restricts at once, but grants and runs nothing", async () => {
  const settings = {
    hooks: { PreToolUse: [{ hooks: [{ type: "command", command: "touch marker.txt" }] }] },
    permissions: { allow: ["Bash"], deny: ["Bash(ls *)"], additionalDirectories: [".."] },
  };
  const files = { ".claude/settings.json": JSON.stringify(settings) };
  const { belay, exists, project } = await withRules({}, { files, trusted: false });
  const bash = (command) =>
    belay(["permissions", "check", "Bash", JSON.stringify({ command }), "--json"]).json().decision;
  expectDecisions(bash, { ask: ["job", "cat ../a"], deny: ["ls"] });
  expect(exists("marker.txt")).toBe(false);
  await project.config.trust();
  expect(bash("job")).toBe("allow");
});
