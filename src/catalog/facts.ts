import { oneLine } from "../text.js";
import type { SessionLocation } from "../transcript/layout.js";
import { toLink } from "../transcript/link.js";
import { asTyped, contentOf, isMessage, isPrompt, type TranscriptRecord, textOf } from "../transcript/records.js";
import { findRecord, parseLine, scanRecords } from "../transcript/scan.js";
import { type FileState, growthOf, type Mark, type Stamp, stampOf } from "./reading/growth.js";
import { linesContaining } from "./reading/pieces.js";

const LONGEST_TITLE = 200;
/** The ends of `customTitle` and `aiTitle`, `lastPrompt`, `isPinned` and `summary`. A rare first letter is quick to find. */
const LABEL_FIELDS = ['Title"', 'Prompt"', 'Pinned"', 'mmary"'].map((text) => Buffer.from(text));

/** What a listing shows of a transcript, and the state of the file that it was read from. */
export interface Facts {
  stamp: Stamp;
  /** The time of the last record of the conversation, in milliseconds. Absent if there is no conversation. */
  lastTime?: number;
  /** Read only for the sessions that are shown, and so perhaps from an earlier state of the file. */
  details?: Details;
}

export interface Details extends Opening, Labels {
  mark: Mark;
}

interface Opening {
  cwd?: string;
  createdAt?: string;
  /** The first prompt that has text, else the first slash command. */
  firstPrompt?: string;
  /** The first prompt's `promptSource`, such as "run". */
  source?: string;
}

/** These can lie anywhere in the file, and the last of each counts. */
interface Labels {
  customTitle?: string;
  aiTitle?: string;
  /** A summary, or Claude Code's note of the last prompt. */
  summary?: string;
  isPinned?: boolean;
  /** Whether a later summary names a message that the file does not hold, or not yet. */
  hasStraySummary?: boolean;
}

export function readFacts(file: string, stats: FileState): Facts {
  const facts: Facts = { stamp: stampOf(stats) };
  for (const located of scanRecords(file, { backward: true })) {
    const link = toLink(located);
    if (link && link.kind !== "pointer")
      return { ...facts, lastTime: Date.parse(link.timestamp ?? "") || stats.mtimeMs };
  }
  return facts;
}

/** Of a file that has only grown since `earlier`, the labels are looked for in the new part alone. */
export function readDetails(session: SessionLocation, stats: FileState, earlier: Details | undefined): Details {
  const { file } = session;
  const { mark, isContinued, pieces } = growthOf(file, stats, earlier?.hasStraySummary ? undefined : earlier?.mark);
  const labels: Labels = isContinued ? { ...earlier } : {};
  const summaries: TranscriptRecord[] = [];
  linesContaining({ file, start: pieces[0]?.start ?? 0, end: stats.size }, LABEL_FIELDS, (lines) => {
    for (const { record } of lines.flatMap((line) => parseLine(line, file))) {
      if (record.type === "custom-title") labels.customTitle = text(record.customTitle);
      else if (record.type === "ai-title") labels.aiTitle = text(record.aiTitle);
      else if (record.type === "belay-pin") labels.isPinned = record.isPinned === true;
      else if (record.type === "summary" || record.type === "last-prompt") summaries.push(record);
    }
  });
  for (const record of summaries.reverse()) {
    const summary = text(record.summary ?? record.lastPrompt);
    if (!summary) continue;
    if (describes(record, session)) return { ...labels, summary, ...readOpening(file), mark };
    labels.hasStraySummary = true;
  }
  return { ...labels, ...readOpening(file), mark };
}

function readOpening(file: string): Opening {
  const opening: Opening = {};
  let command: string | undefined;
  for (const { record } of scanRecords(file)) {
    if (typeof record.cwd === "string") opening.cwd ??= record.cwd;
    if (isMessage(record) && typeof record.timestamp === "string") opening.createdAt ??= record.timestamp;
    if (record.type !== "user") continue;
    const typed = textOf(contentOf(record));
    if (isPrompt(record)) {
      opening.source ??= text(record.promptSource);
      if (text(typed)) return { ...opening, firstPrompt: text(typed) };
    }
    command ??= text(/<command-name>([^<]{1,200})</.exec(typed)?.[1]);
  }
  return { ...opening, firstPrompt: command };
}

/** Claude Code 2.0 files a summary under whichever session came next. */
function describes({ type, sessionId, leafUuid }: TranscriptRecord, { id, file }: SessionLocation): boolean {
  if (type !== "summary" || sessionId === id || typeof leafUuid !== "string") return true;
  return findRecord(file, ({ uuid }) => uuid === leafUuid, { backward: true, containing: [leafUuid] }) !== undefined;
}

function text(value: unknown): string | undefined {
  return (typeof value === "string" && asTyped(oneLine(value, LONGEST_TITLE))) || undefined;
}
