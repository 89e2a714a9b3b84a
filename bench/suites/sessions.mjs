// Appending and resuming, each run in a new process. Times are of the calls, without the imports.
import assert from "node:assert/strict";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { corpus } from "../corpus/index.mjs";
import { kept, LIBRARY, median, peer, race, report, runOffline, scratch } from "../harness.mjs";

const RECORDS = 10_000;
const MESSAGES = `const text = (n) => n + " " + "word ".repeat(200);`;
const timed = (work, result) =>
  `const start = performance.now(); ${work}; console.log(JSON.stringify({ ms: performance.now() - start, count: ${result} }));`;

function pi() {
  const cwd = peer("@earendil-works/pi-coding-agent@1.11.0", "node@22.22.3");
  return { cwd, node: join(cwd, "node_modules/node/bin/node") };
}
const PI = 'import { SessionManager } from "@earendil-works/pi-coding-agent";';

async function append() {
  const run = (source, options) => {
    const { ms, count } = runOffline(`${MESSAGES} ${source}`, options);
    assert.equal(count, RECORDS);
    return ms;
  };
  const eachRecord = (body) => `for (let n = 0; n < ${RECORDS}; n++) { ${body} }`;
  const langGraph = peer("@langchain/langgraph-checkpoint-sqlite@1.0.4", "@langchain/core@1", "better-sqlite3@12.11.1");
  const times = await race(7, {
    belay: () =>
      run(`import { openHome } from "${LIBRARY}";
        const session = await (await (await openHome({ dir: "${scratch()}" })).project("${scratch()}")).startSession();
        ${timed(eachRecord(`await session.append({ type: "user", message: { role: "user", content: text(n) } }); if (n % 100 === 99) await session.flush();`), "(await session.messages()).length")}`),
    pi: () =>
      run(
        `${PI} const session = SessionManager.create("${scratch()}", "${scratch()}");
        ${timed(eachRecord(`session.appendMessage({ role: "user", content: text(n), timestamp: Date.now() });`), "SessionManager.open(session.getSessionFile()).getEntries().length")}`,
        pi(),
      ),
    LangGraph: () =>
      run(
        `import { SqliteSaver } from "@langchain/langgraph-checkpoint-sqlite";
        const saver = SqliteSaver.fromConnString("${scratch()}/db"); let config = { configurable: { thread_id: "t" } };
        ${timed(eachRecord(`config = await saver.put(config, { v: 4, id: String(n).padStart(6, "0"), ts: new Date().toISOString(), channel_values: { message: text(n) }, channel_versions: {}, versions_seen: {} }, { source: "loop", step: n, parents: {} });`), 'saver.db.prepare("select count(*) as n from checkpoints").get().n')}`,
        { cwd: langGraph },
      ),
  });
  report(`append ${RECORDS} records of 1 kB, flushing every 100`, times);
}

/** The same conversation in pi's format, with the tools' structured output kept too. */
function asPiSession(name, file) {
  const folder = kept(`pi-${name}`, (out) => {
    const fd = fs.openSync(join(out, "session.jsonl"), "w");
    const write = (entry) => fs.writeSync(fd, `${JSON.stringify(entry)}\n`);
    write({ type: "session", version: 3, id: name, timestamp: new Date(0).toISOString(), cwd: out });
    for (const line of fs.readFileSync(file, "utf8").trimEnd().split("\n")) {
      const { uuid, parentUuid, timestamp, message, toolUseResult } = JSON.parse(line);
      const [{ tool_use_id: toolCallId, content: text }] = message.content;
      const converted = toolCallId
        ? { role: "toolResult", toolCallId, content: [{ type: "text", text }], details: toolUseResult }
        : message;
      write({ type: "message", id: uuid, parentId: parentUuid, timestamp, message: converted });
    }
    fs.closeSync(fd);
  });
  return join(folder, "session.jsonl");
}

async function resume(name, options, rounds) {
  const { dir, truth } = corpus({ sessions: 0, projects: 1, mb: 0, ...options });
  const [{ id, file, liveMessages }] = truth.sessions;
  const home = scratch();
  fs.writeFileSync(join(home, "version"), "1\n");
  fs.mkdirSync(dirname(join(home, file)), { recursive: true });
  fs.copyFileSync(join(dir, file), join(home, file));

  const memory = {};
  const contender = (who, source, processOptions) => () => {
    const { ms, count, rssMb } = runOffline(source, processOptions);
    assert.equal(count, liveMessages, who);
    memory[who] = [...(memory[who] ?? []), rssMb];
    return ms;
  };
  // The lines of one response are joined into one message, so the blocks are what can be counted.
  const blocks = 'messages.reduce((sum, { content }) => sum + (typeof content === "string" ? 1 : content.length), 0)';
  const times = await race(rounds, {
    belay: contender(
      "belay",
      `import { openHome } from "${LIBRARY}";
      ${timed(`const messages = await (await (await openHome({ dir: "${home}" })).resumeSession("${id}")).messages()`, blocks)}`,
    ),
    "Agent SDK": contender(
      "Agent SDK",
      `import { getSessionMessages } from "@anthropic-ai/claude-agent-sdk";
      ${timed(`const messages = await getSessionMessages("${id}")`, "messages.length")}`,
      { cwd: peer("@anthropic-ai/claude-agent-sdk@0.3.358"), env: { CLAUDE_CONFIG_DIR: dir } },
    ),
    ...(!options.compactMb && {
      pi: contender(
        "pi",
        `${PI} ${timed(`const { messages } = SessionManager.open("${asPiSession(`${options.bigSessionMb}`, join(dir, file))}").buildSessionContext()`, "messages.length")}`,
        pi(),
      ),
    }),
  });
  report(`resume ${name}`, times);
  report(
    "  peak memory",
    Object.fromEntries(Object.entries(memory).map(([who, values]) => [who, median(values)])),
    "MB",
  );
}

export default async function () {
  await append();
  await resume("1 MB", { bigSessionMb: 1, seed: 2 }, 11);
  await resume("200 MB", { bigSessionMb: 200, seed: 3 }, 3);
  await resume("200 MB, compacted", { bigSessionMb: 200, compactMb: 2.1, seed: 4 }, 5);
}
