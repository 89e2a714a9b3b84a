import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

/** These tests install the real client and the Agent SDK from npm. */
export const WITH_PEERS = process.env.BELAY_TEST_PEERS === "1";
export const CLIENTS = ["2.0.76", "2.1.358"];

const RUNNER = fileURLToPath(new URL("run-client.mjs", import.meta.url));
const PATH = `${dirname(process.execPath)}:/usr/sbin:/usr/bin:/sbin:/bin`;

export async function packages(name) {
  const { peer } = await import("../../bench/harness.mjs");
  return join(peer(`@anthropic-ai/${name}`), "node_modules", "@anthropic-ai");
}

/** Runs Node with an empty environment, where only the loopback network exists. */
function isolated(box, args, { env, ...options } = {}) {
  const enter = ["-rn", "sh", "-c", 'ip link set lo up && exec "$@"', "sh", process.execPath];
  const all = { encoding: "utf8", maxBuffer: 1 << 28, ...options, env: { PATH, HOME: box.userHome, ...env } };
  return execFileSync("unshare", [...enter, ...args], all);
}

export async function runClient(box, version, { configDir, args = [], prompt = "CARRY-ON", calls }) {
  const folder = await packages(`claude-code@${version}`);
  const [command, ...script] = version.startsWith("2.0.")
    ? [process.execPath, join(folder, "claude-code", "cli.js")]
    : [join(folder, `claude-code-linux-${process.arch}`, "claude")];
  fs.mkdirSync(configDir, { recursive: true });
  if (!fs.existsSync(join(configDir, ".claude.json"))) fs.writeFileSync(join(configDir, ".claude.json"), "{}");
  const job = { command, args: [...script, ...args], cwd: box.root, home: box.userHome, configDir, prompt, calls };
  return JSON.parse(isolated(box, [RUNNER], { input: JSON.stringify(job) }));
}

/** Runs a module that has `sdk`, `testing`, `belay` and `createSessionStore` in scope, and returns its output. */
export async function withSdk(box, source, env) {
  const folder = pathToFileURL(join(await packages("claude-agent-sdk@0.3.358"), "claude-agent-sdk"));
  const dist = new URL("../../dist", import.meta.url);
  const imports = `
    import * as sdk from "${folder}/sdk.mjs";
    import * as testing from "${folder}/testing.mjs";
    import * as belay from "${dist}/index.js";
    import { createSessionStore } from "${dist}/agent-sdk.js";`;
  return isolated(box, ["--input-type=module", "-e", imports + source], { env });
}
