import {
  BelayError,
  blocksOf,
  type ContentBlock,
  contentOf,
  type Message,
  type TranscriptRecord,
  textOf,
  truncate,
} from "../index.js";
import { ModelError, NO_USAGE, type Reply } from "./models/model.js";
import { askModel, replyRecord } from "./request.js";
import { store, type Turn } from "./turn.js";

const CHARACTERS_PER_TOKEN = 3.5;
const IMAGE_TOKENS = 1600;
/** The share of the context at which it is compacted. The rest is room for a reply and its tool results. */
const FULL = 0.8;
const LONGEST_QUOTED = 3000;
const SHORTEST_TRANSCRIPT = 8000;

const SUMMARIZER = "You summarize a coding session, so that an agent can go on with it from the summary alone.";
const TASK =
  "Write the summary: what the user asked for, in their words where those matter; their constraints and corrections; decisions and their reasons; files read and changed; what failed; what is done, and the next step.";

/** What the server counted for the last reply, and an estimate for all that came after it. */
export function contextTokens(records: TranscriptRecord[]): number {
  const counted = (record: TranscriptRecord | undefined): number =>
    Object.keys(NO_USAGE).reduce((sum, field) => sum + (Number(record?.message?.usage?.[field]) || 0), 0);
  const last = records.findLastIndex((record) => counted(record) > 0);
  const later = records.slice(last + 1).map(contentOf);
  const image = " ".repeat(IMAGE_TOKENS * CHARACTERS_PER_TOKEN);
  const { length } = JSON.stringify(later, (_key, value) => (value?.type === "image" ? image : value));
  return counted(records[last]) + Math.round(length / CHARACTERS_PER_TOKEN);
}

/** Until the model has said something, a summary has nothing to replace. */
export function canCompact(records: TranscriptRecord[]): boolean {
  return records.some(({ type }) => type === "assistant");
}

export function isNearlyFull(records: TranscriptRecord[], contextWindow: number): boolean {
  return canCompact(records) && contextTokens(records) > contextWindow * FULL;
}

/** Replaces the context by the model's summary of it. A prompt that has no answer yet stays word for word. */
export async function compact(turn: Turn, trigger: "manual" | "auto", focus = ""): Promise<void> {
  const { conversation, emit } = turn;
  const records = await conversation.records();
  if (!canCompact(records)) throw new BelayError("NOTHING_TO_DO", "There is nothing to compact yet");
  emit({ type: "compacting" });
  const reply = await summarize(turn, await conversation.messages(), focus);
  const summary = textOf(reply.content).trim();
  if (!summary) throw new BelayError("MODEL_ERROR", "The model wrote no summary, so the conversation stays as it is");
  // Only so that its tokens are counted.
  await store(turn, { ...replyRecord({ ...reply, content: [] }), isMeta: true });
  const unanswered = records.slice(
    records.findLastIndex((record) => record.type === "assistant" || isToolResult(record)) + 1,
  );
  const preserve = unanswered.flatMap(({ uuid }) => uuid ?? []);
  const text = `The earlier part of this conversation was replaced by this summary. Go on from it.\n\n${summary}`;
  await conversation.compact(turn.hideSecrets(text), { trigger, preTokens: contextTokens(records), preserve });
  emit({ type: "compacted" });
}

function isToolResult(record: TranscriptRecord): boolean {
  return blocksOf(contentOf(record)).some(({ type }) => type === "tool_result");
}

/** The conversation goes as plain text, which can be cut to fit even when the context has already overflowed. */
async function summarize(turn: Turn, messages: Message[], focus: string): Promise<Reply> {
  const whole = messages
    .map(({ role, content }) => `## ${role}\n${blocksOf(content).map(quote).join("\n")}`)
    .join("\n\n");
  let room = Math.min(whole.length, Math.floor(turn.model.contextWindow * FULL * CHARACTERS_PER_TOKEN));
  for (; ; room >>= 1) {
    const content = `<session>\n${keepEnds(whole, room)}\n</session>\n\n${TASK} ${turn.hideSecrets(focus)}`.trim();
    try {
      return await askModel(
        turn,
        { system: SUMMARIZER, messages: [{ role: "user", content }], tools: [] },
        { isShown: false },
      );
    } catch (error) {
      if (!(error instanceof ModelError) || error.kind !== "context-full" || room < SHORTEST_TRANSCRIPT) throw error;
    }
  }
}

function quote(block: ContentBlock): string {
  if (block.type === "tool_use") return `[${block.name}] ${keepEnds(JSON.stringify(block.input), LONGEST_QUOTED)}`;
  if (block.type !== "tool_result") return textOf([block]);
  return `[result] ${keepEnds(textOf(contentOf({ type: "user", content: block.content })), LONGEST_QUOTED)}`;
}

function keepEnds(text: string, length: number): string {
  if (text.length <= length) return text;
  return `${truncate(text, length >> 2)}\n[…]\n${text.slice(-(length - (length >> 2))).toWellFormed()}`;
}
