import { existsSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../../disk/write.js";
import { BelayError } from "../../errors.js";
import { sha256 } from "../../files/entry.js";
import type { Home } from "../../home/home.js";
import { isObject } from "../../settings/json.js";
import { readConversation } from "../../transcript/conversation.js";
import {
  encodeProjectPath,
  locateSession,
  projectPathOf,
  sessionFile,
  sideFolder,
  subagentsOf,
} from "../../transcript/layout.js";
import { isMessageLink, type Link } from "../../transcript/link.js";
import { blocksOf, contentOf, isMessage, type StoredMessage, type TranscriptRecord } from "../../transcript/records.js";
import { findRecord, recordsAt, scanRecords } from "../../transcript/scan.js";
import { type Move, moved } from "../import/merge.js";
import { inChunks } from "../lines.js";
import { filesBeside } from "../session-copy.js";

const UUID = /^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/;

/** Writes a session into a folder with the layout of Claude Code's home. Returns the id that the client knows it by. */
export async function writeForClaudeCode(
  home: Home,
  idOrPrefix: string,
  dir: string,
  project: string | undefined,
): Promise<{ id: string; file: string; project: string }> {
  const session = locateSession(home.dir, idOrPrefix);
  const from = projectPathOf(session.file) ?? "";
  const move = { from, to: project ?? from };
  // The client resumes only sessions that are named by a UUID.
  const id = UUID.test(session.id)
    ? session.id
    : sha256(session.id).replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, "$1-$2-4$3-8$4-$5");
  const file = sessionFile(join(dir, "projects", encodeProjectPath(move.to)), id);
  if (existsSync(file)) requireNothingOwn(file);

  for (const { agentId, file: agent } of subagentsOf(session))
    replaceFile(join(sideFolder(file), "subagents", `agent-${agentId}.jsonl`), inChunks(linear(agent, id, move)));
  for (const { kind, name, read } of filesBeside(session))
    replaceFile(join(sideFolder(file), kind === "tool-result" ? "tool-results" : "subagents", name), await read());
  const title = findRecord(session.file, ({ type }) => type === "custom-title", {
    backward: true,
    containing: ['"custom-title"'],
  });
  function* records(): Generator<TranscriptRecord> {
    yield* linear(session.file, id, move);
    if (title) yield { ...title, sessionId: id };
  }
  replaceFile(file, inChunks(records()));
  return { id, file, project: move.to };
}

/** An earlier export is replaced, but never a transcript that the client wrote or went on with. */
function requireNothingOwn(file: string): void {
  for (const { record } of scanRecords(file)) {
    if (!isMessage(record) || record.exportedBy === "belay") continue;
    throw new BelayError(
      "INVALID_INPUT",
      `${file} holds messages that Claude Code wrote, so it was left as it is. Choose another folder, or export a copy from \`belay fork\``,
    );
  }
}

/**
 * The active branch as one chain with rising times, which is the form that all versions read alike. Messages that a
 * compaction preserves are placed after its summary, since version 2.0 does not look for them.
 */
function* linear(file: string, sessionId: string, move: Move): Generator<TranscriptRecord> {
  const context = readConversation(file).links;
  const inContext = new Set(context.map(({ id }) => id));
  const all = context[0]?.kind === "boundary" ? readConversation(file, { full: true }).links : [];
  const earlier = all.filter(({ id }) => !inContext.has(id));
  const links = [...earlier, ...context].filter((link) => isMessageLink(link) || link.kind === "boundary");
  let [index, time] = [0, 0];
  let parentUuid: string | null = null;
  for (const stored of recordsAt(file, links)) {
    const { id: uuid, kind } = links[index++] as Link;
    time = Math.max(time + 1, Date.parse(stored.timestamp ?? "") || 0);
    const timestamp = new Date(time).toISOString();
    const record = {
      cwd: move.to,
      ...moved(stored, move),
      uuid,
      parentUuid,
      sessionId,
      timestamp,
      exportedBy: "belay",
    };
    if (kind === "boundary") {
      const { trigger = "manual", preTokens = 0 } = Object(stored.compactMetadata);
      yield { ...record, parentUuid: null, logicalParentUuid: parentUuid, compactMetadata: { trigger, preTokens } };
    } else {
      yield { ...record, message: kind === "user" ? userMessage(stored) : answer(stored, uuid) };
    }
    parentUuid = uuid;
  }
}

function userMessage(record: TranscriptRecord): StoredMessage {
  return { ...(isObject(record.message) && record.message), role: "user", content: contentOf(record) };
}

/** Version 2.0 fails on an answer that is plain text, and joins all answers that have no id into one. */
function answer(record: TranscriptRecord, uuid: string): StoredMessage {
  const stored = isObject(record.message) ? record.message : undefined;
  return { ...stored, id: stored?.id ?? `msg_${uuid}`, role: "assistant", content: blocksOf(contentOf(record)) };
}
