import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { removeProjectFromDebugLogs } from "../../src/state/debug-log.js";
import { updateHomeIndex } from "../../src/state/home-index.js";
import { sandbox } from "../support/sandbox.js";

test("commands are counted by name until telemetry is switched off", async () => {
  const box = sandbox();
  box.belay(["config", "set", "model", "m"]);
  for (const _ of [1, 2]) box.belay(["config", "get", "model"]);
  box.belay(["config", "set", "telemetry.enabled", "false"]);
  box.belay(["config", "get", "model"]);
  const { config } = (await box.open()).home;
  expect(await config.featureUse()).toEqual([
    { feature: "config.get", count: 2 },
    { feature: "config.set", count: 1 },
  ]);
});

test("a count that cannot be stored fails no command, and a name cannot be a path", async () => {
  const box = sandbox();
  const { config } = (await box.open()).home;
  await expect(config.countFeature("../x")).rejects.toMatchObject({ code: "INVALID_INPUT" });
  fs.writeFileSync(join(box.dir, "telemetry"), "");
  expect(box.belay(["config", "list"])).toMatchObject({ status: 0, stderr: "" });
});

test("a log has the stack and causes, and no secret", async () => {
  const box = sandbox({ ".claude/settings.json": '{"env": {"THEIRS": "hidden-in-project"}}' });
  const { home, project } = await box.open({ env: { MY_TOKEN: "hidden-in-env", LANG: "shown-language" } });
  await home.config.set("env.ANY", 'hidden-"quoted"');
  await updateHomeIndex(home.scope, (index) => {
    index.mcpServers.a = { headers: { "X-Id": "hidden-in-header" } };
  });
  const cause = new Error(`hidden-in-header ${JSON.stringify('hidden-"quoted"')} https://me:hidden@host/?key=hidden`);
  const error = new Error("hidden-in-env hidden-in-project sk-hidden-0123456789abcdef shown-language", { cause });
  const { file, message } = await project.config.logError(Object.assign(error, { request: "hidden" }));
  const log = fs.readFileSync(file, "utf8");
  expect(log).toMatch(/shown-language\n +at .*diagnostics\.test\.ts.*Caused by: Error/s);
  expect(log + message).not.toContain("hidden");
  const other = await home.config.logError("elsewhere");
  removeProjectFromDebugLogs(home.scope, box.root);
  expect([file, other.file].map(fs.existsSync)).toEqual([false, true]);
});

test("logs are bounded in number and size", async () => {
  const box = sandbox();
  const { config } = (await box.open()).home;
  for (let n = 0; n < 60; n++) await config.logError(new Error("x".repeat(100_000)));
  const sizes = fs.readdirSync(join(box.dir, "debug")).map((name) => fs.statSync(join(box.dir, "debug", name)).size);
  expect([sizes.length, Math.max(...sizes)]).toEqual([50, 32_001]);
});

test("an unexpected error is one line that points to its log", () => {
  const box = sandbox({
    "bug.cjs": 'process.stdout.write = () => { throw new TypeError("bug with " + process.env.API_KEY); };',
  });
  const env = { NODE_OPTIONS: "--require ./bug.cjs", API_KEY: "hidden-in-env" };
  const { status, stderr } = box.belay(["config", "list", "--home", join(box.base, "other")], { env });
  const [, file] = /^belay: Unexpected error: TypeError: bug with \*+ \(the stack trace is in (.+)\)\n$/.exec(stderr);
  expect([status, file]).toEqual([1, expect.stringContaining("/other/debug/")]);
  expect(fs.readFileSync(file, "utf8")).toMatch(/bug with \*+\n +at /);
});
