import { existsSync } from "node:fs";
import { basename, dirname, isAbsolute, join } from "node:path";
import { AppendLog } from "../../disk/append-log.js";
import { withLock } from "../../disk/lock.js";
import { sys } from "../../disk/sys.js";
import { quietly, remove, replaceFile, syncFolder, temporaryPath } from "../../disk/write.js";
import { attempt, BelayError } from "../../errors.js";
import { isHash, sha256 } from "../../files/entry.js";
import type { ContentStore } from "../../files/store/store.js";
import { openStore } from "../../files/workspace.js";
import type { Home } from "../../home/home.js";
import { claimProjectFolder } from "../../home/project-folder.js";
import { requireWritable } from "../../scope.js";
import { whileHolding } from "../../session/holder.js";
import { projectPathOf, type SessionLocation, sessionFile, sideFolder, subagentsOf } from "../../transcript/layout.js";
import type { TranscriptRecord } from "../../transcript/records.js";
import { findExactSession } from "../find-session.js";
import { inChunks } from "../lines.js";
import type { SessionCopy } from "../session-copy.js";
import { checkRecord } from "./check-record.js";
import { KnownRecords } from "./known-records.js";
import { Merge, type Move, moved } from "./merge.js";
import { checkFileName, sideFilePath, storeSideFiles } from "./side-files.js";

export interface Destination {
  /** The real path of the project that a new session joins. It need not exist. */
  root: string;
  /** Where the copy's own root lies now, if that is a folder below `root`. */
  folder?: string;
  /** Anything that tells this state of the source from others. It is stored in the closing mark. */
  source?: string;
}

export interface ImportedSession {
  id: string;
  /** A session that the home has already stays in its project. */
  project: string;
  status: "new" | "updated" | "unchanged";
  /** How many records were added, those of subagents included. */
  records: number;
  /** The conversation went on both here and there, so the session has two branches. The imported one is active. */
  diverged: boolean;
}

/**
 * Brings a session into the home, or adds what the home's own copy lacks. It writes nowhere else, trusts nothing in
 * the copy, and can be repeated after any failure. Once it resolves, the result survives power loss.
 */
export async function importCopy(home: Home, copy: SessionCopy, destination: Destination): Promise<ImportedSession> {
  requireWritable(home.scope);
  const { id } = copy;
  if (!isAbsolute(destination.root)) throw new BelayError("INVALID_INPUT", "A project's path must be absolute");
  checkNames(home, copy);
  return withLock(join(home.dir, "locks", "import"), async () => {
    const existing = findExactSession(home.dir, id);
    const session = existing ?? { id, file: sessionFile(await claimProjectFolder(home.dir, destination.root), id) };
    const project = projectPathOf(session.file) ?? destination.root;
    const move = { from: copy.root, to: project === destination.root ? (destination.folder ?? project) : project };
    const store = openStore(home.dir, basename(dirname(session.file)));

    const bring = (write: (lines: Iterable<Buffer>) => void): Promise<ImportedSession> =>
      store.shared(async () => {
        await storeContent(store, copy.content);
        let records = storeSubagents(session, copy, move, existing !== undefined);
        // Before the transcript, whose closing mark says that nothing is missing.
        let files = await storeSideFiles(home.scope, session, copy.files ?? [], false);
        const merge = new Merge(session.file, store, move);
        write(inChunks(merge.withMarks(copy.records, destination.source)));
        records += merge.added;
        const { hasOwnMessages } = merge.known;
        if (existing && merge.added > 0 && !hasOwnMessages)
          files += await storeSideFiles(home.scope, session, copy.files ?? [], true);
        const status = existing ? (records + files > 0 ? "updated" : "unchanged") : "new";
        return { id, project, status, records, diverged: hasOwnMessages && merge.addedMessages };
      });

    if (existing) return whileHolding(home.dir, existing, (log) => bring((lines) => appendAll(log, lines)));
    return bring((lines) => createFile(session.file, lines));
  });
}

/** Before anything is written. */
function checkNames(home: Home, { id, subagents = [], files = [] }: SessionCopy): void {
  findExactSession(home.dir, id);
  for (const { agentId } of subagents) checkFileName(agentId);
  for (const file of files) sideFilePath(home.scope, { id, file: sessionFile(home.dir, id) }, file);
}

async function storeContent(store: ContentStore, content: SessionCopy["content"]): Promise<void> {
  if (!content) return;
  await store.write(async (batch) => {
    for (const hash of content.hashes) {
      if (isHash(hash) && !batch.needs(hash)) continue;
      const bytes = await content.read(hash);
      if (sha256(bytes) !== hash) throw new BelayError("DAMAGED", "A backup in the session does not match its hash");
      await batch.add(bytes);
    }
  });
}

/** Returns how many records were added. */
function storeSubagents(
  session: SessionLocation,
  { subagents = [] }: SessionCopy,
  move: Move,
  exists: boolean,
): number {
  let added = 0;
  function* newRecords(file: string, records: Iterable<TranscriptRecord>): Generator<TranscriptRecord> {
    const known = new KnownRecords(file);
    for (const record of records) {
      if (!known.isNew(checkRecord(record))) continue;
      added++;
      yield moved(record, move);
    }
  }
  const here = exists && subagents.length > 0 ? subagentsOf(session) : [];
  for (const { agentId, records } of subagents) {
    // In the session's own folder, where it cannot meet another session's subagent of the same id.
    const usual = join(sideFolder(session.file), "subagents", `agent-${agentId}.jsonl`);
    const file = here.find((one) => one.agentId === agentId)?.file ?? usual;
    const lines = inChunks(newRecords(file, records));
    if (existsSync(file)) appendTo(file, lines);
    else createFile(file, lines);
  }
  return added;
}

function appendAll(log: AppendLog, lines: Iterable<Buffer>): void {
  for (const chunk of lines) log.append(chunk);
  log.sync();
}

function appendTo(file: string, lines: Iterable<Buffer>): void {
  const log = AppendLog.open(file);
  try {
    appendAll(log, lines);
  } finally {
    log.close();
  }
}

/** Whole or not at all, and never over a transcript that another process has begun meanwhile. */
function createFile(file: string, lines: Iterable<Buffer>): void {
  const whole = temporaryPath(file);
  try {
    replaceFile(whole, lines, { sync: "file" });
    attempt(`write ${file}`, () => sys.link(whole, file));
  } finally {
    quietly(() => remove(whole));
  }
  attempt(`write ${file}`, () => syncFolder(dirname(file)));
}
