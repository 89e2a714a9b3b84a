import { execFile } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import { expect, onTestFinished, test, vi } from "vitest";
import { sys } from "../../src/disk/sys.js";
import { readHomeIndex, removeProjectFromIndex, updateHomeIndex } from "../../src/state/home-index.js";
import { LIBRARY, sandbox } from "../support/sandbox.js";

async function setUp() {
  const box = sandbox();
  const notes = [];
  const { home, project } = await box.open({ notify: (message) => notes.push(message) });
  await project.config.trust();
  const quarantined = () => fs.readdirSync(box.dir).filter((name) => name.includes("damaged"));
  return { box, notes, scope: home.scope, config: project.config, file: join(box.dir, "belay.json"), quarantined };
}

/** Runs the script in `count` processes, and parses the file over and over until they are done. */
async function whileParsing(file, count, box, script) {
  const options = { env: box.env, cwd: box.root };
  const source = (id) => `const id = ${id}, home = await (await import("${LIBRARY}")).openHome({ dir: "${box.dir}" });`;
  const run = (id) =>
    promisify(execFile)(process.execPath, ["--input-type=module", "-e", source(id) + script], options);
  let isDone = false;
  const all = Promise.all(Array.from({ length: count }, (_, id) => run(id))).finally(() => {
    isDone = true;
  });
  while (!isDone) JSON.parse(await sleep(1).then(() => fs.readFileSync(file, "utf8")));
  await all;
  return JSON.parse(fs.readFileSync(file, "utf8"));
}

test("16 writers of the index lose nothing, and no reader sees half a file", { timeout: 180_000 }, async () => {
  const { box, file } = await setUp();
  const script = `for (let n = 0; n < 100; n++) {
    (await import("node:fs")).mkdirSync(id + "-" + n);
    await (await home.project(id + "-" + n)).config.trust();
  }`;
  expect(Object.keys((await whileParsing(file, 16, box, script)).projects)).toHaveLength(1601);
});

test("nor do many writers of a settings file", { timeout: 180_000 }, async () => {
  const { box, config } = await setUp();
  const { file } = await config.set("model", "m");
  const script = 'for (let n = 0; n < 25; n++) await home.config.set("env.K" + id + "_" + n, "v");';
  expect(Object.keys((await whileParsing(file, 8, box, script)).env)).toHaveLength(200);
});

test.each([(text) => text.slice(0, 70), () => "", () => "null", () => '{"projects": []}'])(
  "a damaged index is restored once, and one copy of it kept (%#)",
  async (damage) => {
    const { box, config, file, notes, quarantined } = await setUp();
    const damaged = damage(fs.readFileSync(file, "utf8"));
    fs.writeFileSync(file, damaged);
    const answers = await Promise.all(Array.from({ length: 10 }, () => config.isTrusted()));
    expect(answers).toEqual(Array(10).fill(true));
    expect(notes).toEqual([expect.stringContaining("restored")]);
    expect(quarantined().map((name) => fs.readFileSync(join(box.dir, name), "utf8"))).toEqual([damaged]);
  },
);

test("damaged copies are bounded", async () => {
  const { config, file, quarantined } = await setUp();
  for (let round = 0; round < 8; round++) {
    fs.writeFileSync(file, `{${round}`);
    await sleep(2).then(() => config.isTrusted());
  }
  expect(quarantined()).toHaveLength(5);
});

test("without a good copy, nothing is trusted", async () => {
  const { config, file, notes } = await setUp();
  for (const path of [file, `${file}.good`]) fs.truncateSync(path, 70);
  expect(await config.isTrusted()).toBe(false);
  expect(notes).toEqual([expect.stringContaining("starts empty")]);
});

test.each([
  ["by command", ({ config }) => config.revokeTrust()],
  ["by hand", ({ file }) => fs.writeFileSync(file, "{}")],
  ["in a Windows editor", ({ file }) => fs.writeFileSync(file, '\ufeff{"projects": {},}', "utf16le")],
  ["by deleting the file", ({ file }) => fs.rmSync(file)],
])("trust revoked %s does not come back with a restore", async (_, revoke) => {
  const context = await setUp();
  await revoke(context);
  expect(await context.config.isTrusted()).toBe(false);
  fs.writeFileSync(context.file, "{");
  expect(await context.config.isTrusted()).toBe(false);
});

test("a full disk does not keep a damaged index from being read", async () => {
  const { config, file } = await setUp();
  fs.truncateSync(file, 70);
  const spy = vi.spyOn(sys, "write").mockImplementation(() => {
    throw Object.assign(new Error(), { code: "ENOSPC" });
  });
  onTestFinished(() => spy.mockRestore());
  expect(await config.isTrusted()).toBe(true);
  expect(fs.statSync(file).size).toBe(70);
});

test("a removed project leaves no trace, and the others stay", async () => {
  const { box, scope, file } = await setUp();
  await updateHomeIndex(scope, (index) => {
    index.projects["/other"] = { allowedTools: ["Edit"] };
    index.recentPrompts.push({ text: "mine", project: box.root }, { text: "kept", project: "/other" });
    index.future = 1;
  });
  fs.copyFileSync(file, join(box.dir, ".belay.json.good.12-abc.tmp"));
  fs.appendFileSync(file, "}");
  await removeProjectFromIndex(scope, box.root);
  for (const name of fs.readdirSync(box.dir)) {
    expect(fs.readFileSync(join(box.dir, name), "utf8")).not.toMatch(/shop|mine/);
  }
  expect(await readHomeIndex(scope)).toEqual({
    projects: { "/other": { allowedTools: ["Edit"] } },
    mcpServers: {},
    recentPrompts: [{ text: "kept", project: "/other" }],
    future: 1,
  });
});
