import { eachRecord, type Piece } from "../reading/pieces.js";
import { ifReadable, timeOf } from "../reading/transcripts.js";
import { fold } from "./fold.js";
import { passagesOf, ROLES } from "./passages.js";
import { type Terms, termsOf } from "./terms.js";

/** Larger blocks make a smaller index, and leave more to read for each hit. */
const BLOCK_BYTES = 64 << 10;

/** A run of lines that the index treats as one. */
export interface Block {
  start: number;
  end: number;
  /** The earliest and latest times of its records. */
  earliest: number;
  latest: number;
  /** In the order of ROLES. */
  terms: Terms[];
}

/** Undefined if the file has gone. */
export function readBlocks(piece: Piece): Block[] | undefined {
  const blocks: Block[] = [];
  let texts = ROLES.map((): string[] => []);
  let open: Omit<Block, "terms"> | undefined;
  const close = (): void => {
    if (open) blocks.push({ ...open, terms: texts.map(termsOf) });
    texts = ROLES.map(() => []);
    open = undefined;
  };
  return ifReadable(() => {
    eachRecord(piece, ({ record }, { offset, bytes }) => {
      const passages = passagesOf(record);
      if (passages.length === 0) return;
      const end = offset + bytes.length;
      if (open && end - open.start > BLOCK_BYTES) close();
      const time = timeOf(record);
      const { start = offset, earliest = time, latest = time } = open ?? {};
      open = { start, end, earliest: Math.min(earliest, time), latest: Math.max(latest, time) };
      for (const [role, text] of passages) texts[ROLES.indexOf(role)]?.push(fold(text));
    });
    close();
    return blocks;
  });
}
