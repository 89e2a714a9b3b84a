import { type Growth, growthOf, isUnchanged, type Mark } from "../reading/growth.js";
import { bytesIn } from "../reading/pieces.js";
import { inParallel, type ReadProgress } from "../reading/threads.js";
import { ifReadable, type Origin, readOrigin, type Transcript } from "../reading/transcripts.js";
import { type Block, readBlocks } from "./blocks.js";
import { type Database, ROWS_PER_BLOCK } from "./database.js";
import type { Snapshot } from "./snapshot.js";
import { Vocabulary } from "./vocabulary.js";

/** A build that is cut off goes on from its last commit. */
const BYTES_PER_COMMIT = 256 << 20;
/** Up to this, new words are added to the vocabulary; past it, writing that anew is quicker. */
const SMALL_UPDATE_BYTES = 4 << 20;
/** The terms of a block that is gone stay behind, until this share of all blocks is gone. */
const MOST_DEAD_SHARE = 0.2;

export interface UpdateOptions {
  notify: (message: string) => void;
  onProgress: ((progress: ReadProgress) => void) | undefined;
}

interface Change extends Transcript, Growth {
  origin: Origin;
}

/** Brings the index up to a snapshot of the transcripts, reading only what it has not seen. */
export async function updateIndex(database: Database, snapshot: Snapshot, options: UpdateOptions): Promise<void> {
  database.exec("BEGIN");
  const { changes, isComplete } = findChanges(database, snapshot.transcripts, options);
  const everMade = database.value<number | undefined>("SELECT seq FROM sqlite_sequence") ?? 0;
  if (database.value<number>("SELECT count(*) FROM blocks") < everMade * (1 - MOST_DEAD_SHARE)) {
    database.reset();
    return updateIndex(database, snapshot, options);
  }

  const changeCount = changes.size;
  const tasks = [...changes.values()].flatMap(({ pieces }) => pieces);
  const isSmall = bytesIn(tasks) <= SMALL_UPDATE_BYTES && database.value("SELECT count(*) FROM vocabulary") !== 0;
  if (!isSmall) database.exec("DELETE FROM vocabulary; UPDATE state SET digest = ''");
  const words = new Set<string>();
  const writer = new Writer(database);
  const job = {
    work: readBlocks,
    helper: new URL("./search-worker.cjs", import.meta.url),
    onProgress: options.onProgress,
  };
  let uncommitted = 0;
  for await (const [piece, blocks] of inParallel(tasks, job)) {
    const change = changes.get(piece.file);
    if (!blocks) changes.delete(piece.file);
    if (!blocks || !change) continue;
    writer.add(change, blocks);
    if (isSmall)
      for (const { terms } of blocks) for (const word of terms.flatMap((row) => row.words.split(" "))) words.add(word);
    uncommitted += piece.end - piece.start;
    if (piece !== change.pieces.at(-1)) continue;
    writer.finish(change);
    if (uncommitted < BYTES_PER_COMMIT) continue;
    database.commit();
    database.exec("BEGIN");
    uncommitted = 0;
  }
  if (everMade === 0) database.exec("INSERT INTO terms (terms) VALUES ('optimize')");
  Vocabulary.update(database, isSmall ? [...words] : undefined);
  // While a file cannot be read, every search tries it again and says so.
  database
    .statement("UPDATE state SET digest = ?")
    .run(isComplete && writer.finished === changeCount ? snapshot.digest : "");
  database.commit();
}

/** Also drops what the index holds of files that are gone or were rewritten. */
function findChanges(
  database: Database,
  transcripts: Transcript[],
  { notify }: UpdateOptions,
): { changes: Map<string, Change>; isComplete: boolean } {
  const rows = database.all<{ file: string; mark: string }>("SELECT file, mark FROM files");
  const outdated = new Map(rows.map(({ file, mark }) => [file, JSON.parse(mark) as Mark | null]));
  const changes = new Map<string, Change>();
  let isComplete = true;
  for (const transcript of transcripts) {
    const { file, stats } = transcript;
    const mark = outdated.get(file) ?? undefined;
    const isCurrent = mark && isUnchanged(mark.stamp, stats);
    const read = (): Change => ({ ...transcript, ...growthOf(file, stats, mark), origin: readOrigin(transcript) });
    const change = isCurrent ? undefined : ifReadable(read, notify);
    if (change) changes.set(file, change);
    else if (!isCurrent) isComplete = false;
    if (isCurrent || change?.isContinued) outdated.delete(file);
  }
  const gone = JSON.stringify([...outdated.keys()]);
  const ofGone = "FROM files WHERE file IN (SELECT value FROM json_each(?))";
  database.statement(`DELETE FROM blocks WHERE fileId IN (SELECT id ${ofGone})`).run(gone);
  database.statement(`DELETE ${ofGone}`).run(gone);
  return { changes, isComplete };
}

class Writer {
  finished = 0;
  private readonly putFile;
  private readonly putMark;
  private readonly putBlock;
  private readonly putTerms;

  constructor(database: Database) {
    this.putFile = database.statement(
      "INSERT INTO files VALUES (NULL, ?, ?, 'null', ?) ON CONFLICT DO UPDATE SET mark = 'null', origin = excluded.origin",
    );
    this.putMark = database.statement("UPDATE files SET mark = ? WHERE file = ?");
    this.putBlock = database.statement(
      "INSERT INTO blocks VALUES (NULL, (SELECT id FROM files WHERE file = ?), ?, ?, ?, ?)",
    );
    this.putTerms = database.statement("INSERT INTO terms (rowid, text) VALUES (?, ?)");
  }

  /** A file has no mark until it is finished, so one that is left half done is read again. */
  add({ file, folder, origin }: Change, blocks: Block[]): void {
    this.putFile.run(file, folder, JSON.stringify(origin));
    for (const { start, end, earliest, latest, terms } of blocks) {
      const id = Number(this.putBlock.run(file, start, end, earliest, latest).lastInsertRowid);
      for (const [role, { words, marks }] of terms.entries()) {
        if (words || marks) this.putTerms.run(id * ROWS_PER_BLOCK + role, `${words} ${marks}`);
      }
    }
  }

  finish({ file, mark }: Change): void {
    this.putMark.run(JSON.stringify(mark), file);
    this.finished++;
  }
}
