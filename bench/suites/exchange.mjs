// Import and export beside the Agent SDK, which holds what it reads in memory and so writes and syncs nothing, and
// one hook call as the new process that Claude Code starts for it.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { corpus } from "../corpus/index.mjs";
import { sourceTree } from "../corpus/tree.mjs";
import { BIN, offline, peer, race, report, scratch, timeProcess } from "../harness.mjs";

const belay = (home, args, options) => timeProcess(process.execPath, [BIN, ...args, "--home", home], options);

/** Runs a module with `sdk` in scope over a Claude Code home. */
function withSdk(dir, source) {
  const entry = join(
    peer("@anthropic-ai/claude-agent-sdk@0.3.358"),
    "node_modules/@anthropic-ai/claude-agent-sdk/sdk.mjs",
  );
  const [command, ...args] = offline([
    process.execPath,
    "--input-type=module",
    "-e",
    `import * as sdk from "${entry}"; ${source}`,
  ]);
  return timeProcess(command, args, { env: { CLAUDE_CONFIG_DIR: dir } });
}

async function importing() {
  const { dir } = corpus();
  let home;
  const importAll = (status) => {
    const { ms, stdout } = belay(home, ["import", dir, "--json"]);
    assert.equal(JSON.parse(stdout).sessions.filter((session) => session.status === status).length, 200);
    return ms;
  };
  const source = `const store = new sdk.InMemorySessionStore();
    for (const { sessionId } of await sdk.listSessions()) await sdk.importSessionToStore(sessionId, store);`;
  const first = await race(3, {
    belay() {
      home = scratch();
      return importAll("new");
    },
    sdkIntoMemory: () => withSdk(dir, source).ms,
  });
  report("import 200 sessions, 100 MB", first);
  report("import them again", await race(3, { belay: () => importAll("unchanged") }));
}

async function exporting() {
  const { dir, truth } = corpus({ sessions: 1, projects: 1, mb: 1, bigSessionMb: 100 });
  const [home, out, id] = [scratch(), scratch(), truth.bigSessionId];
  const source = `(await import("node:fs")).writeFileSync("${out}/json", JSON.stringify(await sdk.getSessionMessages("${id}")));`;
  for (const [format, ...more] of [["md"], ["md", "--no-redact"], ["html"], ["claude-code"], ["bundle"]]) {
    const run = () => {
      const args = ["export", id, "--from", dir, "--format", format, "--out", join(out, format), "--json", ...more];
      const { ms, stdout } = belay(home, args);
      assert.ok(JSON.parse(stdout).bytes > 1e6);
      return ms;
    };
    const times = await race(3, { belay: run, sdkToJson: () => withSdk(dir, source).ms });
    report(`export a 100 MB session as ${[format, ...more].join(" ")}`, times);
  }
  const importBundle = () => {
    const { ms, stdout } = belay(scratch(), ["import", join(out, "bundle"), "--json"], { cwd: out });
    assert.equal(JSON.parse(stdout).sessions[0].status, "new");
    return ms;
  };
  report("import that bundle", await race(3, { belay: importBundle }));
}

async function hooks(files) {
  const [home, cwd] = [scratch(), scratch()];
  fs.cpSync(sourceTree(files), cwd, { recursive: true });
  const send = (hook_event_name, more) => {
    const { ms, stdout } = belay(home, ["hook"], {
      input: JSON.stringify({ session_id: "s", cwd, hook_event_name, ...more }),
    });
    assert.equal(stdout, "");
    return ms;
  };
  const file_path = join(cwd, "changed.txt");
  const tool = (name, tool_name) => (round) => {
    if (name === "PostToolUse") fs.writeFileSync(file_path, `${tool_name} ${round}`);
    return send(name, { tool_name, tool_use_id: `${tool_name}${round}`, tool_input: { file_path } });
  };
  const { emptyNode, ...times } = await race(9, {
    "a prompt": () => send("UserPromptSubmit", { prompt: "Go on" }),
    "before Read": tool("PreToolUse", "Read"),
    "before Write": tool("PreToolUse", "Write"),
    "after Write": tool("PostToolUse", "Write"),
    "before Bash": tool("PreToolUse", "Bash"),
    "after Bash": tool("PostToolUse", "Bash"),
    Stop: () => send("Stop"),
    emptyNode: () => timeProcess(process.execPath, ["-e", ""]).ms,
  });
  for (const [event, ms] of Object.entries(times)) report(`hook, ${files} files, ${event}`, { belay: ms, emptyNode });
  belay(home, ["rewind", "s", "--yes"]);
  assert.equal(fs.readFileSync(file_path, "utf8"), "Bash 7");
}

export default async function () {
  await importing();
  await exporting();
  await hooks(5000);
}
