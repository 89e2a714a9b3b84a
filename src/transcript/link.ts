import {
  BRANCH,
  COMPACT_BOUNDARY,
  contentOf,
  isMessage,
  OWN_ENTRYPOINT,
  REWIND,
  STATE,
  type TranscriptRecord,
} from "./records.js";
import type { Located } from "./scan.js";

/** What following the chain needs to know of a record, small enough to keep for every record of a huge file. */
export interface Link {
  /**
   * - "marker": moves the conversation to its parent (a rewind, or a change of branch)
   * - "state": a value that follows the conversation
   * - "pointer": Claude Code's `last-prompt`, which names a leaf and is not itself in the chain
   */
  kind: "user" | "assistant" | "boundary" | "marker" | "state" | "pointer" | "other";
  id: string;
  /** Undefined when the record names none: it then follows the one before it. */
  parent: string | null | undefined;
  offset: number;
  length: number;
  hasUuid: boolean;
  writer: "belay" | "2.0" | "other";
  isSidechain: boolean;
  timestamp: string | undefined;
  /** The API response that an assistant record is part of. */
  responseId: string | undefined;
  /** The tool calls that a user record answers. */
  answers: string[] | undefined;
  /** Always kept for boundaries and pointers; for the rest, only when the reader was asked to. */
  record: TranscriptRecord | undefined;
}

const SYSTEM_KINDS = new Map<unknown, Link["kind"]>([
  [COMPACT_BOUNDARY, "boundary"],
  [REWIND, "marker"],
  [BRANCH, "marker"],
  [STATE, "state"],
]);

/** A record's uuid. One that has none is named by its offset, which never changes, so that later records can follow it. */
export function idOf({ record, offset }: Located): string {
  return typeof record.uuid === "string"
    ? record.uuid
    : `00000000-0000-4000-8000-${offset.toString(16).padStart(12, "0")}`;
}

function kindOf(record: TranscriptRecord): Link["kind"] | undefined {
  if (isMessage(record)) return record.type as "user" | "assistant";
  if (record.type === "last-prompt") return typeof record.leafUuid === "string" ? "pointer" : undefined;
  const systemKind = record.type === "system" ? SYSTEM_KINDS.get(record.subtype) : undefined;
  return systemKind ?? (typeof record.uuid === "string" && "parentUuid" in record ? "other" : undefined);
}

/** Undefined for a record that has no bearing on the chain. */
export function toLink(located: Located, keepRecord = false): Link | undefined {
  const { record, offset, length } = located;
  const kind = kindOf(record);
  if (!kind) return undefined;
  const { parentUuid, version } = record;
  const isOld = typeof version === "string" && version.startsWith("2.0.");
  return {
    kind,
    id: idOf(located),
    parent: parentUuid === null || typeof parentUuid === "string" ? parentUuid : undefined,
    offset,
    length,
    hasUuid: typeof record.uuid === "string",
    writer: record.entrypoint === OWN_ENTRYPOINT ? "belay" : isOld ? "2.0" : "other",
    isSidechain: record.isSidechain === true,
    timestamp: typeof record.timestamp === "string" ? record.timestamp : undefined,
    responseId: kind === "assistant" ? record.message?.id : undefined,
    answers: kind === "user" ? answeredCalls(record) : undefined,
    record: keepRecord || kind === "boundary" || kind === "pointer" ? record : undefined,
  };
}

function answeredCalls(record: TranscriptRecord): string[] | undefined {
  const content = contentOf(record);
  if (typeof content === "string") return undefined;
  const ids = content.filter((block) => block.type === "tool_result").map((block) => String(block.tool_use_id));
  return ids.length > 0 ? ids : undefined;
}

export function isMessageLink(link: Link): boolean {
  return link.kind === "user" || link.kind === "assistant";
}

/** Whether writing this record chose a branch. Late metadata that hangs from an old branch does not. */
export function choosesBranch(link: Link): boolean {
  return isMessageLink(link) || link.kind === "marker" || link.kind === "state";
}

/** What the next record names as its parent when `leaf` ends the conversation. */
export function parentAfter(leaf: Link | undefined): string | null {
  return (leaf?.kind === "marker" ? leaf.parent : leaf?.id) ?? null;
}
