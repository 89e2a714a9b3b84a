import type { Entry, Ledger } from "./ledger.js";
import { Column, ROW_SIZE } from "./responses.js";

/** The responses of a ledger, each once. The arrays run in step. */
export interface Distinct {
  count: number;
  /** Where each response's final counts start in the ledger's rows. */
  figures: Int32Array;
  /** Where its row in the transcript that first received it starts. */
  originals: Int32Array;
  /** That transcript, as an index of the ledger's entries. */
  owners: Int32Array;
}

/** Forks copy responses, and may have copied one before its last line was written. */
export function distinctResponses({ entries, rows }: Ledger): Distinct {
  const most = rows.length / ROW_SIZE;
  const [figures, originals, owners] = [new Int32Array(most), new Int32Array(most), new Int32Array(most)];
  // An open-addressed table of response numbers plus one; a Map takes several times as long to fill.
  const slots = new Int32Array(2 ** Math.ceil(Math.log2(most * 2 + 2)));
  const mask = slots.length - 1;
  let count = 0;
  let start = 0;
  for (const [owner, entry] of entries.entries()) {
    for (let row = start; row < start + entry.length; row += ROW_SIZE) {
      let slot = (rows[row + Column.idLow] as number) & mask;
      while (slots[slot] && !isSameId(rows, row, figures[(slots[slot] as number) - 1] as number))
        slot = (slot + 1) & mask;
      const isNew = slots[slot] === 0;
      if (isNew) slots[slot] = ++count;
      const response = (slots[slot] as number) - 1;

      const held = figures[response] as number;
      if (isNew || held >= start || difference(rows, row, held, Column.output) > 0) figures[response] = row;
      const rival = entries[owners[response] as number] as Entry;
      const order = isNew
        ? 0
        : difference(rows, row, originals[response] as number, Column.isCopy) || byAge(entry, rival);
      if (order > 0) continue;
      originals[response] = row;
      owners[response] = owner;
    }
    start += entry.length;
  }
  return { count, figures, originals, owners };
}

function difference(rows: Float64Array, a: number, b: number, column: number): number {
  return (rows[a + column] as number) - (rows[b + column] as number);
}

function isSameId(rows: Float64Array, a: number, b: number): boolean {
  return difference(rows, a, b, Column.idLow) === 0 && difference(rows, a, b, Column.idHigh) === 0;
}

/** Negative if `a` is the likelier original. Claude Code's own forks leave no mark on the records that they copy. */
function byAge(a: Entry, b: Entry): number {
  if (a === b) return 0;
  return (
    Number(a.origin.isBorrowed) - Number(b.origin.isBorrowed) ||
    a.origin.startedAt - b.origin.startedAt ||
    a.bornAt - b.bornAt ||
    (a.file < b.file ? -1 : 1)
  );
}
