// From starting the process to an editor that echoes what is typed, in a real pseudo-terminal.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { stripVTControlCharacters as plain } from "node:util";
import { BIN, LIBRARY, offline, peer, race, report, scratch, timeProcess } from "../harness.mjs";

const SESSIONS = 5000;
const EDITOR_RULE = "─".repeat(40);
const TYPED = "typed-here";
const ADDRESS = "http://127.0.0.1:9";

/** Resolves to the milliseconds until the editor is drawn, once it has also shown that it takes keys. */
async function timeToPrompt(argv, cwd, env) {
  const line = `stty cols 100 rows 40; exec ${argv.map((word) => `'${word}'`).join(" ")}`;
  const script = process.platform === "darwin" ? ["-q", "/dev/null", "sh", "-c", line] : ["-qc", line, "/dev/null"];
  const [command, ...args] = offline(["script", ...script]);
  const keys = { ANTHROPIC_API_KEY: "dummy", ANTHROPIC_BASE_URL: ADDRESS };
  const start = performance.now();
  const child = spawn(command, args, { cwd, env: { PATH: process.env.PATH, TERM: "xterm-256color", ...keys, ...env } });
  const timer = setTimeout(() => child.kill("SIGKILL"), 30_000);
  let screen = "";
  let ms;
  for await (const text of child.stdout.setEncoding("utf8")) {
    screen += text;
    if (ms === undefined && plain(screen).includes(EDITOR_RULE)) {
      ms = performance.now() - start;
      child.stdin.write(TYPED);
    }
    // Its terminal goes with it, which ends the agent.
    if (screen.includes(TYPED)) child.kill("SIGKILL");
  }
  if (child.exitCode === null && child.signalCode === null) await once(child, "exit");
  clearTimeout(timer);
  assert.ok(ms !== undefined && screen.includes(TYPED), `${argv.join(" ")} showed no working editor: ${screen}`);
  await new Promise((done) => setTimeout(done, 300));
  return ms;
}

function homeWithSessions(cwd) {
  const dir = scratch();
  const source = `import { openHome } from "${LIBRARY}";
    const home = await openHome({ dir: "${dir}" });
    const session = await (await home.project("${cwd}")).startSession();
    await session.prompt("Rename the cart");
    await home.close();
    console.log(JSON.stringify([session.id, session.file]));`;
  const [id, file] = JSON.parse(timeProcess(process.execPath, ["--input-type=module", "-e", source]).stdout);
  const text = fs.readFileSync(file, "utf8");
  const history = [];
  for (let count = 1; count < SESSIONS; count++) {
    const sessionId = crypto.randomUUID();
    fs.writeFileSync(file.replace(id, sessionId), text.replaceAll(id, sessionId));
    history.push(`${JSON.stringify({ project: cwd, sessionId, timestamp: count, display: `Prompt ${count}` })}\n`);
  }
  fs.writeFileSync(join(dir, "history.jsonl"), history.join(""));
  const listed = timeProcess(process.execPath, [BIN, "sessions", "--limit", "0", "--json", "--home", dir], { cwd });
  assert.equal(JSON.parse(listed.stdout).length, SESSIONS);
  return dir;
}

export default async function () {
  const cwd = scratch();
  const old = join(peer("@mariozechner/pi-coding-agent@0.73.1"), "node_modules");
  const current = join(peer("@earendil-works/pi-coding-agent@1.11.0", "node@22"), "node_modules");
  const node22 = join(current, "node/bin/node");
  const contender = (argv, env) => {
    const HOME = scratch();
    return () => timeToPrompt(argv, cwd, { HOME, ...env });
  };
  const pi = (node, modules) => contender([node, join(modules, ".bin/pi")], { PI_OFFLINE: "1" });
  const stored = { BELAY_HOME: homeWithSessions(cwd) };

  const belay = (node, env, ...args) => contender([node, BIN, ...args], env);
  const { execPath } = process;
  report("first prompt on screen", await race(9, { belay: belay(execPath), "pi 0.73.1": pi(execPath, old) }));
  report("first prompt on screen, Node 22", await race(9, { belay: belay(node22), "pi 1.11.0": pi(node22, current) }));
  report(
    `first prompt on screen, ${SESSIONS} stored sessions`,
    await race(9, {
      belay: belay(execPath, stored),
      "with none": belay(execPath),
      "with -c": belay(execPath, stored, "-c"),
    }),
  );
}
