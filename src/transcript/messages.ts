import { DEEPEST_NESTING, TOO_DEEP } from "./json.js";
import {
  blocksOf,
  type ContentBlock,
  contentOf,
  type Message,
  OWN_ENTRYPOINT,
  type TranscriptRecord,
  textOf,
} from "./records.js";

export const OUTCOME_UNKNOWN =
  "Outcome unknown: the session ended before this tool call's result was saved. It may have run in full, in part or not at all. Check before repeating it.";
const LOST_START = "[The start of this conversation is not available.]";

/** One message of the model, and the results that answer its tool calls. */
interface Exchange {
  message: Message;
  responseId: string | undefined;
  results: ContentBlock[];
  /** The message that carries the results, once there is one. */
  reply: Message | undefined;
}

/**
 * Turns stored records into a request that a model accepts, whatever was lost: a user speaks first, every tool call
 * is answered in the next message, every result has its call, nothing is empty, and every string is well formed.
 * It takes ownership of the records.
 */
export function toMessages(records: Iterable<TranscriptRecord>): Message[] {
  const conversation = new MessageBuilder();
  for (const record of records) {
    if (record.isApiErrorMessage) continue;
    const content = sendable(wellFormed(contentOf(record), 0) as string | ContentBlock[]);
    if (content.length === 0) continue;
    if (record.type === "assistant") conversation.addAssistant(content, record);
    else conversation.addUser(content);
  }
  return conversation.finish();
}

class MessageBuilder {
  private readonly messages: Message[] = [];
  private exchange: Exchange | undefined;
  /** Calls that still wait for a result: the stored id, and the id that is sent. */
  private readonly waiting = new Map<unknown, string[]>();
  private readonly sentIds = new Set<string>();

  addAssistant(content: string | ContentBlock[], record: TranscriptRecord): void {
    if (this.exchange && this.continuesResponse(this.exchange, record)) {
      const { message } = this.exchange;
      message.content = blocksOf(message.content);
      for (const block of blocksOf(content)) message.content.push(block);
    } else {
      this.endExchange();
      const message: Message = { role: "assistant", content };
      this.messages.push(message);
      this.exchange = { message, responseId: record.message?.id, results: [], reply: undefined };
    }
    if (typeof content !== "string") for (const block of content) if (block.type === "tool_use") this.expect(block);
  }

  private continuesResponse({ message, responseId, reply }: Exchange, record: TranscriptRecord): boolean {
    const isSame = responseId !== undefined && responseId === record.message?.id;
    const last = this.messages.at(-1);
    if (last === message) return isSame || this.waiting.size > 0 || isOnlyThinking(message);
    // Claude Code 2.1 can store a result between two lines of one response.
    return isSame && last === reply && record.entrypoint !== OWN_ENTRYPOINT;
  }

  private expect(call: ContentBlock): void {
    const stored = call.id;
    let id = String(stored ?? "call");
    // Some local models number their calls from zero in every response; the API wants each id once.
    if (this.sentIds.has(id)) id = `${id}_${this.sentIds.size}`;
    this.sentIds.add(id);
    this.waiting.set(stored, [...(this.waiting.get(stored) ?? []), id]);
    call.id = id;
    call.input ??= {};
  }

  addUser(content: string | ContentBlock[]): void {
    if (typeof content === "string") {
      this.messages.push({ role: "user", content });
      return;
    }
    const rest = content.filter((block) => block.type !== "tool_result" || !this.answer(block)).map(orphanAsText);
    const { exchange } = this;
    if (exchange && !exchange.reply && rest.length < content.length && this.messages.at(-1) === exchange.message) {
      exchange.reply = { role: "user", content: rest };
      this.messages.push(exchange.reply);
    } else if (rest.length > 0) {
      this.messages.push({ role: "user", content: rest });
    }
  }

  private answer(result: ContentBlock): boolean {
    const ids = this.waiting.get(result.tool_use_id);
    const id = ids?.shift();
    if (id === undefined) return false;
    if (ids?.length === 0) this.waiting.delete(result.tool_use_id);
    result.tool_use_id = id;
    this.exchange?.results.push(result);
    return true;
  }

  private endExchange(): void {
    if (!this.exchange) return;
    const { message, results, reply } = this.exchange;
    for (const ids of this.waiting.values()) {
      for (const id of ids)
        results.push({ type: "tool_result", tool_use_id: id, is_error: true, content: OUTCOME_UNKNOWN });
    }
    if (this.waiting.size > 0) this.waiting.clear();
    if (reply) reply.content = results.concat(blocksOf(reply.content));
    else if (results.length > 0)
      this.messages.splice(this.messages.lastIndexOf(message) + 1, 0, { role: "user", content: results });
    else if (isOnlyThinking(message)) this.messages.splice(this.messages.lastIndexOf(message), 1);
  }

  finish(): Message[] {
    this.endExchange();
    if (this.messages[0]?.role === "assistant") this.messages.unshift({ role: "user", content: LOST_START });
    return this.messages;
  }
}

function isOnlyThinking({ content }: Message): boolean {
  return typeof content !== "string" && content.every((block) => block.type.endsWith("thinking"));
}

/** A result whose call is lost would be rejected, but what it says may still matter. */
function orphanAsText(block: ContentBlock): ContentBlock {
  if (block.type !== "tool_result") return block;
  const text = textOf(contentOf({ type: "user", content: block.content }));
  return { type: "text", text: `[Result of a tool call that is not available]\n${text}` };
}

/** Without what the API rejects: blank text, and thinking that lost or never had its signature. */
function sendable(content: string | ContentBlock[]): string | ContentBlock[] {
  if (typeof content === "string") return /\S/.test(content) ? content : "";
  return content.filter((block) => {
    if (block.type === "text") return typeof block.text === "string" && /\S/.test(block.text);
    return block.type !== "thinking" || Boolean(block.signature);
  });
}

function wellFormed(value: unknown, depth: number): unknown {
  if (typeof value === "string") return value.toWellFormed();
  if (typeof value !== "object" || value === null) return value;
  if (depth > DEEPEST_NESTING) return TOO_DEEP;
  const fields = value as Record<string, unknown>;
  if (Array.isArray(value)) {
    for (let index = 0; index < value.length; index++) value[index] = wellFormed(value[index], depth + 1);
    return value;
  }
  for (const key in fields) {
    const mended = wellFormed(fields[key], depth + 1);
    if (!key.isWellFormed()) delete fields[key];
    if (mended !== fields[key]) fields[key.toWellFormed()] = mended;
  }
  return value;
}
