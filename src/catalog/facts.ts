import type { Stats } from "node:fs";
import { oneLine } from "../text.js";
import type { SessionLocation } from "../transcript/layout.js";
import { toLink } from "../transcript/link.js";
import { contentOf, isMessage, isPrompt, type TranscriptRecord, textOf } from "../transcript/records.js";
import { findRecord, scanRecords } from "../transcript/scan.js";

const LONGEST_TITLE = 200;

/** What a listing shows of a transcript, and the state of the file that it was read from. */
export interface Facts {
  stamp: [inode: number, size: number, modified: number];
  /** The time of the last record of the conversation, in milliseconds. Absent if there is no conversation. */
  lastTime?: number;
  /** Read only for the sessions that are shown. */
  details?: Details;
}

export interface Details {
  cwd?: string;
  createdAt?: string;
  firstPrompt?: string;
  /** The first prompt's `promptSource`, such as "run". */
  source?: string;
  customTitle?: string;
  aiTitle?: string;
  summary?: string;
  isPinned?: boolean;
}

export function isCurrent({ stamp }: Facts, stats: Stats): boolean {
  return stamp[0] === stats.ino && stamp[1] === stats.size && stamp[2] === stats.mtimeMs;
}

export function readFacts(file: string, stats: Stats): Facts {
  const facts: Facts = { stamp: [stats.ino, stats.size, stats.mtimeMs] };
  for (const located of scanRecords(file, { backward: true })) {
    const link = toLink(located);
    if (link && link.kind !== "pointer")
      return { ...facts, lastTime: Date.parse(link.timestamp ?? "") || stats.mtimeMs };
  }
  return facts;
}

export function readDetails({ id, file }: SessionLocation): Details {
  const details: Details = {};
  for (const { record } of scanRecords(file)) {
    if (typeof record.cwd === "string") details.cwd ??= record.cwd;
    if (isMessage(record)) details.createdAt ??= record.timestamp;
    if (!isPrompt(record)) continue;
    details.firstPrompt = oneLine(textOf(contentOf(record)), LONGEST_TITLE);
    details.source = text(record.promptSource);
    break;
  }
  // A title can lie anywhere in the file, and the last one counts.
  for (const { record } of scanRecords(file, { containing: ['-title"', '"summary"', '"belay-pin"'] })) {
    if (record.type === "custom-title") details.customTitle = text(record.customTitle);
    else if (record.type === "ai-title") details.aiTitle = text(record.aiTitle);
    else if (record.type === "belay-pin") details.isPinned = record.isPinned === true;
    else if (record.type === "summary" && describes(record, { id, file })) details.summary = text(record.summary);
  }
  return details;
}

/** Claude Code 2.0 files a summary under whichever session came next. */
function describes({ sessionId, leafUuid }: TranscriptRecord, { id, file }: SessionLocation): boolean {
  if (sessionId === id || typeof leafUuid !== "string") return true;
  return findRecord(file, ({ uuid }) => uuid === leafUuid, { backward: true, containing: [leafUuid] }) !== undefined;
}

function text(value: unknown): string | undefined {
  return typeof value === "string" && value ? oneLine(value, LONGEST_TITLE) : undefined;
}
