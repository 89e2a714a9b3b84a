import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, onTestFinished } from "vitest";
import { Sync } from "../../src/sync/index.js";
import { BIN, sandbox } from "../support/sandbox.js";
import { AWS_ENV, hasSeaweed, startProxy, startSeaweed, WITHOUT_SEAWEED } from "./seaweed.mjs";

/** Gives a file's tests a server of their own, or skips them and says why. */
export function withServer() {
  const shared = {};
  if (!hasSeaweed) console.warn(`Skipping the sync tests that need a server: ${WITHOUT_SEAWEED}`);
  beforeAll(async () => void (hasSeaweed && Object.assign(shared, await startSeaweed())));
  beforeEach(({ skip }) => skip(!hasSeaweed, WITHOUT_SEAWEED));
  afterAll(() => shared.stop?.());
  return shared;
}

/** One prefix in the bucket, behind a proxy, and a way to make machines that share it and its key. */
export async function fleet(server) {
  const prefix = `${randomUUID()}/belay`;
  const proxy = await startProxy(server.endpoint);
  onTestFinished(proxy.close);
  let keyFile;

  async function machine(files = {}, settings = {}) {
    const box = sandbox(files);
    Object.assign(box.env, AWS_ENV);
    const { home, project } = await box.open();
    const values = { url: `s3://sessions/${prefix}`, endpoint: proxy.endpoint, project: "shop", ...settings };
    await home.config.set("sync", JSON.parse(JSON.stringify(values)));
    const sync = new Sync(home, project);
    const made = await sync.init({ keyFile });
    keyFile ??= made.keyFile;

    /** One turn that writes these files, or removes those that are null. Returns the session's id. */
    async function turn(id, text, changes = {}) {
      const session = id ? await home.resumeSession(id) : await project.startSession();
      await session.prompt(text);
      await session.step(() => {
        for (const [path, content] of Object.entries(changes))
          content === null ? fs.rmSync(box.path(path)) : box.write({ [path]: content });
      });
      await session.append({ type: "assistant", message: { role: "assistant", content: `Did ${text}` } });
      await session.close();
      return session.id;
    }

    async function inSession(id, work) {
      const session = await home.resumeSession(id);
      try {
        return await work(session);
      } finally {
        await session.close({ summary: false });
      }
    }

    /** The command line, without blocking the proxy that runs in this process. */
    function cli(args, env = {}) {
      const child = spawn(process.execPath, [BIN, ...args], { cwd: box.root, env: { ...box.env, ...env } });
      const output = { stdout: "", stderr: "" };
      for (const name of ["stdout", "stderr"]) child[name].on("data", (chunk) => (output[name] += chunk));
      const done = once(child, "close").then(([status]) => ({
        status,
        ...output,
        json: () => JSON.parse(output.stdout),
      }));
      return Object.assign(done, { child });
    }

    const lines = async (id) =>
      fs
        .readFileSync((await project.findSession(id)).file, "utf8")
        .split("\n")
        .slice(0, -1);
    return {
      ...box,
      home,
      project,
      sync,
      turn,
      inSession,
      cli,
      rewind: (id, options) => inSession(id, (session) => session.rewind(options)),
      redo: (id) => inSession(id, (session) => session.redo()),
      records: async (id) => (await lines(id)).map((line) => JSON.parse(line)),
      prompts: async (id) =>
        (await home.readSession(id)).records
          .filter(({ type }) => type === "user")
          .map(({ message }) => message.content),
      branches: async (id) => (await home.listBranches(id)).map(({ text }) => text),
      dropCache: () => fs.rmSync(join(box.dir, "cache"), { recursive: true, force: true }),
    };
  }

  const parcels = async () => (await server.keys(prefix)).filter((key) => key.includes("/log/"));
  return { prefix, proxy, machine, parcels };
}

/** Everyone pushes, and then everyone pulls. */
export async function exchange(...machines) {
  await Promise.all(machines.map(({ sync }) => sync.push()));
  return Promise.all(machines.map(({ sync }) => sync.pull()));
}

/** The text of every file below a folder, with its path. */
export function everythingIn(folder) {
  return fs
    .readdirSync(folder, { recursive: true })
    .map(
      (name) =>
        `${name}\n${fs.statSync(join(folder, name)).isFile() ? fs.readFileSync(join(folder, name), "latin1") : ""}`,
    )
    .join("\n");
}
