import { join } from "node:path";
import { readJson } from "../../disk/read.js";
import { quietly, remove, replaceFile } from "../../disk/write.js";
import { keyOf } from "../../exchange/import/known-records.js";
import type { SessionCopy, SideFile } from "../../exchange/session-copy.js";
import { sha256 } from "../../files/entry.js";
import type { TranscriptRecord } from "../../transcript/records.js";
import type { Parcel } from "../store/parcel.js";
import { type Position, takeNote } from "./trail.js";

/** How far a transcript has been sent. */
export interface Cursor {
  offset: number;
  /** Of the bytes just before `offset`, to notice a transcript that was replaced. */
  check: string;
  position: Position;
  /** How often each record without a uuid has occurred. */
  counts: Record<string, number>;
}

interface Stored {
  parcels: string[];
  heads: string[];
  items: string[];
  cursors: Record<string, Cursor>;
  synced: Record<string, string>;
  latest: Record<string, string>;
}

export function digest(value: string | Buffer): string {
  return sha256(value).slice(0, 20);
}

/** Short names for the things that a store can hold of a session. They reveal no text and no path. */
export const item = {
  record: (agentId: string, record: TranscriptRecord, repeat = 1): string =>
    digest(`record ${agentId} ${keyOf(record)} ${repeat}`),
  content: (hash: string): string => digest(`content ${hash}`),
  file: ({ kind, name }: SideFile): string => digest(`file ${kind} ${name}`),
  version: (file: SideFile, bytes: Buffer): string => digest(item.file(file) + digest(bytes)),
};

/** Todos and plans change. Any other side file is written once. */
export function isMutable({ kind }: SideFile): boolean {
  return kind === "todos" || kind === "plan";
}

/** What one store is known to hold of one session. It only saves work: without it, the parcels are read again. */
export class Stock {
  readonly isCached: boolean;
  readonly parcels: Set<string>;
  /** The parcels that no other builds on. */
  readonly heads: Set<string>;
  readonly items: Set<string>;
  /** By transcript. */
  readonly cursors: Record<string, Cursor>;
  /** By side file: the version that this machine last sent or took, and the last that it has seen. */
  readonly synced: Record<string, string>;
  readonly latest: Record<string, string>;
  private readonly file: string;

  constructor(folder: string, session: string, { afresh = false } = {}) {
    this.file = join(folder, `${session}.json`);
    if (afresh) remove(this.file);
    const stored = readJson<Partial<Stored> | null>(this.file);
    this.isCached = Array.isArray(stored?.parcels);
    this.parcels = new Set(stored?.parcels);
    this.heads = new Set(stored?.heads);
    this.items = new Set(stored?.items);
    this.cursors = stored?.cursors ?? {};
    this.synced = stored?.synced ?? {};
    this.latest = stored?.latest ?? {};
  }

  addParcel({ name, after }: Pick<Parcel, "name" | "after">): void {
    for (const earlier of after) this.heads.delete(earlier);
    this.heads.add(name);
    this.parcels.add(name);
  }

  /** Notes all that a parcel holds, so that none of it is sent back. */
  async learn(parcel: Parcel, { records, subagents = [], content, files = [] }: SessionCopy): Promise<void> {
    if (this.parcels.has(parcel.name)) return;
    for (const transcript of [{ agentId: "", records }, ...subagents]) {
      for (const sent of transcript.records) {
        const { record, note } = takeNote(sent);
        this.items.add(item.record(transcript.agentId, record, note.repeat));
      }
    }
    for (const hash of content?.hashes ?? []) this.items.add(item.content(hash));
    for (const file of files) {
      const id = isMutable(file) ? item.version(file, await file.read()) : item.file(file);
      this.items.add(id);
      if (isMutable(file)) this.latest[item.file(file)] = id;
    }
    this.addParcel(parcel);
  }

  save(): void {
    const { parcels, heads, items, cursors, synced, latest } = this;
    const stored: Stored = { parcels: [...parcels], heads: [...heads], items: [...items], cursors, synced, latest };
    quietly(() => replaceFile(this.file, JSON.stringify(stored), { sync: "none" }));
  }
}
