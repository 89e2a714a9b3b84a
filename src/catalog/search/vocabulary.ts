import type { Database } from "./database.js";
import type { Fragment } from "./terms.js";

const SPACE = 0x20;
const SMALL_ENOUGH_BYTES = 1 << 16;

/**
 * Every word in the index, as one text. FTS5 finds only whole words and their beginnings; this tells which words hold
 * a fragment. The first row has each word once. Later rows add those of small updates, repeats included.
 */
export class Vocabulary {
  private constructor(private readonly pages: Buffer[]) {}

  static load(database: Database): Vocabulary {
    const rows = database.all<{ words: Uint8Array }>("SELECT words FROM vocabulary");
    return new Vocabulary(rows.map(({ words }) => Buffer.from(words.buffer, words.byteOffset, words.length)));
  }

  /** Adds words. Without any given, or once the repeats weigh too much, it is written anew from the index. */
  static update(database: Database, words: string[] | undefined): void {
    if (words?.length) database.statement("INSERT INTO vocabulary VALUES (?)").run(Buffer.from(` ${words.join(" ")} `));
    const [first, ...added] = database.all<{ size: number }>("SELECT length(words) AS size FROM vocabulary");
    const addedBytes = added.reduce((sum, { size }) => sum + size, 0);
    if (words && addedBytes < (first?.size ?? 0) / 4 + SMALL_ENOUGH_BYTES) return;
    database.exec(`
      DELETE FROM vocabulary;
      CREATE VIRTUAL TABLE IF NOT EXISTS temp.listed USING fts5vocab (main, terms, row);
      INSERT INTO vocabulary SELECT CAST(' ' || coalesce(group_concat(term, ' '), '') || ' ' AS BLOB)
        FROM (SELECT term FROM temp.listed WHERE term <= '^' UNION ALL SELECT term FROM temp.listed WHERE term >= 'a');`);
  }

  /** The words that the fragment may be a part of. Undefined if there are more than `most`. */
  wordsWith({ text, isOpenLeft, isOpenRight }: Fragment, most: number): string[] | undefined {
    const needle = Buffer.from(text);
    const found = new Set<string>();
    for (const page of this.pages) {
      for (let at = page.indexOf(needle); at >= 0; at = page.indexOf(needle, at + 1)) {
        const after = at + needle.length;
        if ((!isOpenLeft && page[at - 1] !== SPACE) || (!isOpenRight && page[after] !== SPACE)) continue;
        const end = page.indexOf(SPACE, after);
        if (found.add(page.toString("utf8", page.lastIndexOf(SPACE, at) + 1, end)).size > most) return undefined;
        at = end;
      }
    }
    return [...found];
  }
}
