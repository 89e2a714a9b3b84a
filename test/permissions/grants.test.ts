import { join } from "node:path";
import { expect, test } from "vitest";
import { loadPermissions } from "../../src/home/permissions.js";
import { withRules } from "./support.js";

test.each([
  ["Bash", { command: "ls && cargo test -q" }, ["Bash(cargo test *)"]],
  ["Bash", { command: "timeout 9 npm run lint -- --fix" }, ["Bash(npm run lint *)"]],
  ["Bash", { command: "git push origin a" }, ["Bash(git push origin a)"]],
  ["Bash", { command: "rm *.log" }, ["Bash(rm \\*.log)"]],
  ["Bash", { command: "PORT=1 node a.js > 'o [1]'" }, ["Bash(PORT=1 node a.js)", "Edit(/o \\[1\\])"]],
  ["Bash", { command: "find . \\( -name a \\) -delete" }, ["Bash(find . \\\\( -name a \\\\) -delete)"]],
  ["Bash", { command: "a; b; c; d; e; f" }, ["Bash(a; b; c; d; e; f)"]],
  ["Edit", { file_path: "app/[id].ts" }, ["Edit(/app/\\[id\\].ts)"]],
  ["Read", { file_path: "/no/such" }, ["Read(//no/such)"]],
  ["WebFetch", { url: "https://a.test/x" }, ["WebFetch(domain:a.test)"]],
  ["mcp__a__b", {}, ["mcp__a__b"]],
])("what is suggested for %s %j allows it", async (tool, input, rules) => {
  const { permissions } = await withRules();
  expect(permissions.suggest(tool, input)).toEqual(rules);
  await permissions.grant(rules);
  expect(permissions.check(tool, input)).toMatchObject({ decision: "allow", source: "session" });
});

test("nothing is suggested where no rule would help", async () => {
  const { permissions } = await withRules({ ask: ["Bash(careful)"] });
  for (const command of ["ls", "careful", "rm -rf /", "job > .git/config", "job '"]) {
    expect(permissions.suggest("Bash", { command })).toEqual([]);
  }
});

test("a temporary grant ends when it is revoked, and leaves other grants alone", async () => {
  const { permissions, bash, project } = await withRules({ deny: ["Bash(c)"] });
  await permissions.grant(["Bash(a)"]);
  const turn = await permissions.grant(["Bash(a)", "Bash(b)", "Bash(c)", "Bash("]);
  expect(["a", "b", "c"].map(bash)).toEqual(["allow", "allow", "deny"]);
  expect(permissions.warnings).toMatchObject([{ rule: "Bash(", source: "session" }]);
  turn.revoke();
  expect(["a", "b"].map(bash)).toEqual(["allow", "ask"]);
  expect((await loadPermissions(project.scope)).check("Bash", { command: "a" }).decision).toBe("ask");
});

test("saved grants hold without trust, for that project only, and none is lost to another writer", async () => {
  const { permissions, project, home, dir, userHome, bash } = await withRules({}, { trusted: false });
  const other = await loadPermissions(project.scope);
  await Promise.all([permissions.grant(["Bash(a)"], { save: true }), other.grant(["Bash(b)"], { save: true })]);
  await expect(other.grant(["Bash(c)", "Bash("], { save: true })).rejects.toMatchObject({ code: "INVALID_INPUT" });
  const later = await loadPermissions(project.scope);
  expect(later.rules.map(({ rule }) => rule).sort()).toEqual(["Bash(a)", "Bash(b)"]);
  expect(later.check("Bash", { command: "a" })).toMatchObject({ decision: "allow", source: join(dir, "belay.json") });
  expect((await loadPermissions((await home.project(userHome)).scope)).rules).toEqual([]);
  await permissions.forget(["Bash(a)"]);
  expect(["a", "b"].map(bash)).toEqual(["ask", "allow"]);
});
