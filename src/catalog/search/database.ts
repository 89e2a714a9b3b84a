import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import type { DatabaseSyncInstance } from "@photostructure/sqlite";
import { remove, replaceFile } from "../../disk/write.js";
import { readCache, writeCache } from "../cache-file.js";
import { stampOf } from "../reading/growth.js";

const SCHEMA = `
  PRAGMA page_size = 16384;
  PRAGMA auto_vacuum = FULL;
  CREATE TABLE files (id INTEGER PRIMARY KEY, file TEXT UNIQUE, folder TEXT, mark TEXT, origin TEXT);
  CREATE TABLE blocks (id INTEGER PRIMARY KEY AUTOINCREMENT, fileId INT, start INT, end INT, earliest INT, latest INT);
  CREATE INDEX blocksByTime ON blocks (latest);
  CREATE INDEX blocksByFile ON blocks (fileId);
  CREATE VIRTUAL TABLE terms USING fts5 (text, content = '', detail = none, columnsize = 0, tokenize = "ascii tokenchars '_'");
  INSERT INTO terms (terms, rank) VALUES ('hashsize', 33554432);
  CREATE TABLE vocabulary (words BLOB);
  CREATE TABLE state (digest TEXT);
  INSERT INTO state VALUES ('');`;

/** The file changes only in a commit, and nothing is written beside it. */
const CONNECTION = "PRAGMA journal_mode = MEMORY; PRAGMA temp_store = MEMORY; PRAGMA cache_spill = OFF;";

/** The rows of `terms` are numbered `block * ROWS_PER_BLOCK + role`. */
export const ROWS_PER_BLOCK = 3;

type Value = string | number | Uint8Array | null;

/**
 * The index's SQLite database, in a folder or else in memory. SQLite does not notice every kind of damage, so after
 * each commit the file's stat is put in a seal beside it. A file that does not match its seal, because something else
 * wrote to it or a commit was cut off, is replaced by an empty one. The caller holds the index's lock.
 */
export class Database {
  private connection: DatabaseSyncInstance | undefined;
  /** Differs whenever the content may. */
  version = "";

  constructor(private readonly folder?: string) {}

  open(): void {
    if (this.folder) {
      const sealed = readCache(join(this.folder, "seal"))?.toString();
      if (!sealed || sealed !== this.stamp()) this.reset();
      else if (sealed !== this.version || !this.connection) this.connect(sealed);
    } else if (!this.connection) this.reset();
  }

  reset(): void {
    this.close();
    if (this.folder) {
      remove(this.folder);
      replaceFile(this.file, "", { sync: "none" });
    }
    this.connect("");
    this.exec(SCHEMA);
    this.seal();
  }

  commit(): void {
    this.exec("COMMIT");
    this.seal();
  }

  exec(sql: string): void {
    this.connection?.exec(sql);
  }

  statement(sql: string): { run(...values: Value[]): { lastInsertRowid: number | bigint } } {
    return (this.connection as DatabaseSyncInstance).prepare(sql);
  }

  all<Row>(sql: string, ...values: Value[]): Row[] {
    return (this.connection as DatabaseSyncInstance).prepare(sql).all(...values);
  }

  /** The first column of the first row. */
  value<T>(sql: string): T {
    return Object.values(this.all<object>(sql)[0] ?? {})[0];
  }

  /** Drops what is not committed. */
  close(): void {
    this.connection?.close();
    this.connection = undefined;
  }

  private get file(): string {
    return this.folder ? join(this.folder, "index.db") : ":memory:";
  }

  private connect(version: string): void {
    this.close();
    const { DatabaseSync }: typeof import("@photostructure/sqlite") = createRequire(import.meta.url)(
      "@photostructure/sqlite",
    );
    this.connection = new DatabaseSync(this.file);
    this.version = version;
    this.exec(CONNECTION);
  }

  private stamp(): string {
    const stats = statSync(this.file, { throwIfNoEntry: false });
    return stats ? stampOf(stats).join() : "";
  }

  private seal(): void {
    this.version = this.folder ? this.stamp() : `${Number(this.version) + 1}`;
    if (this.folder) writeCache(join(this.folder, "seal"), Buffer.from(this.version));
  }
}
