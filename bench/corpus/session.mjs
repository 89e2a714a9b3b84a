import { closeSync, mkdirSync, openSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const DAY_MS = 86_400_000;
const EPOCH_MS = Date.UTC(2025, 8, 1);
const MODELS = ["claude-sonnet-4-5-20250929", "claude-opus-4-1-20250805", "claude-haiku-4-5-20251001"];

export const emptyTokens = () => ({ input: 0, output: 0, cacheCreation: 0, cacheRead: 0 });

export function addTokens(total, part) {
  for (const key of Object.keys(total)) total[key] += part[key];
}

/** Writes one session file, turn by turn, and keeps the facts that go into truth.json. */
export class SessionWriter {
  constructor({ random, text, out, cwd, targetBytes, compactBytes, plants }) {
    Object.assign(this, { random, text, cwd, targetBytes, compactBytes, plants });
    const id = random.uuid();
    const folder = `projects/${cwd.replace(/[^a-zA-Z0-9]/g, "-")}`;
    mkdirSync(join(out, folder), { recursive: true });
    this.facts = {
      id,
      cwd,
      file: `${folder}/${id}.jsonl`,
      bytes: 0,
      records: 0,
      apiResponses: 0,
      branches: 0,
      compactions: 0,
      liveMessages: 0,
      leafUuid: null,
      tokens: emptyTokens(),
    };
    this.path = join(out, this.facts.file);
    this.model = MODELS[random.zipf(MODELS.length)];
    this.now = EPOCH_MS + random.int(0, 90 * DAY_MS);
    this.compactedAt = 0;
    this.lines = [];
  }

  write() {
    const fd = openSync(this.path, "wx");
    let previousTurn = null;
    do {
      if (this.compactBytes && this.facts.bytes - this.compactedAt > this.compactBytes) {
        this.compact();
      } else if (previousTurn?.leafUuid && this.random.chance(0.02)) {
        // The user rewinds: the previous turn stays in the file as an abandoned branch.
        Object.assign(this.facts, previousTurn);
        this.facts.branches++;
      }
      previousTurn = { leafUuid: this.facts.leafUuid, liveMessages: this.facts.liveMessages };
      this.turn();
      writeFileSync(fd, this.lines.splice(0).join(""));
    } while (this.facts.bytes < this.targetBytes);
    closeSync(fd);
    utimesSync(this.path, new Date(this.now), new Date(this.now));
    return { ...this.facts, modified: new Date(this.now).toISOString() };
  }

  record(fields) {
    const { facts } = this;
    const uuid = this.random.uuid();
    this.now += this.random.int(200, 9000);
    const line = `${JSON.stringify({
      parentUuid: facts.leafUuid,
      isSidechain: false,
      userType: "external",
      cwd: this.cwd,
      sessionId: facts.id,
      version: "2.0.30",
      gitBranch: "main",
      ...fields,
      uuid,
      timestamp: new Date(this.now).toISOString(),
    })}\n`;
    this.lines.push(line);
    facts.bytes += Buffer.byteLength(line);
    facts.records++;
    facts.leafUuid = uuid;
    if (fields.message) facts.liveMessages++;
  }

  /** Appends this session's unused planted terms for that kind of text. */
  plant(where, content) {
    const due = this.plants.filter((plant) => plant.where === where);
    this.plants = this.plants.filter((plant) => plant.where !== where);
    return [content, ...due.map((plant) => plant.term)].join(" ");
  }

  turn() {
    const { random, text } = this;
    const prompt = this.plant("prompt", text.prose(random.logNormal(120, 1.1, 20_000)));
    this.record({ type: "user", message: { role: "user", content: prompt } });
    do this.toolCall();
    while (this.facts.bytes < this.targetBytes && random.chance(0.8));
    const answer = this.plant("answer", text.prose(random.logNormal(500, 0.9, 20_000)));
    this.response([{ type: "text", text: answer }], "end_turn");
  }

  toolCall() {
    const { random, text } = this;
    const filePath = `${this.cwd}/src/${text.word()}/${text.word()}.ts`;
    const name = random.pick(["Read", "Read", "Bash", "Bash", "Edit", "Grep"]);
    const snippet = () => text.code(random.logNormal(250, 1, 30_000));
    const input = {
      Read: () => ({ file_path: filePath }),
      Bash: () => ({ command: `npm test -- ${text.word()}`, description: text.prose(30) }),
      Edit: () => ({ file_path: filePath, old_string: snippet(), new_string: snippet() }),
      Grep: () => ({ pattern: text.identifier(), path: this.cwd }),
    }[name]();

    const id = `toolu_01${random.chars(22)}`;
    const blocks = [];
    if (random.chance(0.3)) {
      const thinking = text.prose(random.logNormal(400, 1, 20_000));
      blocks.push({ type: "thinking", thinking, signature: random.chars(300) });
    }
    if (random.chance(0.6)) blocks.push({ type: "text", text: text.prose(random.logNormal(120, 0.8)) });
    this.response([...blocks, { type: "tool_use", id, name, input }], "tool_use");

    const size = name === "Edit" ? 200 : random.logNormal(name === "Read" ? 2500 : 500, 1.4, 400_000);
    const content = this.plant("tool_result", text.code(size));
    this.record({
      type: "user",
      message: { role: "user", content: [{ tool_use_id: id, type: "tool_result", content }] },
      // As in real transcripts, the output is stored a second time in structured form.
      toolUseResult:
        name === "Read"
          ? { type: "text", file: { filePath, content } }
          : { stdout: content, stderr: "", interrupted: false },
    });
  }

  /** One API response: a line per content block, each repeating the ids and the usage. */
  response(blocks, stopReason) {
    const { random } = this;
    const tokens = {
      input: random.int(1, 40),
      output: random.int(20, 1500),
      cacheCreation: random.int(0, 5000),
      cacheRead: random.int(10_000, 150_000),
    };
    addTokens(this.facts.tokens, tokens);
    this.facts.apiResponses++;
    const usage = {
      input_tokens: tokens.input,
      cache_creation_input_tokens: tokens.cacheCreation,
      cache_read_input_tokens: tokens.cacheRead,
      output_tokens: tokens.output,
      service_tier: "standard",
    };
    const id = `msg_01${random.chars(22)}`;
    const requestId = `req_011${random.chars(21)}`;
    for (const block of blocks) {
      const message = {
        model: this.model,
        id,
        type: "message",
        role: "assistant",
        content: [block],
        stop_reason: block === blocks.at(-1) ? stopReason : null,
        stop_sequence: null,
        usage,
      };
      this.record({ message, requestId, type: "assistant" });
    }
  }

  compact() {
    const { facts } = this;
    this.compactedAt = facts.bytes;
    facts.compactions++;
    facts.liveMessages = 0;
    this.record({
      parentUuid: null,
      logicalParentUuid: facts.leafUuid,
      type: "system",
      subtype: "compact_boundary",
      content: "Conversation compacted",
      level: "info",
      compactMetadata: { trigger: "auto", preTokens: 155_000 },
    });
    const content = `Summary of the conversation so far: ${this.text.prose(6000)}`;
    this.record({ type: "user", message: { role: "user", content }, isCompactSummary: true });
  }
}
