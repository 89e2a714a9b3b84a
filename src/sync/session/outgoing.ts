import { AppendLog } from "../../disk/append-log.js";
import { bundleBytes } from "../../exchange/bundle/write.js";
import {
  reportDamage,
  type SessionCopy,
  type SideFile,
  type SubagentFile,
  sideFilesOf,
} from "../../exchange/session-copy.js";
import { type ContentSource, MissingContent } from "../../files/store/store.js";
import type { Home } from "../../home/home.js";
import { IMPORTED, type StepResolved } from "../../session/history/records.js";
import { projectPathOf, type SessionLocation } from "../../transcript/layout.js";
import { isMutable, item, type Stock } from "./stock.js";
import { Unsent } from "./unsent.js";

interface History {
  records: StepResolved[];
  content?: ContentSource;
}

/** All that one session has and the store lacks. */
export class Outgoing {
  /** See `Manifest.bases`. */
  readonly bases: Record<string, string> = {};
  private readonly main: Unsent;
  private readonly subagents: Unsent[];
  private readonly files: SideFile[] = [];
  private readonly versions: Record<string, string> = {};
  private readonly items: string[] = [];

  private constructor(
    private readonly home: Home,
    private readonly session: SessionLocation,
    subagents: SubagentFile[],
    private readonly stock: Stock,
  ) {
    this.main = new Unsent(session.file, "", stock, session.file);
    this.subagents = subagents.map(({ agentId, file }) => new Unsent(file, agentId, stock, session.file));
  }

  static async of(home: Home, session: SessionLocation, subagents: SubagentFile[], stock: Stock): Promise<Outgoing> {
    const outgoing = new Outgoing(home, session, subagents, stock);
    for (const file of sideFilesOf(home, session, subagents)) await outgoing.consider(file);
    return outgoing;
  }

  /** With one for the portable form of each step and rewind. */
  get records(): number {
    const { steps, rewinds } = this.main;
    return this.transcripts.reduce((sum, { count }) => sum + count, steps.size + rewinds.size);
  }

  get isEmpty(): boolean {
    return this.records + this.files.length === 0;
  }

  get hasRead(): boolean {
    return this.transcripts.some(({ hasRead }) => hasRead);
  }

  async *bundle(): AsyncGenerator<Buffer> {
    const { main, session, stock } = this;
    const { notify } = this.home.scope;
    for (const { file, count, damage } of this.transcripts) {
      // What the store has must not be lost here to a power cut, since it would never be pulled back.
      if (count > 0) AppendLog.syncFile(file);
      reportDamage(damage, notify);
    }
    const { records, content } = await this.history();
    for (const record of records) this.items.push(item.record("", record));
    const copy: SessionCopy = {
      id: session.id,
      root: projectPathOf(session.file) ?? "",
      records: {
        *[Symbol.iterator]() {
          yield* main.records();
          yield* records;
          // A bundle needs a record even if only a side file changed, and an import passes over this one.
          yield { type: IMPORTED };
        },
      },
      content: content && {
        hashes: [...contentIn(records)].filter((hash) => !stock.items.has(item.content(hash))),
        read: (hash) => {
          const bytes = content.read(hash);
          this.items.push(item.content(hash));
          return bytes;
        },
      },
      subagents: this.subagents.map((one) => ({ agentId: one.agentId, records: one.records() })),
      files: this.files,
    };
    yield* bundleBytes(copy, (message) => notify(`Session ${session.id}: ${message}`));
  }

  markSent(): void {
    for (const transcript of this.transcripts) transcript.markSent();
    for (const id of this.items) this.stock.items.add(id);
    Object.assign(this.stock.synced, this.versions);
  }

  private get transcripts(): Unsent[] {
    return [this.main, ...this.subagents];
  }

  private async consider(file: SideFile): Promise<void> {
    const { items, synced, latest } = this.stock;
    const id = item.file(file);
    if (!isMutable(file)) {
      if (items.has(id)) return;
      this.files.push(file);
      this.items.push(id);
      return;
    }
    const bytes = await file.read();
    const version = item.version(file, bytes);
    this.versions[id] = version;
    if (synced[id] ? synced[id] === version : items.has(version)) return;
    this.files.push({ ...file, read: () => bytes });
    this.items.push(version);
    this.bases[id] = synced[id] ?? latest[id] ?? "";
  }

  /** The new steps and rewinds in their portable form. */
  private async history(): Promise<History> {
    const { steps, rewinds } = this.main;
    const wanted = new Set([...steps, ...rewinds]);
    if (wanted.size === 0) return { records: [] };
    const review = await this.home.review(this.session.id);
    const read = async (includes: (id: string) => boolean): Promise<History> => {
      const content = await review.portable({ withUnfinished: true, isKnown: (id) => !includes(id) });
      return { content, records: content.records.filter(({ stepId }) => wanted.has(stepId)) };
    };
    const unlessMissing = (error: unknown): undefined => {
      if (!(error instanceof MissingContent)) throw error;
    };
    // Only the steps can tell which of a rewind's paths git ignored, so a rewind needs all of them.
    const whole = await read((id) => rewinds.size > 0 || wanted.has(id)).catch(unlessMissing);
    if (whole) return whole;

    // One step's lost backup must not hold back the conversation or the other steps.
    const each = [];
    for (const step of steps) each.push(await read((id) => id === step).catch(unlessMissing));
    this.home.scope.notify(`Session ${this.session.id} travels without the file history that is missing in this home`);
    return { records: each.flatMap((one) => one?.records ?? []), content: each.find(Boolean)?.content };
  }
}

/** The hashes of the files that these steps name. */
export function contentIn(steps: StepResolved[]): Set<string> {
  const states = steps.flatMap(({ changes }) => changes.flatMap(({ before, after }) => [before, after]));
  return new Set(states.flatMap((state) => (state?.type === "file" ? [state.hash] : [])));
}
