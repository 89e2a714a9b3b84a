import type { Line } from "../../disk/lines.js";
import type { TranscriptRecord } from "../../transcript/records.js";
import { parseLine } from "../../transcript/scan.js";
import { linesContaining, type Piece } from "../reading/pieces.js";
import { ifReadable, type Origin, readOrigin, timeOf } from "../reading/transcripts.js";

/** The end of every count's name. A line without it holds no counts, and its rare first letter makes it quick to find. */
const COUNT_NAME = [Buffer.from('kens"')];

/** Members whose values are neither objects nor lists, and have no escapes. */
const PLAIN_MEMBERS = /(?:"\w+":(?:"[^"\\]*"|\w+),)*?/.source;
/** The start of a line that leaves no doubt about its `message.id`, in the way that clients write it. */
const PLAIN_START = new RegExp(`^\\{${PLAIN_MEMBERS}"message":\\{${PLAIN_MEMBERS}"id":"([\\w-]+)"`);
const PLAIN_START_BYTES = 400;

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
    linesContaining(task, COUNT_NAME, (lines) => {
      for (const { id, record, counts } of finalRecords(lines, file)) {
        const model = modelOf(record);
        if (!models.includes(model)) models.push(model);
        const isCopy = record.forkedFrom ? 1 : 0;
        rows.push(hash(id, 0x01000193), hash(id, 0x5bd1e995), timeOf(record), models.indexOf(model), isCopy, ...counts);
      }
    });
    return { models, rows: Float64Array.from(rows), origin };
  });
}

interface Counted {
  id: string;
  record: TranscriptRecord;
  counts: number[];
}

/** A response is written as a line for each block, and the last has the final counts. The others need no parsing. */
function finalRecords(lines: Line[], file: string): Counted[] {
  const lastFirst: Counted[] = [];
  for (const line of lines.toReversed()) {
    const laterId = lastFirst.at(-1)?.id;
    if (laterId && isOfResponse(line.bytes, laterId)) continue;
    for (const { record, offset } of parseLine(line, file).reverse()) {
      const counts = record.type === "assistant" && countsOf(record);
      if (counts)
        lastFirst.push({ id: text(record.message?.id) ?? text(record.uuid) ?? `${file}:${offset}`, record, counts });
    }
  }
  return lastFirst.reverse();
}

/** False when in doubt. */
function isOfResponse(line: Buffer, id: string): boolean {
  const start = line.toString("latin1", 0, PLAIN_START_BYTES);
  return start.includes(id) && PLAIN_START.exec(start)?.[1] === id;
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
  const tokens = typeof value === "string" ? Number(value) : value;
  return Number.isSafeInteger(tokens) && (tokens as number) > 0 ? (tokens as number) : 0;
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
