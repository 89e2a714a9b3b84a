import type { TranscriptRecord } from "../../transcript/records.js";
import { eachRecord, type Piece } from "../reading/growth.js";
import { ifReadable, type Origin, readOrigin, timeOf } from "../reading/transcripts.js";

/** A model's response is one row of numbers. Two of them hash its id. */
export const Column = {
  idLow: 0,
  idHigh: 1,
  time: 2,
  /** An index into the list of models that goes with the rows. */
  model: 3,
  /** 1 if the record says that it was copied from another session. */
  isCopy: 4,
  input: 5,
  output: 6,
  cacheCreation: 7,
  /** The part of `cacheCreation` that went to the one-hour cache. */
  cacheCreation1h: 8,
  cacheRead: 9,
} as const;
export const ROW_SIZE = 10;

/** The end of every count's name. A line without it holds no counts, and its rare first letter makes it quick to find. */
const COUNT_NAME = [Buffer.from('kens"')];

export interface ResponsesTask extends Piece {
  /** Given with a file's first piece, whose result then tells the origin. */
  folder: string | undefined;
}

export interface Responses {
  models: string[];
  rows: Float64Array;
  origin: Origin | undefined;
}

/** The responses in a piece of a transcript, in order. Undefined if the file has gone. */
export function readResponses(task: ResponsesTask): Responses | undefined {
  return ifReadable(() => {
    const { file, folder } = task;
    const origin = folder === undefined ? undefined : readOrigin({ file, folder });
    const models: string[] = [];
    const rows: number[] = [];
    let lastId = "";
    eachRecord(
      task,
      ({ record, offset }) => {
        const counts = record.type === "assistant" && countsOf(record);
        if (!counts) return;
        const id = text(record.message?.id) ?? text(record.uuid) ?? `${file}:${offset}`;
        // One response is written as a line for each block, and the last has the final counts.
        if (id === lastId) rows.length -= ROW_SIZE;
        lastId = id;
        const model = modelOf(record);
        if (!models.includes(model)) models.push(model);
        const isCopy = record.forkedFrom ? 1 : 0;
        rows.push(hash(id, 0x01000193), hash(id, 0x5bd1e995), timeOf(record), models.indexOf(model), isCopy, ...counts);
      },
      COUNT_NAME,
    );
    return { models, rows: Float64Array.from(rows), origin };
  });
}

/** In the order of the columns. Undefined for a reply that the client made up, which has none. */
function countsOf({ message }: TranscriptRecord): number[] | undefined {
  const usage = message?.usage;
  if (!usage) return undefined;
  const created = count(usage.cache_creation_input_tokens);
  const forAnHour = count((usage.cache_creation as Record<string, unknown> | undefined)?.ephemeral_1h_input_tokens);
  const counts = [
    count(usage.input_tokens),
    count(usage.output_tokens),
    created,
    Math.min(created, forAnHour),
    count(usage.cache_read_input_tokens),
  ];
  return counts.some(Boolean) ? counts : undefined;
}

/** Fast mode has prices of its own. */
function modelOf({ message }: TranscriptRecord): string {
  const model = text(message?.model) ?? "unknown";
  return message?.usage?.speed === "fast" ? `${model}-fast` : model;
}

function count(value: unknown): number {
  return Number.isSafeInteger(value) && (value as number) > 0 ? (value as number) : 0;
}

function text(value: unknown): string | undefined {
  return typeof value === "string" && value ? value : undefined;
}

function hash(id: string, multiplier: number): number {
  let state = multiplier;
  for (let at = 0; at < id.length; at++) {
    state = Math.imul(state ^ id.charCodeAt(at), multiplier);
    state ^= state >>> 15;
  }
  return state;
}
