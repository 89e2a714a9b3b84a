import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { openHome } from "../../src/index.js";

export const BIN = fileURLToPath(new URL("../../dist/belay.cjs", import.meta.url));
export const LIBRARY = new URL("../../dist/index.js", import.meta.url).href;
/** Larger sets of cases that may lie beside the checkout. Tests that need them are skipped without. */
export const SHARED = fileURLToPath(new URL("../../../shared", import.meta.url));

/** A folder that is removed when the test ends. */
export function scratch() {
  const dir = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "belay-test-")));
  // A push or a cleanup that Belay started in the background may still be writing there.
  const removal = 'for try in $(seq 50); do chmod -R u+rwx "$0"; rm -rf "$0" && exit; sleep 0.2; done; exit 1';
  onTestFinished(() => void execFileSync("sh", ["-c", removal, dir], { stdio: "ignore" }));
  return dir;
}

export function writeFiles(root, files) {
  for (const [path, content] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(root, path)), { recursive: true });
    fs.writeFileSync(join(root, path), content);
  }
}

/** A scratch user, Belay home and project holding `files`, with ways to reach them through the library and the CLI. */
export function sandbox(files = {}) {
  const base = scratch();
  const userHome = join(base, "user");
  const dir = join(base, "home");
  const root = join(base, "shop");
  fs.mkdirSync(userHome);
  fs.mkdirSync(root);
  writeFiles(root, files);
  const env = { PATH: process.env.PATH, HOME: userHome, BELAY_HOME: dir };
  const spawnOptions = { cwd: root, encoding: "utf8", maxBuffer: 1 << 30 };

  /** Runs the built command line. `json` parses its output. */
  function belay(args, options = {}) {
    const all = { ...spawnOptions, ...options, env: { ...env, ...options.env } };
    const { status, stdout, stderr } = spawnSync(process.execPath, [BIN, ...args], all);
    return { status, stdout, stderr, json: () => JSON.parse(stdout) };
  }

  async function open(options = {}) {
    const home = await openHome({ dir, userHome, env, ...options });
    onTestFinished(() => home.close());
    return { home, project: await home.project(root) };
  }

  const gitIdentity = { GIT_AUTHOR_NAME: "test", GIT_COMMITTER_NAME: "test", EMAIL: "test@example.com" };
  return {
    base,
    userHome,
    dir,
    root,
    env,
    belay,
    open,
    path: (path) => join(root, path),
    read: (path) => fs.readFileSync(join(root, path), "utf8"),
    exists: (path) => fs.existsSync(join(root, path)),
    write: (more) => writeFiles(root, more),
    sh: (script) => execFileSync("bash", ["-ec", script], { ...spawnOptions, env: { ...env, ...gitIdentity } }),
  };
}
