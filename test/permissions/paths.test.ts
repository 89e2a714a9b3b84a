import { join } from "node:path";
import { expect, test } from "vitest";
import { loadPermissions } from "../../src/home/permissions.js";
import { comparable, PathPattern } from "../../src/permissions/paths/pattern.js";
import { writeFiles } from "../support/sandbox.js";
import { expectDecisions, withRules } from "./support.js";

test.each([
  ["*.pem", ["a.pem", "x/y/.pem", "a.pem/inner"], ["a.pem.txt", "A.PEM"]],
  ["./key", ["key", "x/key"], ["keys"]],
  ["/key", ["key"], ["x/key"]],
  ["vault/", ["vault/a", "x/vault/a/b"], ["vaults/a"]],
  ["vault/**", ["vault", "vault/a", "x/vault/a"], ["vault.ts"]],
  ["a/vault/**", ["a/vault/b"], ["x/a/vault/b"]],
  ["a/**/z", ["a/z", "a/b/c/z"], ["a/bz", "z"]],
  ["a/*", ["a/b", "a/b/c"], ["a"]],
  ["k?y[0-9][!a]", ["key1b"], ["key1a", "ky1b", "keyxb"]],
  ["app/\\[id\\]/**", ["app/[id]/a"], ["app/i/a"]],
  ["my (old) files/**", ["my (old) files/a"], ["my"]],
])("denying %s", async (pattern, deny, allow) => {
  expectDecisions((await withRules({ deny: [`Read(${pattern})`] })).reading, { deny, allow });
});

test.each([
  ["lib/**", ["lib/a", "lib/a/b"], ["x/lib/a", "lib/../a"]],
  ["lib/*", ["lib/a"], ["lib/a/b"]],
  ["*.md", ["a.md", "x/a.md"], ["../a.md"]],
  ["./a.md", ["a.md"], ["x/a.md"]],
  ["../docs/**", ["../docs/a"], ["docs/a"]],
  ["~/notes/**", ["~/notes/a", "@/user/notes/a"], ["notes/a"]],
  ["/@/data/**", ["@/data/a"], ["@/data2/a"]],
  ["**", ["a", "a/b"], ["../a"]],
])("allowing edits of %s", async (pattern, allow, ask) => {
  expectDecisions((await withRules({ allow: [`Edit(${pattern})`] })).editing, { allow, ask });
});

test("one leading slash starts at the rule's source", async () => {
  const box = await withRules(
    { allow: ["Edit(/p)"], deny: ["Read(.env)"] },
    { files: { ".git/HEAD": "", "sub/a": "" } },
  );
  writeFiles(box.dir, { "settings.json": '{"permissions": {"allow": ["Read(/u)"]}}' });
  box.write({ ".belay/settings.local.json": '{"permissions": {"allow": ["Edit(/l)"]}}' });
  const permissions = await loadPermissions((await box.home.project(box.path("sub"))).scope);
  expect(Object.fromEntries(permissions.rules.map(({ rule, resolves }) => [rule, resolves]))).toMatchObject({
    "Edit(/p)": [box.path("p")],
    "Edit(/l)": [box.path("sub/l")],
    "Read(/u)": [join(box.dir, "u")],
  });
  expect(permissions.check("Read", { file_path: "../.env" }).decision).toBe("deny");
  expect(permissions.check("Read", { file_path: box.path(".env") }, { cwd: "/" }).decision).toBe("deny");
});

test("a deny needs the link or its target, and an allow needs both", async () => {
  const setUp = `mkdir -p lib docs ../vault/deep; ln -s ../vault keys; ln -s ../vault/deep deep; ln -s shop ../by-link
    ln -s ../../new lib/dangling; ln -s ../docs lib/docs; ln -s ../lib docs/lib; ln -s loop loop
    ln -s plain .env; ln -s .env first; ln -s ../.git/config lib/config; ln -s ../elsewhere open`;
  const rules = { allow: ["Edit(/lib/**)", "Edit(/open/**)"], deny: ["Read(/keys/**)", "Read(.env)"] };
  const { reading, editing } = await withRules(rules, { setUp });
  expectDecisions(reading, {
    deny: ["keys/a", "@/vault/a", "deep/a", "deep/../a", ".env", "first"],
    ask: ["loop", "lib/dangling", "a\0b"],
    allow: ["@/by-link/a"],
  });
  expectDecisions(editing, {
    ask: ["lib/dangling", "lib/docs/a", "docs/lib/a", "lib/config", "open/a"],
    allow: ["lib/new/a", "@/by-link/lib/a"],
  });
});

test("no allow rule approves a protected path", async () => {
  const { editing, reading } = await withRules({ allow: ["Edit"] }, { setUp: "mkdir conf; ln -s conf .belay" });
  expectDecisions(editing, {
    ask: [
      ".belay/x",
      "conf/settings.json",
      "@/home/belay.json",
      "x/.git/config",
      ".GIT/config",
      ".claude/x",
      ".mcp.json",
      "~/.zshrc",
      ".vscode/tasks.json",
      ".claude/worktrees/a/.git",
    ],
    allow: [".gitignore", ".github/ci.yml", ".claude/worktrees/a/b.ts", "@/homework/a"],
  });
  expect(reading(".git/config")).toBe("allow");
});

test("additional directories count as working directories", async () => {
  const { reading, editing } = await withRules(
    { additionalDirectories: ["../lib", "~/notes"] },
    { mode: "acceptEdits" },
  );
  for (const decide of [reading, editing]) expectDecisions(decide, { allow: ["../lib/a", "~/notes/a"], ask: ["~/a"] });
});

test("searches follow Read rules", async () => {
  const { decide, permissions, path } = await withRules(
    { deny: ["Read(vault/**)"], ask: ["Read(*.key)"] },
    { setUp: "ln -s vault/a b" },
  );
  expectDecisions((path) => decide("Grep", { pattern: "x", path }), {
    allow: [undefined, "src"],
    deny: ["vault"],
    ask: [".."],
  });
  expectDecisions((pattern) => decide("Glob", { pattern }), {
    allow: ["**/*.ts", "*..x"],
    deny: ["vault/*"],
    ask: ["/etc/*", "../*", "*/../../*", "{/etc,a}/*"],
  });
  expect(["a", path("a"), "vault/a", "b", "x/a.key"].filter((one) => permissions.canRead(one))).toEqual([
    "a",
    path("a"),
  ]);
});

test("Edit rules govern every editing tool, and a Write rule only Write", async () => {
  const { decide } = await withRules({ allow: ["Edit(/a)", "Write(/b)"], deny: ["Read(/c)"] });
  const row = (tool) => ["a", "b", "c"].map((path) => decide(tool, { file_path: path, notebook_path: path }));
  expect(row("Write")).toEqual(["allow", "allow", "deny"]);
  for (const tool of ["Edit", "MultiEdit", "NotebookEdit"]) expect(row(tool)).toEqual(["allow", "ask", "deny"]);
});

test("where the file system ignores case and Unicode form, so do patterns", () => {
  const places = { root: "/P", cwd: "/P", ignoresCase: true };
  const pattern = new PathPattern("Clé*", { anchor: "/P", restricts: true, places });
  expect(pattern.matches(comparable("/p/CLE\u0301S", places), true)).toBe(true);
});
