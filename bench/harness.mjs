import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

export const BIN = fileURLToPath(new URL("../dist/belay.cjs", import.meta.url));
export const LIBRARY = new URL("../dist/index.js", import.meta.url).href;

/** Peers and generated inputs are kept here between runs, outside the checkout. */
const KEPT = process.env.BELAY_BENCH_DIR ?? join(tmpdir(), "belay-bench");

/** A folder that `make(folder)` fills once; later runs reuse it. */
export function kept(name, make) {
  const folder = join(KEPT, name);
  if (!fs.existsSync(`${folder}.done`)) {
    fs.rmSync(folder, { recursive: true, force: true });
    fs.mkdirSync(folder, { recursive: true });
    make(folder);
    fs.writeFileSync(`${folder}.done`, "");
  }
  return folder;
}

/** Installs a peer such as "ccusage@20.0.24" on first use, and returns the folder that holds its node_modules. */
export function peer(...packages) {
  return kept(`peer-${packages.join("+").replaceAll("/", "-")}`, (cwd) => {
    fs.writeFileSync(join(cwd, "package.json"), "{}");
    execFileSync("npm", ["install", "--no-audit", "--no-fund", "--loglevel=error", ...packages], {
      cwd,
      stdio: ["ignore", 2, 2],
    });
  });
}

export function scratch() {
  const folder = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "belay-bench-run-")));
  process.once("exit", () => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

const userHome = scratch();
process.setMaxListeners(0);

/** Runs a program with a scratch HOME and no other inherited variable. Returns its wall time and output. */
export function timeProcess(command, args, { env, ...options } = {}) {
  const all = {
    encoding: "utf8",
    maxBuffer: 1 << 30,
    ...options,
    env: { PATH: process.env.PATH, HOME: userHome, ...env },
  };
  const start = performance.now();
  const { status, stdout, stderr, error } = spawnSync(command, args, all);
  const ms = performance.now() - start;
  if (status !== 0) throw new Error(`${command} ${args.join(" ")} failed: ${error ?? stderr}`);
  return { ms, stdout };
}

/**
 * Runs a module in a new process that has no network, where the system allows that. The module prints one JSON
 * object; `rssMb`, the peak memory, is added to it.
 */
export function runOffline(source, { node = process.execPath, ...options } = {}) {
  // On Linux, `maxRSS` starts at the size of the parent process.
  const peak = `import { readFileSync as readStatus } from "node:fs";
    process.on("exit", () => console.log((process.platform === "linux"
      ? /VmHWM:\\s*(\\d+)/.exec(readStatus("/proc/self/status", "utf8"))[1]
      : process.resourceUsage().maxRSS) / 1024));`;
  const [command, ...args] = offline([node, "--input-type=module", "-e", `${peak}\n${source}`]);
  const lines = timeProcess(command, args, options).stdout.trim().split("\n");
  return { ...JSON.parse(lines.at(-2)), rssMb: Number(lines.at(-1)) };
}

const canUnshare = spawnSync("unshare", ["-rn", "true"]).status === 0;

/** The same command line, cut off from the network where the system allows that. */
export function offline(argv) {
  return canUnshare ? ["unshare", "-rn", ...argv] : argv;
}

export async function timeCall(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function median(values) {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

/** Runs the contenders in turn, `rounds` times, and returns the median of the figures that each one returned. */
export async function race(rounds, contenders) {
  const figures = Object.fromEntries(Object.keys(contenders).map((name) => [name, []]));
  for (let round = 0; round < rounds; round++) {
    for (const [name, run] of Object.entries(contenders)) figures[name].push(await run(round));
  }
  return Object.fromEntries(Object.entries(figures).map(([name, values]) => [name, median(values)]));
}

/** Prints one comparison. `figures` has `belay` and any peers; lower is better. */
export function report(job, figures, unit = "ms") {
  const show = (value) => `${value.toFixed(value < 1 ? 3 : value < 100 ? 1 : 0)} ${unit}`;
  const peers = Object.entries(figures)
    .filter(([name]) => name !== "belay")
    .map(([name, value]) => `${name} ${show(value)} (${(value / figures.belay).toFixed(2)}x)`);
  console.log([`${job}: belay ${show(figures.belay)}`, ...peers].join(" | "));
}
