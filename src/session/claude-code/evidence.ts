// What a Claude Code transcript tells about the files, turn by turn.
import { resolve } from "node:path";
import { isObject, type JsonObject } from "../../settings/json.js";
import { idOf } from "../../transcript/link.js";
import { blocksOf, type ContentBlock, contentOf, type TranscriptRecord } from "../../transcript/records.js";
import type { Timeline, Turn } from "../history/timeline.js";
import { changesNothing, editedPath } from "./tools.js";

/** The name of a file in the client's file history, the text itself, or null for a file that did not exist. */
export type Backup = { name: string } | { text: string } | null;

/** One successful call of an edit tool. */
export interface Edit {
  input: JsonObject;
  /** What the client stored of its result, which may hold the file's text from before. */
  result: JsonObject;
  /** How many of the turn's other calls came before it. */
  otherCallsBefore: number;
}

/** Paths are absolute, as they were where the client ran. */
export interface TurnEvidence {
  turn: Turn;
  /** The tracked files as they were before the turn. */
  backups: Map<string, Backup>;
  /** Paths whose tracking began in this turn, which the client does only to change them. */
  newlyTracked: Set<string>;
  edits: Map<string, Edit[]>;
  /** The input of each call that may have changed any file, such as a shell command. */
  otherCalls: string[];
  /** The time of its last message, in milliseconds. */
  endedAt: number;
}

type Collected = Omit<TurnEvidence, "turn">;

/** Oldest turn first. It fills `timeline`, which has read nothing yet. Relative paths start from `cwd`. */
export function readEvidence(timeline: Timeline, cwd: string): TurnEvidence[] {
  // A snapshot may come before its prompt.
  const byPrompt = new Map<unknown, Collected>();
  const of = (uuid: unknown): Collected => {
    const empty = { backups: new Map(), newlyTracked: new Set<string>(), edits: new Map(), otherCalls: [], endedAt: 0 };
    return byPrompt.get(uuid) ?? (byPrompt.set(uuid, empty).get(uuid) as Collected);
  };
  const waiting = new Map<unknown, { path: string; input: JsonObject }>();
  const tracked = new Set<string>();
  let current: Collected | undefined;

  const addBackup = (promptUuid: unknown, key: string, stored: unknown): void => {
    const evidence = of(promptUuid);
    const path = resolve(cwd, key);
    const backup = toBackup(stored);
    if (backup === undefined || key.includes("\0")) return;
    if (!tracked.has(path) || (backup && "text" in backup)) evidence.newlyTracked.add(path);
    if (!evidence.backups.has(path)) evidence.backups.set(path, backup);
    tracked.add(path);
  };

  const addBlock = (evidence: Collected, block: ContentBlock, record: TranscriptRecord): void => {
    if (block.type === "tool_use" && !changesNothing(String(block.name)) && isObject(block.input)) {
      const path = editedPath(String(block.name), block.input);
      if (path) waiting.set(block.id, { path: resolve(cwd, path), input: block.input });
      else evidence.otherCalls.push(Object.values(block.input).filter(isString).join("\n"));
    }
    const call = block.type === "tool_result" && waiting.get(block.tool_use_id);
    if (!call || !waiting.delete(block.tool_use_id) || block.is_error) return;
    const result = isObject(record.toolUseResult) ? record.toolUseResult : {};
    const edits = evidence.edits.get(call.path) ?? [];
    // The turn's first edit tells what the file held before, and the last one that knows it, what to go on from.
    if (edits.length > 1 && isString(result.originalFile)) edits.length = 1;
    edits.push({ input: call.input, result, otherCallsBefore: evidence.otherCalls.length });
    evidence.edits.set(call.path, edits);
  };

  timeline.update((located) => {
    const { record } = located;
    if (timeline.turns.has(idOf(located))) current = of(idOf(located));
    if (record.type === "file-history-delta" && isString(record.trackingPath)) {
      addBackup(record.snapshotMessageId, record.trackingPath, record.backup);
    } else if (record.type === "file-history-snapshot" && isObject(record.snapshot)) {
      const { messageId = record.messageId, trackedFileBackups: backups } = record.snapshot;
      for (const [key, stored] of Object.entries(isObject(backups) ? backups : {})) addBackup(messageId, key, stored);
    } else if (current && (record.type === "assistant" || record.type === "user")) {
      const blocks = blocksOf(contentOf(record));
      for (const block of blocks) addBlock(current, block, record);
      // A local command that is typed hours later is a `user` record too, and no part of the turn.
      if (record.type === "assistant" || blocks[0]?.type === "tool_result")
        current.endedAt = Date.parse(record.timestamp ?? "") || current.endedAt;
    }
  });
  return [...timeline.turns.values()].map((turn) => ({ turn, ...of(turn.uuid) }));
}

function toBackup(stored: unknown): Backup | undefined {
  if (isString(stored)) return { text: stored };
  if (!isObject(stored)) return stored === null ? null : undefined;
  if (isString(stored.backupFileName)) return { name: stored.backupFileName };
  if (isString(stored.content)) return { text: stored.content };
  return stored.backupFileName === null ? null : undefined;
}

export function isString(value: unknown): value is string {
  return typeof value === "string";
}
