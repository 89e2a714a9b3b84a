import { join } from "node:path";
import type { HomeScope } from "../../scope.js";
import { readCache, writeCache } from "../cache-file.js";
import { growthOf, isUnchanged, type Mark } from "../reading/growth.js";
import type { ReadProgress } from "../reading/threads.js";
import { ifReadable, type Origin, type Transcript } from "../reading/transcripts.js";
import { Column, ROW_SIZE } from "./columns.js";
import type { ResponsesTask } from "./responses.js";

/** One transcript's part of the ledger. */
export interface Entry {
  file: string;
  folder: string;
  /** When the file was made, where the file system knows. */
  bornAt: number;
  mark: Mark;
  origin: Origin;
  /** How many numbers of `rows` are this file's. */
  length: number;
}

/** Every response of every transcript, copies included. `rows` follow the order of `entries`. */
export interface Ledger {
  entries: Entry[];
  models: string[];
  rows: Float64Array;
}

/** An entry while it is brought up to date. It has no origin until its file has been read. */
interface Draft extends Omit<Entry, "origin" | "length"> {
  origin: Origin | undefined;
  parts: Float64Array[];
}

const EMPTY: Ledger = { entries: [], models: [], rows: new Float64Array() };
/** For homes that have nowhere to keep a cache. */
const inMemory = new WeakMap<HomeScope, Ledger>();

export function ledgerFile(cacheDir: string): string {
  return join(cacheDir, "usage", "ledger");
}

/** The ledger as the transcripts are now. Only what was appended since the last call is read. */
export async function currentLedger(
  scope: HomeScope,
  transcripts: Transcript[],
  onProgress?: (progress: ReadProgress) => void,
): Promise<Ledger> {
  const { cacheDir, notify } = scope;
  const cached = (cacheDir ? load(ledgerFile(cacheDir)) : inMemory.get(scope)) ?? EMPTY;
  const isCurrent = ({ file, mark }: Entry, at: number): boolean =>
    transcripts[at]?.file === file && isUnchanged(mark.stamp, transcripts[at].stats);
  if (transcripts.length === cached.entries.length && cached.entries.every(isCurrent)) return cached;

  const earlier = draftsOf(cached);
  const drafts = new Map<string, Draft>();
  const tasks: ResponsesTask[] = [];
  for (const { file, folder, stats } of transcripts) {
    const known = earlier.get(file);
    if (known && isUnchanged(known.mark.stamp, stats)) {
      drafts.set(file, known);
      continue;
    }
    const growth = ifReadable(() => growthOf(file, stats, known?.mark), notify);
    if (!growth) continue;
    const parts = known && growth.isContinued ? known.parts : [];
    drafts.set(file, { file, folder, bornAt: stats.birthtimeMs, mark: growth.mark, origin: undefined, parts });
    tasks.push(...growth.pieces.map((piece, at) => ({ ...piece, folder: at === 0 ? folder : undefined })));
  }

  const models = [...cached.models];
  const [{ inParallel }, { readResponses }] = await Promise.all([
    import("../reading/threads.js"),
    import("./responses.js"),
  ]);
  const helper = new URL("./usage-worker.cjs", import.meta.url);
  for await (const [{ file }, read] of inParallel(tasks, { work: readResponses, helper, onProgress })) {
    const draft = drafts.get(file);
    if (!read) drafts.delete(file);
    if (!read || !draft) continue;
    draft.origin ??= read.origin;
    draft.parts.push(renumber(read.rows, read.models, models));
  }

  const ledger = assemble([...drafts.values()], models);
  if (cacheDir) save(ledgerFile(cacheDir), ledger);
  else inMemory.set(scope, ledger);
  return ledger;
}

function draftsOf({ entries, rows }: Ledger): Map<string, Draft> {
  const drafts = new Map<string, Draft>();
  let start = 0;
  for (const { length, ...entry } of entries) {
    drafts.set(entry.file, { ...entry, parts: [rows.subarray(start, start + length)] });
    start += length;
  }
  return drafts;
}

/** Makes the rows point into `all`, which gains the models that it lacks. */
function renumber(rows: Float64Array, own: string[], all: string[]): Float64Array {
  const numbers = own.map((model) => (all.includes(model) ? all.indexOf(model) : all.push(model) - 1));
  for (let at = Column.model; at < rows.length; at += ROW_SIZE) rows[at] = numbers[rows[at] as number] as number;
  return rows;
}

function assemble(drafts: Draft[], models: string[]): Ledger {
  const lengthOf = (parts: Float64Array[]): number => parts.reduce((sum, { length }) => sum + length, 0);
  const all = drafts.flatMap(({ parts }) => parts);
  const rows = new Float64Array(lengthOf(all));
  let filled = 0;
  for (const part of all) {
    rows.set(part, filled);
    filled += part.length;
  }
  const entries = drafts.map(({ parts, ...entry }) => ({ ...entry, length: lengthOf(parts) }) as Entry);
  return { entries, models, rows };
}

/** The file holds the count of numbers, the numbers, and the rest as JSON. */
function save(file: string, { rows, ...rest }: Ledger): void {
  const count = Float64Array.of(rows.length);
  writeCache(file, new Uint8Array(count.buffer), new Uint8Array(rows.buffer), Buffer.from(JSON.stringify(rest)));
}

function load(file: string): Ledger | undefined {
  const bytes = readCache(file);
  if (!bytes) return undefined;
  const [count] = new Float64Array(bytes.buffer, bytes.byteOffset, 1);
  const rows = new Float64Array(bytes.buffer, bytes.byteOffset + 8, count);
  return { ...JSON.parse(bytes.toString("utf8", 8 + rows.byteLength)), rows };
}
