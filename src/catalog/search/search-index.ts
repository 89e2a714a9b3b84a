import { BelayError, codeOf } from "../../errors.js";
import type { HomeScope } from "../../scope.js";
import type { Piece } from "../reading/pieces.js";
import type { ReadProgress } from "../reading/threads.js";
import type { Origin } from "../reading/transcripts.js";
import { Database, ROWS_PER_BLOCK } from "./database.js";
import { holdingIndex, indexFolder } from "./location.js";
import { ROLES, type SearchRole } from "./passages.js";
import { Snapshots } from "./snapshot.js";
import { requirementsOf, UNLISTED } from "./terms.js";
import { Vocabulary } from "./vocabulary.js";

const MOST_PHRASES = 8;

export interface Lookup {
  /** Folded. */
  phrases: string[];
  role: SearchRole | undefined;
  period: { from: number; to: number };
  isWanted: ((folder: string, origin: Origin) => boolean) | undefined;
  /** How many blocks to return; -1 for all. */
  mostBlocks: number;
  /** A fragment that more words hold is taken to be everywhere. */
  mostWords: number;
  onProgress: ((progress: ReadProgress) => void) | undefined;
}

/** A block that may hold a match. */
export interface Candidate extends Piece {
  latest: number;
  folder: string;
  /** An Origin, as JSON. */
  origin: string;
}

/** Tells which blocks of a home's transcripts are worth reading. It is kept in memory where no cache can be. */
export class SearchIndex {
  private cacheDir: string | undefined;
  private database: Database;
  private readonly snapshots: Snapshots;
  private vocabulary: { version: string; words: Vocabulary } | undefined;
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly scope: HomeScope) {
    this.cacheDir = scope.cacheDir;
    this.database = new Database(scope.cacheDir && indexFolder(scope.cacheDir));
    this.snapshots = new Snapshots(scope);
  }

  /** Latest first, as the transcripts are now. */
  candidates(lookup: Lookup): Promise<Candidate[]> {
    const result = this.queue.then(() => this.lookUpAnyhow(lookup));
    this.queue = result.catch(() => {});
    return result;
  }

  async close(): Promise<void> {
    await this.queue;
    this.snapshots.close();
    this.database.close();
  }

  private async lookUpAnyhow(lookup: Lookup): Promise<Candidate[]> {
    const { cacheDir } = this;
    if (!cacheDir) return this.lookUp(lookup);
    try {
      return await holdingIndex(cacheDir, () => this.lookUp(lookup).catch((error) => this.rebuild(error, lookup)));
    } catch (error) {
      if (!codeOf(error)) throw error;
      const reason = error instanceof BelayError ? error.message : `Cannot write in ${cacheDir}: ${error}`;
      this.scope.notify(`${reason}. Searching without a stored index`);
      this.cacheDir = undefined;
      this.database = new Database();
      return this.lookUp(lookup);
    }
  }

  private rebuild(error: unknown, lookup: Lookup): Promise<Candidate[]> {
    if (!codeOf(error)?.includes("SQLITE")) throw error;
    this.database.reset();
    return this.lookUp(lookup);
  }

  private async lookUp(lookup: Lookup): Promise<Candidate[]> {
    const { database } = this;
    try {
      const snapshot = await this.snapshots.take();
      database.open();
      if (database.value("SELECT digest FROM state") !== snapshot.digest) {
        const { updateIndex } = await import("./update.js");
        this.vocabulary = undefined;
        await updateIndex(database, snapshot, { notify: this.scope.notify, onProgress: lookup.onProgress });
      }
      return this.select(lookup);
    } catch (error) {
      database.close();
      throw error;
    }
  }

  private select({ phrases, role, period, isWanted, mostBlocks, mostWords }: Lookup): Candidate[] {
    const conditions = ["latest >= ?", "earliest <= ?"];
    const values: (string | number)[] = [period.from, period.to];
    const expression = phrases.slice(0, MOST_PHRASES).flatMap((phrase) => this.clausesFor(phrase, mostWords));
    if (expression.length > 0) {
      const ofRole = role ? `AND rowid % ${ROWS_PER_BLOCK} = ${ROLES.indexOf(role)}` : "";
      conditions.push(`blocks.id IN (SELECT rowid / ${ROWS_PER_BLOCK} FROM terms WHERE terms MATCH ? ${ofRole})`);
      values.push(expression.join(" AND "));
    }
    if (isWanted) {
      const files = this.database.all<{ id: number; folder: string; origin: string }>(
        "SELECT id, folder, origin FROM files",
      );
      conditions.push("fileId IN (SELECT value FROM json_each(?))");
      values.push(
        JSON.stringify(files.filter(({ folder, origin }) => isWanted(folder, JSON.parse(origin))).map(({ id }) => id)),
      );
    }
    const blocks = `SELECT * FROM blocks WHERE ${conditions.join(" AND ")} ORDER BY latest DESC LIMIT ${mostBlocks}`;
    return this.database.all(
      `SELECT file, folder, origin, start, end, latest FROM (${blocks}) JOIN files ON files.id = fileId ORDER BY latest DESC`,
      ...values,
    );
  }

  /** Terms hold no quotes, so nothing that the user typed reaches FTS5 as syntax. */
  private clausesFor(phrase: string, mostWords: number): string[] {
    const { fragments, joints } = requirementsOf(phrase);
    const choices = fragments.flatMap((fragment) => {
      const isWhole = !fragment.isOpenLeft && !fragment.isOpenRight;
      const words = isWhole ? [fragment.text] : this.words().wordsWith(fragment, mostWords);
      return words ? [[...words, UNLISTED]] : [];
    });
    return [...joints.map((joint) => [joint]), ...choices].map((terms) => `("${terms.join('" OR "')}")`);
  }

  private words(): Vocabulary {
    const { version } = this.database;
    if (this.vocabulary?.version !== version) this.vocabulary = { version, words: Vocabulary.load(this.database) };
    return this.vocabulary.words;
  }
}
