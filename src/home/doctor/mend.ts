import { randomUUID } from "node:crypto";
import fs from "node:fs";
import { linesForward } from "../../disk/lines.js";
import { idOf, isMessageLink, type Link } from "../../transcript/link.js";
import { OUTCOME_UNKNOWN } from "../../transcript/messages.js";
import { blocksOf, type ContentBlock, contentOf, type TranscriptRecord, textOf } from "../../transcript/records.js";
import { parseLine } from "../../transcript/scan.js";
import { type Diagnosis, diagnose } from "./diagnosis.js";
import { type Parted, ToolCalls } from "./tool-calls.js";

const NEWLINE = Buffer.from("\n");
const CHUNK_BYTES = 1 << 20;

/**
 * A transcript with each intact record on a line of its own, and an unbroken chain. A record that needs no change
 * keeps its bytes. `forClient` also makes it what Claude Code needs in order to send the whole conversation.
 */
export function* mendedTranscript(file: string, forClient: boolean): Generator<Buffer> {
  const toolCalls = new ToolCalls();
  let pointer: TranscriptRecord | undefined;
  const diagnosis = diagnose(file, forClient, ({ record }, link) => {
    toolCalls.add(record, link);
    if (link?.kind === "pointer") pointer = record;
  });
  const mender = new Mender(diagnosis, forClient ? toolCalls.parted(diagnosis) : undefined);

  let parts: Buffer[] = [];
  let flushedAt = 0;
  const fd = fs.openSync(file, "r");
  try {
    for (const line of linesForward(fd, 0, fs.fstatSync(fd).size)) {
      for (const located of parseLine(line, file)) {
        const from = located.offset - line.offset;
        const changed = mender.mend(idOf(located), located.record);
        const texts = changed?.map((record) => JSON.stringify(record)).join("\n");
        parts.push(texts ? Buffer.from(texts) : Buffer.from(line.bytes.subarray(from, from + located.length)), NEWLINE);
      }
      if (line.offset - flushedAt < CHUNK_BYTES) continue;
      yield Buffer.concat(parts);
      parts = [];
      flushedAt = line.offset;
    }
  } finally {
    fs.closeSync(fd);
  }
  // Claude Code 2.1 resumes from the record that its last pointer names.
  const leafUuid = diagnosis.chain.activeLeaf()?.id;
  if (pointer && leafUuid && !diagnosis.chain.find(pointer.leafUuid as string)) {
    parts.push(Buffer.from(JSON.stringify({ ...pointer, leafUuid })), NEWLINE);
  }
  yield Buffer.concat(parts);
}

class Mender {
  private lastTime: number;

  constructor(
    private readonly diagnosis: Diagnosis,
    /** Given when the transcript is for Claude Code. */
    private readonly parted: Parted | undefined,
  ) {
    const { links } = diagnosis.chain;
    // Early enough for undated records at the start to stay before the first dated one.
    this.lastTime = Date.parse(links.find(({ timestamp }) => timestamp)?.timestamp ?? "") - links.length || 0;
  }

  /** What takes the record's place; undefined if it stays as it is. */
  mend(id: string, record: TranscriptRecord): TranscriptRecord[] | undefined {
    const { chain, newParents } = this.diagnosis;
    const link = chain.find(id);
    if (!link) return undefined;
    const changes: Partial<TranscriptRecord> = {};
    // A record without a uuid is known by its offset, which is about to change.
    if (!link.hasUuid) changes.uuid = id;
    if (!link.hasUuid || link.parent === undefined) changes.parentUuid = chain.parentOf(link)?.id ?? null;
    const parents = this.parted?.inLine.has(link) && link.kind !== "boundary" ? this.parted.inLine : newParents;
    const parent = parents.get(link)?.id ?? null;
    if (parents.has(link) && parent !== record.parentUuid) changes.parentUuid = parent;
    if (this.parted && isMessageLink(link)) Object.assign(changes, this.completed(record, link));

    const mended = { ...record, ...changes };
    const unanswered = this.parted?.unanswered.get(link);
    if (!unanswered) return Object.keys(changes).length > 0 ? [mended] : undefined;
    const results = lostResults(mended, unanswered);
    return [results, { ...mended, parentUuid: results.uuid }];
  }

  private completed(record: TranscriptRecord, link: Link): Partial<TranscriptRecord> {
    const changes: Partial<TranscriptRecord> = {};
    this.lastTime = Date.parse(link.timestamp ?? "") || this.lastTime + 1;
    if (!link.timestamp) changes.timestamp = new Date(this.lastTime).toISOString();

    const stored = contentOf(record);
    const isOrphan = (block: ContentBlock): boolean => this.parted?.lostCalls.has(String(block.tool_use_id)) === true;
    const blocks = blocksOf(stored);
    const isFit = typeof stored === "string" ? link.kind === "user" : !stored.some(isOrphan);
    // Results have to come first in their message.
    const content = isFit
      ? stored
      : [...blocks.filter((block) => !isOrphan(block)), ...blocks.filter(isOrphan).map(asText)];
    if (content !== record.message?.content) {
      changes.message = {
        ...(typeof record.message === "object" && record.message),
        role: link.kind as "user" | "assistant",
        content,
      };
    }
    return changes;
  }
}

function asText({ content }: ContentBlock): ContentBlock {
  return {
    type: "text",
    text: `[Result of a tool call whose record was lost]\n${textOf(contentOf({ type: "user", content }))}`,
  };
}

/** A record to go just before `next`, which tells the model that it cannot know how these calls ended. */
function lostResults(next: TranscriptRecord, calls: string[]): TranscriptRecord {
  const { parentUuid, isSidechain, agentId, cwd, sessionId, version, gitBranch } = next;
  const content = calls.map((id) => ({
    type: "tool_result",
    tool_use_id: id,
    is_error: true,
    content: OUTCOME_UNKNOWN,
  }));
  const timestamp = new Date((Date.parse(next.timestamp ?? "") || 1) - 1).toISOString();
  const envelope = { parentUuid, isSidechain, agentId, cwd, sessionId, version, gitBranch, timestamp };
  return { ...envelope, type: "user", uuid: randomUUID(), message: { role: "user", content } };
}
