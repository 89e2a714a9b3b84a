import { BelayError } from "../errors.js";
import { messageRecords, readConversation } from "../transcript/conversation.js";
import {
  type ChainRecord,
  COMPACT_BOUNDARY,
  isMessage,
  type Message,
  type TranscriptRecord,
} from "../transcript/records.js";
import type { TranscriptWriter } from "../transcript/writer.js";

export interface CompactOptions {
  trigger?: "manual" | "auto";
  /** The size of the context that the summary replaces. */
  preTokens?: number;
  /** The uuids of messages that stay in the context, after the summary. */
  preserve?: string[];
}

/** A transcript that is open for writing: a session's, or a subagent's. */
export abstract class Conversation {
  protected isClosed = false;
  /** The last message appended through this object, while the conversation still ends with it. */
  protected lastMessage: string | undefined;

  /** @internal */
  constructor(/** @internal */ protected readonly writer: TranscriptWriter) {}

  /** The path of the transcript. */
  get file(): string {
    return this.writer.file;
  }

  /**
   * Stores a record and returns it with `uuid`, `parentUuid` and `timestamp` filled in. Once this resolves, it
   * survives a killed process. An earlier record's uuid as `parentUuid` starts a branch.
   */
  async append(record: TranscriptRecord): Promise<ChainRecord> {
    this.requireOpen();
    const stored = this.writer.append(record) as ChainRecord;
    if (isMessage(stored)) this.lastMessage = stored.uuid;
    return stored;
  }

  /** Once this resolves, everything appended survives power loss. */
  async flush(): Promise<void> {
    this.requireOpen();
    this.writer.sync();
  }

  /** The active conversation since the last compaction, valid to send to a model. */
  async messages(): Promise<Message[]> {
    return this.writer.messages();
  }

  /** The `user` and `assistant` records behind `messages`, as stored. With `full`, those before a compaction too. */
  async records({ full = false } = {}): Promise<TranscriptRecord[]> {
    return [...messageRecords(this.file, readConversation(this.file, { full, keepRecords: true }))];
  }

  /** Replaces the context by a summary. Nothing is removed from the transcript. Returns the summary's record. */
  async compact(
    summary: string,
    { trigger = "manual", preTokens = 0, preserve = [] }: CompactOptions = {},
  ): Promise<ChainRecord> {
    this.requireOpen();
    if (typeof summary !== "string" || !summary.trim())
      throw new BelayError("INVALID_INPUT", "A compaction needs a summary");
    for (const uuid of preserve) this.writer.requireRecord(uuid);
    const { writer } = this;
    const boundary = writer.link(
      {
        type: "system",
        subtype: COMPACT_BOUNDARY,
        content: "Conversation compacted",
        level: "info",
        logicalParentUuid: writer.leaf,
      },
      null,
    );
    const record = writer.link(
      { type: "user", message: { role: "user", content: summary }, isCompactSummary: true },
      boundary.uuid,
    );
    const preservedMessages = preserve.length > 0 ? { anchorUuid: record.uuid, uuids: preserve } : undefined;
    boundary.compactMetadata = { trigger, preTokens, preservedMessages };
    writer.write([boundary, record], record.uuid);
    this.lastMessage = record.uuid;
    writer.sync();
    return record;
  }

  protected requireOpen(): void {
    if (this.isClosed)
      throw new BelayError(
        "SESSION_CLOSED",
        `Session ${this.writer.envelope.sessionId} is closed; resume it to write more`,
      );
  }
}
