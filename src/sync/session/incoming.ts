import { basename, dirname } from "node:path";
import { readIfExists } from "../../disk/read.js";
import { findExactSession } from "../../exchange/find-session.js";
import { type ImportedSession, importCopy } from "../../exchange/import/import-copy.js";
import { moved } from "../../exchange/import/merge.js";
import { sideFilePath } from "../../exchange/import/side-files.js";
import type { SessionCopy, SideFile } from "../../exchange/session-copy.js";
import { lstat } from "../../files/paths.js";
import { Present } from "../../files/present.js";
import { openStore } from "../../files/workspace.js";
import type { Home } from "../../home/home.js";
import type { Project } from "../../home/project.js";
import { STEP } from "../../session/history/records.js";
import { SessionBusyError } from "../../session/holder.js";
import { readConversation } from "../../transcript/conversation.js";
import { projectPathOf, type SessionLocation, sessionFile } from "../../transcript/layout.js";
import type { TranscriptRecord } from "../../transcript/records.js";
import { Course } from "./course.js";
import type { OpenParcel } from "./fetch.js";
import { contentIn } from "./outgoing.js";
import { isMutable, item, type Stock } from "./stock.js";
import { takeNote } from "./trail.js";

type Content = Pick<NonNullable<SessionCopy["content"]>, "read">;

/** Parcels of one session, joined into one import. */
export class Incoming {
  private readonly session: SessionLocation;
  private readonly exists: boolean;
  private readonly root: string;
  private readonly size: number | undefined;
  private readonly course: Course;
  /** By hash, what the steps name and the project's store lacks, with the parcel's content that has it. */
  private readonly needed = new Map<string, Content | undefined>();

  /** @param isRestoring Whether the active branch also gets the steps that were left out when it was not active. */
  constructor(
    private readonly home: Home,
    project: Project,
    private readonly parcels: OpenParcel[],
    private readonly stock: Stock,
    isRestoring: boolean,
  ) {
    const { id } = (parcels[0] as OpenParcel).copy;
    const existing = findExactSession(home.dir, id);
    this.exists = existing !== undefined;
    this.session = existing ?? { id, file: sessionFile(home.dir, id) };
    this.root = (existing && projectPathOf(existing.file)) ?? project.path;
    this.size = existing && lstat(existing.file)?.size;
    const store = openStore(home.dir, basename(dirname(this.session.file)));
    this.course = new Course(existing?.file, new Present(this.root, Number.POSITIVE_INFINITY, store));
    const active = existing && isRestoring ? readConversation(existing.file, { full: true }).links : [];
    this.course.plan(chained(parcels.map(({ copy }) => copy.records)), new Set(active.map((link) => link.id)));
    for (const hash of contentIn(this.course.resolved))
      if (!existing || !store.has(hash)) this.needed.set(hash, undefined);
    for (const { content } of parcels.map(({ copy }) => copy))
      for (const hash of content?.hashes ?? []) if (this.needed.has(hash)) this.needed.set(hash, content);
  }

  /** True if content that was sent earlier is needed and no longer here, as after an expiry. */
  get lacksContent(): boolean {
    return [...this.needed].some(([hash, source]) => !source && this.stock.items.has(item.content(hash)));
  }

  /** Takes such content out of other parcels, which are closed before the import. */
  async borrowContent(others: OpenParcel[]): Promise<void> {
    for (const { content } of others.map(({ copy }) => copy)) {
      for (const hash of content?.hashes ?? []) {
        if (!content || !this.needed.has(hash) || this.needed.get(hash)) continue;
        const bytes = await content.read(hash);
        this.needed.set(hash, { read: () => bytes });
      }
    }
  }

  async import(): Promise<ImportedSession> {
    const { needed, parcels, root } = this;
    const agentIds = new Set(parcels.flatMap(({ copy }) => copy.subagents?.map(({ agentId }) => agentId) ?? []));
    const taken: Record<string, string> = {};
    const copy: SessionCopy = {
      id: this.session.id,
      root,
      records: { [Symbol.iterator]: () => this.ownRecords() },
      content: {
        hashes: [...needed.keys()].filter((hash) => needed.get(hash)),
        read: (hash) => (needed.get(hash) as Content).read(hash),
      },
      subagents: [...agentIds].map((agentId) => ({
        agentId,
        records: { [Symbol.iterator]: () => this.recordsOf(agentId) },
      })),
      files: await this.files(taken),
    };
    const imported = await importCopy(this.home, copy, { root });
    Object.assign(this.stock.synced, taken);
    return { ...imported, diverged: this.course.diverged };
  }

  private *ownRecords(): Generator<TranscriptRecord> {
    const { id, file } = this.session;
    // The import holds the session by now. It was not held while the course was planned.
    if (this.exists && lstat(file)?.size !== this.size) throw new SessionBusyError(id, undefined);
    for (const record of this.recordsOf("")) {
      const admitted = this.course.admit(record);
      if (admitted) yield admitted;
    }
    yield* this.course.closing(id, this.root);
  }

  /** Parcels may overlap, so each record is given as often as its sender had it; the import ticks off those here. */
  private *recordsOf(agentId: string): Generator<TranscriptRecord> {
    const given = new Map<string, number>();
    for (const { copy } of this.parcels) {
      const records = agentId ? copy.subagents?.find((one) => one.agentId === agentId)?.records : copy.records;
      for (const sent of records ?? []) {
        const { record, note } = takeNote(sent);
        const id = item.record(agentId, record);
        // The last account of a step counts, even if it is equal to an earlier one.
        const before = record.type === STEP && record.phase === "resolved" ? 0 : (given.get(id) ?? 0);
        for (let count = before + 1; count <= (note.repeat ?? 1); count++) {
          given.set(id, count);
          yield moved(record, { from: copy.root, to: this.root });
        }
      }
    }
  }

  /** Todos or a plan replace those here if they were made from them, or if the store has these and the talk moved on. */
  private async files(taken: Record<string, string>): Promise<SideFile[]> {
    const files = new Map<string, SideFile>();
    for (const { copy, bases } of this.parcels) {
      for (const file of copy.files ?? []) {
        const id = item.file(file);
        if (!isMutable(file)) {
          files.set(id, file);
          continue;
        }
        const bytes = readIfExists(sideFilePath(this.home.scope, this.session, file));
        const current = taken[id] ?? (bytes && item.version(file, bytes));
        const version = item.version(file, await file.read());
        const isNext = !current || current === bases[id] || current === version;
        if (isNext || (this.stock.items.has(current) && this.movesOn(copy))) {
          // The two machines' clocks have no say.
          files.set(id, { ...file, modifiedAt: Number.POSITIVE_INFINITY });
          taken[id] = version;
        } else if (!taken[id] && file.kind === "plan")
          this.home.scope.notify(`The plan of session ${copy.id} changed on two machines; this one keeps its own`);
      }
    }
    return [...files.values()];
  }

  private movesOn({ records }: SessionCopy): boolean {
    for (const record of records) if (this.course.follows(record)) return true;
    return false;
  }
}

function* chained<T>(lists: Iterable<T>[]): Generator<T> {
  for (const list of lists) yield* list;
}
