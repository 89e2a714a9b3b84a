import { randomUUID } from "node:crypto";
import type { AppendLog } from "../disk/append-log.js";
import { BelayError } from "../errors.js";
import { VERSION } from "../version.js";
import { type Conversation, messageRecords, readConversation, readOwnLeaf } from "./conversation.js";
import { idOf, parentAfter } from "./link.js";
import { toMessages } from "./messages.js";
import { BRANCH, type ChainRecord, isMessage, type Message, OWN_ENTRYPOINT, type TranscriptRecord } from "./records.js";
import { scanRecords } from "./scan.js";

export const LARGEST_RECORD = 128 * 1024 * 1024;

/** As a pointer's leaf: whichever branch was written last. Later turns descend from a marker's parent, not from it. */
const LAST_IN_FILE = "00000000-0000-0000-0000-000000000000";

/** What every chain record of one transcript carries. */
export interface Envelope {
  sessionId: string;
  cwd: string;
  gitBranch: string;
  /** Set in a subagent's transcript. */
  agentId?: string;
}

/** Extends one transcript and keeps track of where its conversation ends. The caller holds the session's lock. */
export class TranscriptWriter {
  /** The parent of the next record. */
  leaf: string | null;
  private lastTime: number;
  private clock = { second: Number.NaN, prefix: "" };
  /** What finding the leaf had to read, kept for the `messages` call that usually follows a resume. */
  private readOnOpen: Conversation | undefined;

  /** Read only once a caller brings a uuid of its own. */
  private uuids: Set<unknown> | undefined;

  constructor(
    private readonly log: AppendLog,
    readonly envelope: Envelope,
  ) {
    let leaf = readOwnLeaf(log.path);
    if (!leaf) {
      this.readOnOpen = readConversation(log.path, { keepRecords: "for-model" });
      leaf = this.readOnOpen.leaf;
    }
    this.leaf = parentAfter(leaf);
    this.lastTime = Date.parse(leaf?.timestamp ?? "") || 0;
  }

  get file(): string {
    return this.log.path;
  }

  /** Completes a chain record without storing it. Fields that it has stay as they are. */
  link(record: TranscriptRecord, parentUuid = this.leaf): ChainRecord {
    if (record.parentUuid && record.parentUuid !== parentUuid) this.requireRecord(record.parentUuid);
    if (record.uuid !== undefined) this.requireNew(record.uuid);
    const { sessionId, cwd, gitBranch, agentId } = this.envelope;
    const linked = {
      parentUuid,
      isSidechain: agentId !== undefined,
      userType: "external",
      cwd,
      sessionId,
      version: VERSION,
      gitBranch,
      entrypoint: OWN_ENTRYPOINT,
      ...record,
    } as ChainRecord;
    if (agentId) linked.agentId = agentId;
    if (linked.parentUuid === undefined) linked.parentUuid = parentUuid;
    // ccusage counts a response once, across forks too, only if it has both ids.
    if (record.type === "assistant" && record.message?.usage) linked.requestId ??= record.message.id;
    linked.uuid ??= randomUUID();
    linked.timestamp ??= this.nextTimestamp();
    return linked;
  }

  /** Stores a record from a caller: in the chain, unless it is of a kind that stands beside it. */
  append(record: TranscriptRecord): TranscriptRecord {
    checkRecord(record);
    if (!isMessage(record) && record.type !== "system") {
      this.write([record]);
      return record;
    }
    const { parentUuid } = record;
    const startsBranch = parentUuid !== undefined && parentUuid !== this.leaf;
    const linked = this.link(record);
    this.write(startsBranch ? [linked, this.pointerTo(linked.uuid)] : [linked], linked.uuid);
    return linked;
  }

  /** Stores the records with one write. If that fails, the conversation still ends where it did. */
  write(records: TranscriptRecord[], leaf = this.leaf): void {
    let lines = "";
    for (const record of records) lines += `${serialize(record)}\n`;
    this.log.append(lines);
    if (this.uuids) for (const { uuid } of records) this.uuids.add(uuid);
    this.leaf = leaf;
    this.readOnOpen = undefined;
  }

  /** Stores a marker, which moves the end of the conversation to the marker's parent. */
  writeMarker(marker: ChainRecord): void {
    this.write([marker, this.pointerTo(LAST_IN_FILE)], marker.parentUuid);
  }

  switchBranch(uuid: string | null): void {
    if (uuid !== null) this.requireRecord(uuid);
    this.writeMarker(this.link({ type: "system", subtype: BRANCH, content: "Switched branch", level: "info" }, uuid));
  }

  /** Tells Claude Code 2.1 which branch to resume. */
  private pointerTo(leafUuid: string): TranscriptRecord {
    return { type: "last-prompt", leafUuid, sessionId: this.envelope.sessionId };
  }

  private requireNew(uuid: string): void {
    this.uuids ??= new Set(Array.from(scanRecords(this.file), ({ record }) => record.uuid));
    if (typeof uuid === "string" && uuid && !this.uuids.has(uuid)) return;
    throw new BelayError(
      "INVALID_INPUT",
      `A record's uuid must be text that is new in its session, which ${JSON.stringify(uuid)} is not`,
    );
  }

  requireRecord(uuid: string): void {
    const containing = uuid.startsWith("00000000-") ? undefined : [JSON.stringify(uuid)];
    for (const located of scanRecords(this.file, { backward: true, containing })) if (idOf(located) === uuid) return;
    throw new BelayError("INVALID_INPUT", `Session ${this.envelope.sessionId} has no record ${uuid}`);
  }

  messages(): Message[] {
    const conversation = this.readOnOpen ?? readConversation(this.file, { keepRecords: "for-model" });
    this.readOnOpen = undefined;
    return toMessages(messageRecords(this.file, conversation));
  }

  sync(): void {
    this.log.sync();
  }

  /** Strictly increasing, since Claude Code 2.0 takes the newest message for the leaf. */
  nextTimestamp(): string {
    this.lastTime = Math.max(Date.now(), this.lastTime + 1);
    const milliseconds = this.lastTime % 1000;
    const second = this.lastTime - milliseconds;
    // Formatting a date costs as much as the rest of an append, so it is done once a second.
    if (second !== this.clock.second) this.clock = { second, prefix: new Date(second).toISOString().slice(0, -4) };
    return `${this.clock.prefix}${String(milliseconds).padStart(3, "0")}Z`;
  }
}

function checkRecord(record: TranscriptRecord): void {
  if (typeof record?.type !== "string")
    throw new BelayError("INVALID_INPUT", 'A record needs a `type`, such as "assistant"');
  const content = record.message?.content;
  if (isMessage(record) && typeof content !== "string" && !Array.isArray(content)) {
    throw new BelayError(
      "INVALID_INPUT",
      `A ${record.type} record needs \`message.content\`: text or a list of blocks`,
    );
  }
}

function serialize(record: TranscriptRecord): string {
  let line: string;
  try {
    line = JSON.stringify(record);
  } catch (cause) {
    if (cause instanceof RangeError) {
      throw new BelayError("LIMIT_EXCEEDED", "The record is too large or nested too deeply to store", { cause });
    }
    throw new BelayError("INVALID_INPUT", `The record is not JSON: ${(cause as Error).message.split("\n")[0]}`, {
      cause,
    });
  }
  if (line.length * 3 > LARGEST_RECORD && Buffer.byteLength(line) > LARGEST_RECORD) {
    throw new BelayError("LIMIT_EXCEEDED", "A record may have at most 128 MiB; keep large output in a side file");
  }
  return line;
}
