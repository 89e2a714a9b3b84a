import { BelayError } from "../errors.js";
import { messageRecords, type ReadOptions, readConversation } from "../transcript/conversation.js";
import { type SessionLocation, subagentsOf } from "../transcript/layout.js";
import type { Damage, TranscriptRecord } from "../transcript/records.js";

export interface ReadSessionOptions extends ReadOptions {
  /** Reads this subagent's transcript instead. */
  agent?: string;
}

export interface SessionRecords<Records = TranscriptRecord[]> {
  id: string;
  /** The `user` and `assistant` records, as stored. */
  records: Records;
  damage: Damage[];
}

/** Without `keepRecords`, the records are read again one by one, so a session of any size fits in memory. */
export function readRecords(
  session: SessionLocation,
  options: ReadSessionOptions & { keepRecords?: boolean },
): SessionRecords<Iterable<TranscriptRecord>> {
  const { agent, leaf } = options;
  const file = agent === undefined ? session.file : subagentsOf(session).find(({ agentId }) => agentId === agent)?.file;
  if (!file) throw new BelayError("NOT_FOUND", `Session ${session.id} has no subagent "${agent}"`);
  const conversation = readConversation(file, options);
  if (leaf !== undefined && !conversation.leaf)
    throw new BelayError("NOT_FOUND", `Session ${session.id} has no record "${leaf}"`);
  return { id: session.id, records: messageRecords(file, conversation), damage: conversation.damage };
}
