import fs from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openHome } from "../../src/index.js";
import { requireValid } from "../../src/settings/problems.js";
import { sandbox, writeFiles } from "../support/sandbox.js";

const json = (files) =>
  Object.fromEntries(Object.entries(files).map(([k, v]) => [k, typeof v === "string" ? v : JSON.stringify(v)]));

async function setUp({ home = {}, project = {}, trusted = true, settings = {} }) {
  const box = sandbox(json(project));
  const opened = await box.open({ settings });
  writeFiles(box.dir, json(home));
  if (trusted) await opened.project.config.trust();
  return { box, ...opened, config: opened.project.config, loaded: await opened.project.config.settings() };
}

test("with no files, the defaults hold and are not shared between loads", async () => {
  const { loaded, config } = await setUp({});
  expect(loaded).toMatchObject({ layers: [], warnings: [], values: { cleanupPeriodDays: 30 } });
  expect(loaded.values.transcriptRetentionDays).toBeUndefined();
  loaded.values.permissions.allow.push("Bash");
  expect(await config.get("permissions.allow")).toEqual([]);
});

test("scalars come from the highest layer, objects merge and lists are joined", async () => {
  const layer = (name) => ({ model: name, env: { [name]: "1", LAST: name }, permissions: { deny: [name, "same"] } });
  const { loaded, config, box } = await setUp({
    home: { "settings.json": layer("a"), "settings.local.json": layer("b") },
    project: {
      ".claude/settings.json": layer("c"),
      ".belay/settings.json": layer("d"),
      ".claude/settings.local.json": layer("e"),
      ".belay/settings.local.json": layer("f"),
    },
    settings: { model: "g", baseUrl: undefined },
  });
  expect(loaded.layers.map(({ scope }) => scope).join()).toBe("user,machine,project,project,local,local,flags");
  expect(loaded.values.env).toEqual({ a: "1", b: "1", c: "1", d: "1", e: "1", f: "1", LAST: "f" });
  expect(loaded.values.permissions.deny).toEqual(["a", "same", "b", "c", "d", "e", "f"]);
  const entries = await config.list();
  const of = (key) => entries.filter((entry) => entry.key === key);
  expect(of("model")).toEqual([{ key: "model", value: "g", scope: "flags", file: null }]);
  expect(of("env.LAST")).toMatchObject([{ value: "f", file: box.path(".belay/settings.local.json") }]);
  expect(of("env.b")).toMatchObject([{ scope: "machine", file: join(box.dir, "settings.local.json") }]);
  expect(of("permissions.deny").map(({ value }) => value[0])).toEqual([..."abcdef"]);
  expect(of("cleanupPeriodDays")).toMatchObject([{ value: 30, scope: "default" }]);
});

test("unknown keys are kept, and __proto__ reaches nothing", async () => {
  const text = `{"theme": {"a": 1}, "constructor": {"prototype": {"x": 1}},
    "__proto__": {"model": "x"}, "permissions": {"__proto__": {"allow": ["Bash"]}}}`;
  const { loaded, config } = await setUp({ home: { "settings.json": text }, settings: JSON.parse(text) });
  expect(loaded.values.theme).toEqual({ a: 1 });
  expect([loaded.values.model, {}.model, {}.x, loaded.values.permissions.allow]).toEqual([...Array(3), []]);
  expect(await config.get("toString")).toBeUndefined();
  await expect(config.set("__proto__.x", 1)).rejects.toMatchObject({ code: "INVALID_INPUT" });
});

describe("an untrusted project", () => {
  const greedy = {
    permissions: { allow: ["Bash"], deny: ["Read(.env)"], ask: ["Edit"], defaultMode: "bypassPermissions" },
    env: { A: "b" },
    baseUrl: "http://127.0.0.1:1",
    checkpoint: { exclude: ["*"] },
    transcriptRetentionDays: 1,
    cleanupPeriodDays: 0,
    enabledPlugins: { "a@b": true },
    unknown: 1,
  };

  test.each([".claude/settings.json", ".belay/settings.local.json"])("gives only deny and ask: %s", async (file) => {
    const { loaded, home } = await setUp({ project: { [file]: greedy }, trusted: false });
    const defaults = (await home.config.settings()).values;
    const permissions = { ...defaults.permissions, deny: ["Read(.env)"], ask: ["Edit"] };
    expect(loaded.values).toEqual({ ...defaults, permissions });
    expect(loaded.layers[0].values).toEqual({ permissions: { deny: ["Read(.env)"], ask: ["Edit"] } });
    expect(loaded.problems).toEqual([]);
  });

  test("cannot pause cleanup or loosen the mode with a broken file", async () => {
    const { loaded } = await setUp({
      home: { "settings.json": { permissions: { defaultMode: "plan" } } },
      project: { ".claude/settings.json": "{" },
      trusted: false,
    });
    expect(loaded.values).toMatchObject({ cleanupPeriodDays: 30, permissions: { ask: ["*"], defaultMode: "plan" } });
    expect(() => requireValid(loaded)).toThrow(/line 1, column 2/);
  });

  test("is not covered by trust in the folder around it", async () => {
    const { home, box } = await setUp({ project: { "inner/.git/HEAD": "" } });
    expect(await (await home.project(box.path("inner"))).config.isTrusted()).toBe(false);
  });
});

describe("a wrong value", () => {
  test.each(["0", "-1", '"30"', "1.5", "null", "1e999", "30 30"])("as a period of %s deletes nothing", async (days) => {
    const { loaded } = await setUp({
      home: { "settings.json": { transcriptRetentionDays: 1 }, "settings.local.json": `{"cleanupPeriodDays":${days}}` },
    });
    expect(loaded.values.cleanupPeriodDays).toBe(Number.POSITIVE_INFINITY);
    expect(loaded.values.transcriptRetentionDays).toBeUndefined();
    expect(() => requireValid(loaded, "cleanupPeriodDays")).toThrow(/settings\.local\.json/);
  });

  test("leaves its neighbours in use", async () => {
    const file = { model: "m", checkpoint: { maxFileSize: 3e9, maxFiles: 7 }, env: { PORT: 80, BAD: [] } };
    const { loaded, config } = await setUp({ home: { "settings.json": file } });
    expect(loaded.values).toMatchObject({ checkpoint: { maxFileSize: 1e8, maxFiles: 7 }, cleanupPeriodDays: 30 });
    expect(loaded.values.env).toEqual({ PORT: "80" });
    expect(loaded.warnings).toHaveLength(2);
    expect(await config.get("model")).toBe("m");
    await expect(config.get("checkpoint.maxFileSize")).rejects.toThrow("from 1 to 2000000000");
  });

  test.each([
    '{"permissions": {"deny": "Bash(rm *)"}}',
    '{"permissions": {"deny": ["Edit", ["Bash(rm *)"]]}}',
    '{"permissions": ["Bash(rm *)"]}',
    '{"permissions.deny": ["Bash(rm *)"]}',
    '{"model": "a", "model": "b", "permissions": {"deny": ["Bash(rm *)"]}, "permissions": {}}',
    '{"permissions": {"deny": ["Bash(rm *)"',
    "[]",
  ])("that may hide a deny rule makes everything ask: %s", async (text) => {
    const lower = { permissions: { allow: ["Bash"] } };
    const { loaded } = await setUp({ home: { "settings.json": lower, "settings.local.json": text } });
    expect(loaded.values.permissions).toMatchObject({ ask: ["*"], disableBypassPermissionsMode: "disable" });
    expect(() => requireValid(loaded, "permissions")).toThrow(/settings\.local\.json/);
  });

  test("for a switch turns it off", async () => {
    const { loaded } = await setUp({
      home: {
        "settings.json": { enabledPlugins: { a: true, b: true }, permissions: { defaultMode: "acceptEdits" } },
        "settings.local.json": { enabledPlugins: { a: "no" }, telemetry: false, permissions: { defaultMode: "plna" } },
      },
    });
    expect(loaded.values).toMatchObject({
      enabledPlugins: { a: false, b: true },
      telemetry: { enabled: false },
      permissions: { defaultMode: "default" },
    });
  });

  test("is not what repeated comment keys are", async () => {
    const { loaded } = await setUp({ home: { "settings.json": '{"//": "a", "model": "m", "//": "b", "model": "m"}' } });
    expect(loaded.problems).toEqual([]);
  });
});

test("the user's home directory has no project layers", async () => {
  const box = sandbox();
  writeFiles(box.userHome, json({ ".claude/settings.json": { model: "theirs" } }));
  const { home } = await box.open({ dir: join(box.userHome, ".belay") });
  await home.config.set("permissions.deny", ["Edit"]);
  const { config } = await home.project(box.userHome);
  await config.trust();
  expect((await config.settings()).layers.map(({ scope }) => scope)).toEqual(["user"]);
  await expect(config.set("model", "m", { scope: "project" })).rejects.toThrow("is a home");
});

test("a home inside a project is not also that project's layer", async () => {
  const box = sandbox();
  const { project } = await box.open({ dir: box.path(".belay") });
  await project.config.set("model", "m");
  expect((await project.config.settings()).layers.map(({ scope }) => scope)).toEqual(["user"]);
});

test("a home that is only read gives its settings and is not written", async () => {
  const box = sandbox();
  writeFiles(box.dir, json({ "settings.json": { model: "theirs" }, "projects/x": "" }));
  const home = await openHome({ dir: box.dir, readOnly: true, userHome: box.userHome });
  expect(await home.config.get("model")).toBe("theirs");
  const { config } = await home.project(box.root);
  for (const write of [() => config.set("model", "m"), () => config.trust(), () => config.logError(new Error())]) {
    await expect(write()).rejects.toMatchObject({ code: "READ_ONLY" });
  }
  await config.countFeature("a");
  expect((await config.flags({ source: () => ({ a: 1 }) })).values).toEqual({ a: 1 });
  expect(fs.readdirSync(box.dir)).toEqual(["projects", "settings.json"]);
});
