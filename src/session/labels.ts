import { BelayError } from "../errors.js";
import { oneLine } from "../text.js";
import { readConversation } from "../transcript/conversation.js";
import type { SessionLocation } from "../transcript/layout.js";
import { isMessageLink } from "../transcript/link.js";
import { contentOf, isPrompt, type TranscriptRecord, textOf } from "../transcript/records.js";
import { findRecord } from "../transcript/scan.js";

const LONGEST_TITLE = 200;

export function titleRecord(sessionId: string, title: string): TranscriptRecord {
  const customTitle = typeof title === "string" ? oneLine(title, LONGEST_TITLE) : "";
  if (!customTitle) throw new BelayError("INVALID_INPUT", "A title cannot be empty");
  return { type: "custom-title", customTitle, sessionId };
}

/** The `summary` that closes a session, linked to its last message. None if it has no message. */
export function summaryRecord(
  { id, file }: SessionLocation,
  text: string | undefined,
  lastMessage: string | undefined,
): TranscriptRecord[] {
  const leafUuid = lastMessage ?? readConversation(file).links.findLast(isMessageLink)?.id;
  if (!leafUuid) return [];
  const first = text === undefined ? findRecord(file, isPrompt) : undefined;
  const summary = text ?? (first ? oneLine(textOf(contentOf(first)), LONGEST_TITLE) : "");
  return summary ? [{ type: "summary", summary, leafUuid, sessionId: id }] : [];
}
