/** A content block as the provider gave it. Blocks and fields that Belay does not know are kept untouched. */
export interface ContentBlock {
  type: string;
  [field: string]: unknown;
}

/** A message as a model takes it. */
export interface Message {
  role: "user" | "assistant";
  content: string | ContentBlock[];
}

export interface StoredMessage extends Message {
  /** The API response's id. One response may be stored as several records. */
  id?: string;
  model?: string;
  usage?: Record<string, unknown>;
  [field: string]: unknown;
}

/** One line of a transcript. Other programs write these too, so only `type` is certain. */
export interface TranscriptRecord {
  type: string;
  subtype?: string;
  uuid?: string;
  parentUuid?: string | null;
  timestamp?: string;
  sessionId?: string;
  cwd?: string;
  gitBranch?: string;
  version?: string;
  message?: StoredMessage;
  [field: string]: unknown;
}

/** A record in the conversation's chain, as Belay stores it. */
export interface ChainRecord extends TranscriptRecord {
  uuid: string;
  parentUuid: string | null;
  timestamp: string;
  sessionId: string;
}

export interface Damage {
  file: string;
  /** In bytes from the start of the file. */
  offset: number;
  length: number;
  reason: "unreadable" | "torn-tail" | "missing-parent" | "parent-cycle";
}

/** The `entrypoint` of the chain records that Belay writes. */
export const OWN_ENTRYPOINT = "belay";

/** Subtypes of `system` records. */
export const COMPACT_BOUNDARY = "compact_boundary";
export const REWIND = "belay_rewind";
export const BRANCH = "belay_branch";
export const STATE = "belay_state";

export function isMessage(record: TranscriptRecord): boolean {
  return record.type === "user" || record.type === "assistant";
}

/** A record's content, wherever simplified records put it. */
export function contentOf(record: TranscriptRecord): string | ContentBlock[] {
  const message: unknown = record.message;
  const content = typeof message === "string" ? message : (record.message?.content ?? record.content);
  if (typeof content === "string") return content;
  const blocks: unknown[] = Array.isArray(content) ? content : [content];
  if (blocks.every(isBlock)) return blocks;
  return blocks.map((block) => (typeof block === "string" ? { type: "text", text: block } : block)).filter(isBlock);
}

function isBlock(value: unknown): value is ContentBlock {
  return typeof (value as ContentBlock | undefined)?.type === "string";
}

export function blocksOf(content: string | ContentBlock[]): ContentBlock[] {
  return typeof content === "string" ? [{ type: "text", text: content }] : content;
}

/** The text blocks of a message, joined. */
export function textOf(content: string | ContentBlock[]): string {
  return blocksOf(content)
    .filter((block) => block.type === "text" && typeof block.text === "string")
    .map((block) => block.text)
    .join("\n");
}

const CLIENT_TEXT =
  /^\s*(<(command-(name|message)|local-command-\w+|bash-(stdout|stderr)|task-notification)>|\[Request interrupted by user)/;

/** Whether a person wrote this record. Tool results, summaries and a client's own notes are `user` records too. */
export function isPrompt(record: TranscriptRecord): boolean {
  if (record.type !== "user" || record.isMeta || record.isCompactSummary) return false;
  const content = contentOf(record);
  return !blocksOf(content).some((block) => block.type === "tool_result") && !CLIENT_TEXT.test(textOf(content));
}

/** A prompt as the user typed it: a shell command is stored in a tag, whose end a title may have lost. */
export function asTyped(prompt: string): string {
  return prompt.replace(/^<bash-input>(.*?)(<\/bash-input>)?$/s, "!$1");
}
