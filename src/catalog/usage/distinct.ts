import { Column, ROW_SIZE } from "./columns.js";
import type { Entry, Ledger } from "./ledger.js";

// Read once: the loops below run before the compiler has had time to see that these never change.
const { idLow: ID_LOW, idHigh: ID_HIGH, isCopy: IS_COPY, output: OUTPUT } = Column;

/** The responses of a ledger, each once. Forks copy them, and may have copied one before its last line was written. */
export class DistinctResponses {
  count = 0;
  /** For each response, where its final counts start in the ledger's rows. */
  readonly figures: Int32Array;
  /** Where its row in the transcript that first received it starts. */
  readonly originals: Int32Array;
  /** That transcript, as an index of the ledger's entries. */
  readonly owners: Int32Array;
  /** An open-addressed table of response numbers plus one. A Map takes several times as long to fill. */
  private readonly slots: Int32Array;

  constructor(private readonly ledger: Ledger) {
    const most = ledger.rows.length / ROW_SIZE;
    this.figures = new Int32Array(most);
    this.originals = new Int32Array(most);
    this.owners = new Int32Array(most);
    this.slots = new Int32Array(2 ** Math.ceil(Math.log2(most * 2 + 2)));
    let start = 0;
    for (const [owner, { length }] of ledger.entries.entries()) {
      this.addRows(owner, start, start + length);
      start += length;
    }
  }

  private addRows(owner: number, start: number, end: number): void {
    const { slots, figures } = this;
    const { rows } = this.ledger;
    const mask = slots.length - 1;
    for (let row = start; row < end; row += ROW_SIZE) {
      let slot = (rows[row + ID_LOW] as number) & mask;
      for (; slots[slot] !== 0; slot = (slot + 1) & mask) {
        const other = figures[(slots[slot] as number) - 1] as number;
        if (rows[row + ID_LOW] === rows[other + ID_LOW] && rows[row + ID_HIGH] === rows[other + ID_HIGH]) break;
      }
      if (slots[slot] !== 0) this.merge((slots[slot] as number) - 1, row, owner, start);
      else {
        figures[this.count] = row;
        this.originals[this.count] = row;
        this.owners[this.count] = owner;
        slots[slot] = ++this.count;
      }
    }
  }

  /** Within one file the last line has the final counts; between files, the one with the most output. */
  private merge(response: number, row: number, owner: number, fileStart: number): void {
    const { entries, rows } = this.ledger;
    const lead = (other: number, column: number): number =>
      (rows[row + column] as number) - (rows[other + column] as number);
    const held = this.figures[response] as number;
    if (held >= fileStart || lead(held, OUTPUT) > 0) this.figures[response] = row;
    const rival = entries[this.owners[response] as number] as Entry;
    if ((lead(this.originals[response] as number, IS_COPY) || byAge(entries[owner] as Entry, rival)) > 0) return;
    this.originals[response] = row;
    this.owners[response] = owner;
  }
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
