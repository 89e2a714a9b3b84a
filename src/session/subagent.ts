import { randomBytes } from "node:crypto";
import { AppendLog } from "../disk/append-log.js";
import { subagentFile } from "../transcript/layout.js";
import type { ChainRecord, Message } from "../transcript/records.js";
import { TranscriptWriter } from "../transcript/writer.js";
import { Conversation } from "./conversation.js";

/** A conversation of its own within a session. Its steps are the session's, so they rewind with the session's turn. */
export class Subagent extends Conversation {
  private constructor(
    readonly id: string,
    private readonly log: AppendLog,
    writer: TranscriptWriter,
  ) {
    super(writer);
  }

  /** @internal */
  static start(parent: TranscriptWriter): Subagent {
    const agentId = randomBytes(8).toString("hex");
    const log = AppendLog.open(subagentFile(parent.file, agentId));
    return new Subagent(agentId, log, new TranscriptWriter(log, { ...parent.envelope, agentId }));
  }

  async prompt(content: Message["content"]): Promise<ChainRecord> {
    const record = await this.append({ type: "user", message: { role: "user", content } });
    await this.flush();
    return record;
  }

  /** Also called when the session closes. */
  async close(): Promise<void> {
    if (this.isClosed) return;
    this.writer.sync();
    this.isClosed = true;
    this.log.close();
  }

  /** @internal */
  async flushIfOpen(): Promise<void> {
    if (!this.isClosed) await this.flush();
  }
}
