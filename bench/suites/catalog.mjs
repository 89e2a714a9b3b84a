// Listing, usage and search over 1 GB in 2,000 sessions, beside the Agent SDK, ccusage and ripgrep.
import assert from "node:assert/strict";
import fs from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { corpus } from "../corpus/index.mjs";
import { BIN, LIBRARY, offline, peer, race, report, runOffline, scratch, timeProcess } from "../harness.mjs";

const ROUNDS = 7;

export default async function () {
  const { dir, truth } = corpus({ sessions: 2000, projects: 40, mb: 1000, compactMb: 2, seed: 1 });
  const ownHome = scratch();
  const run = (argv, env) => {
    const [command, ...args] = offline(argv);
    return timeProcess(command, args, { env });
  };
  const bench = {
    dir,
    truth,
    ownHome,
    run,
    clearCache: () => fs.rmSync(join(ownHome, "cache"), { recursive: true, force: true }),
    belay: (...args) => run([process.execPath, BIN, ...args, "--from", dir, "--json"], { BELAY_HOME: ownHome }),
    /** Times `call` in a new process that has first run `before`. */
    call: (call, before = "") =>
      runOffline(`import { openHome } from "${LIBRARY}";
        const home = await openHome(${JSON.stringify({ dir, ownHome, readOnly: true })});
        ${before};
        const start = performance.now();
        const result = await ${call};
        console.log(JSON.stringify({ ms: performance.now() - start, result }));
        await home.close();`),
  };
  await listing(bench);
  await usage(bench);
  await search(bench);
}

async function listing({ dir, truth, call, clearCache }) {
  const sdkEntry = createRequire(`${peer("@anthropic-ai/claude-agent-sdk@0.3.358")}/`).resolve(
    "@anthropic-ai/claude-agent-sdk",
  );
  const newestFirst = truth.sessions.toSorted((a, b) => b.modified.localeCompare(a.modified)).map(({ id }) => id);
  for (const [job, limit] of [
    ["the newest 20", 20],
    ["all", 0],
  ]) {
    const checked = ({ ms, result }) => {
      assert.deepEqual(
        result.map((session) => session.id ?? session.sessionId),
        newestFirst.slice(0, limit || undefined),
      );
      return ms;
    };
    const belay = () => checked(call(`home.listSessions({ limit: ${limit} })`));
    const source = `import { listSessions } from "${sdkEntry}";
      const start = performance.now();
      const result = await listSessions(${limit ? `{ limit: ${limit} }` : "{}"});
      console.log(JSON.stringify({ ms: performance.now() - start, result }));`;
    const sdk = () => checked(runOffline(source, { env: { CLAUDE_CONFIG_DIR: dir } }));
    report(`list ${job}, first call`, await race(3, { belay: () => clearCache() ?? belay(), sdk }));
    report(`list ${job}, repeated call`, await race(ROUNDS, { belay, sdk }));
  }
}

async function usage({ dir, truth, run, belay, clearCache }) {
  const ours = () => {
    const { ms, stdout } = belay("usage");
    const { input, output, cacheCreation, cacheRead } = JSON.parse(stdout).totals;
    assert.deepEqual({ input, output, cacheCreation, cacheRead }, truth.totals.tokens);
    return ms;
  };
  const program = join(peer("ccusage@20.0.24"), "node_modules/.bin/ccusage");
  const ccusage = () => {
    const { ms, stdout } = run([program, "claude", "daily", "--offline", "--json"], { CLAUDE_CONFIG_DIR: dir });
    assert.equal(JSON.parse(stdout).totals.outputTokens, truth.totals.tokens.output);
    return ms;
  };
  await checkOwnTranscripts((home) =>
    run([program, "claude", "daily", "--offline", "--json"], { CLAUDE_CONFIG_DIR: home }),
  );
  report("first usage report, process", await race(5, { belay: () => clearCache() ?? ours(), ccusage }));
  report("repeated usage report, process", await race(5, { belay: ours, ccusage }));
}

/** Both programs must give the same figures for a session of Belay's with a subagent and a fork. */
async function checkOwnTranscripts(ccusage) {
  const home = await (await import(LIBRARY)).openHome({ dir: scratch(), userHome: scratch() });
  const project = await home.project(scratch());
  const reply = (id, n) => {
    const usage = {
      input_tokens: n,
      output_tokens: 2 * n,
      cache_creation_input_tokens: 3 * n,
      cache_read_input_tokens: 4 * n,
    };
    const message = {
      id,
      role: "assistant",
      model: "claude-sonnet-4-5-20250929",
      content: [{ type: "text", text: "ok" }],
      usage,
    };
    return { type: "assistant", message };
  };
  const session = await project.startSession();
  await session.prompt("Go");
  await session.append(reply("first", 100));
  await (await session.startSubagent()).append(reply("helper", 50));
  await (await project.forkSession(session.id)).append(reply("fork", 30));
  const { input, output, cacheCreation, cacheRead, cost } = (await home.usage()).totals;
  await home.close();
  const theirs = JSON.parse(ccusage(home.dir).stdout).totals;
  assert.deepEqual(
    [input, output, cacheCreation, cacheRead, cost.toFixed(6)],
    [
      theirs.inputTokens,
      theirs.outputTokens,
      theirs.cacheCreationTokens,
      theirs.cacheReadTokens,
      theirs.totalCost.toFixed(6),
    ],
  );
}

async function search({ dir, truth, ownHome, run, belay, call, clearCache }) {
  const { term, sessionIds } = truth.plantedTerms.find(({ where }) => where === "tool_result");
  clearCache();
  report("building the search index, process", { belay: belay("search", term).ms });
  const files = fs.readdirSync(ownHome, { recursive: true }).map((name) => fs.statSync(join(ownHome, name)).size);
  report(
    "search index as a share of the history",
    { belay: (files.reduce((a, b) => a + b) / truth.totals.bytes) * 100 },
    "%",
  );

  const isPlanted = (hits) => assert.deepEqual(hits.map(({ sessionId }) => sessionId).sort(), sessionIds.toSorted());
  const asRipgrep = (text) => {
    const counts = run(["rg", "-ciF", "--no-filename", text, join(dir, "projects")])
      .stdout.trim()
      .split("\n");
    const expected = Math.min(
      20,
      counts.map(Number).reduce((a, b) => a + b),
    );
    return (hits) => assert.equal(hits.filter(({ snippet }) => snippet.toLowerCase().includes(text)).length, expected);
  };
  const queries = [
    ["a rare term", term, isPlanted],
    ["part of a rare term", term.slice(1, -2), isPlanted],
    ["a common term", truth.commonTerm, asRipgrep(truth.commonTerm)],
    ["a rare phrase of the commonest words", "the value data file", asRipgrep("the value data file"), 3],
  ];
  for (const [job, text, check, rounds = ROUNDS] of queries) {
    const ripgrep = () => run(["rg", "-lF", text, join(dir, "projects")]).ms;
    const running = () => {
      const earlier = 'for (const text of ["zqhelio", "config", "zqmarzipan"]) await home.search(text)';
      const { ms, result } = call(`home.search("${text}")`, earlier);
      check(result);
      return ms;
    };
    const whole = () => {
      const { ms, stdout } = belay("search", text);
      check(JSON.parse(stdout));
      return ms;
    };
    report(`search for ${job}, running process`, await race(rounds, { belay: running, ripgrep }));
    report(`search for ${job}, process`, await race(rounds, { belay: whole, ripgrep }));
  }
}
