// Both sides follow where a conversation stands, record by record. That tells a machine whether what arrives goes on
// from where it stands itself, or belongs to a branch that another machine has taken.
import { choosesBranch, type Link, parentAfter, toLink } from "../../transcript/link.js";
import type { TranscriptRecord } from "../../transcript/records.js";

/** The record that a conversation ends at; null before its first. */
export type Position = string | null;

/** Set on a pulled record of another machine's branch. */
export const ASIDE = "belayAside";
/** Set on the records that keep this machine on its own branch. They never travel. */
export const LOCAL = "belayLocal";

/** What the sender knows of a record, and the record itself does not say. It travels as the field `belaySync`. */
export interface Note {
  /** Where the conversation stood before it, unless that is its parent. */
  at?: Position;
  /** From 2 on, how many equal records the transcript has had: a title may be set, changed and set again. */
  repeat?: number;
}

export function withNote(record: TranscriptRecord, note: Note): TranscriptRecord {
  return note.at === undefined && note.repeat === undefined ? record : { ...record, belaySync: note };
}

export function takeNote(sent: TranscriptRecord): { record: TranscriptRecord; note: Note } {
  if (!sent.belaySync) return { record: sent, note: {} };
  const { belaySync, ...record } = sent;
  return { record, note: belaySync as Note };
}

/** Undefined for a record that is no part of the session's own conversation. */
export function chainLink(record: TranscriptRecord): Link | undefined {
  const link = toLink({ record, offset: 0, length: 0 });
  return link && link.kind !== "pointer" && !link.isSidechain ? link : undefined;
}

/** Where the conversation stands after this record. */
export function advance(from: Position, record: TranscriptRecord): Position {
  const link = record[ASIDE] || record[LOCAL] ? undefined : chainLink(record);
  return link && (choosesBranch(link) || link.parent === from) ? parentAfter(link) : from;
}
