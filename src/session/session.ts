import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { replaceFile } from "../disk/write.js";
import { BelayError } from "../errors.js";
import { readGitHead } from "../files/git.js";
import { recallState } from "../transcript/branches.js";
import { sideFolder } from "../transcript/layout.js";
import { type ChainRecord, type Message, STATE } from "../transcript/records.js";
import { TranscriptWriter } from "../transcript/writer.js";
import { Conversation } from "./conversation.js";
import type { ProjectHistory } from "./history/project-history.js";
import { type StepOptions, StepRecorder } from "./history/recorder.js";
import { Timeline } from "./history/timeline.js";
import { TurnSnapshot } from "./history/turn-snapshot.js";
import type { HeldTranscript } from "./holder.js";
import { summaryRecord, titleRecord } from "./labels.js";
import { type Diff, Review, type TurnInfo, toDiff } from "./review.js";
import { recover } from "./rewind/recovery.js";
import { Rewinder } from "./rewind/rewinder.js";
import type { Plan, RedoOptions, RewindOptions } from "./rewind/types.js";
import { Subagent } from "./subagent.js";

/** @internal */
export interface SessionParts {
  id: string;
  held: HeldTranscript;
  history: ProjectHistory;
  cwd: string;
  onClose(session: Session): void;
}

/** One open session, and its only writer. */
export class Session extends Conversation {
  readonly id: string;
  private readonly recorder: StepRecorder;
  private readonly review: Review;
  private readonly rewinder: Rewinder;
  private readonly subagents: Subagent[] = [];
  private readonly sizeOnOpen: number;
  /** Checkpoints and restores under way, which closing waits for. */
  private readonly saves = new Set<Promise<unknown>>();
  private restoring: Promise<void> | undefined;
  private runningSteps = 0;
  private closing: Promise<void> | undefined;

  /** @internal */
  constructor(private readonly parts: SessionParts) {
    const { id, held, history, cwd } = parts;
    super(new TranscriptWriter(held.log, { sessionId: id, cwd, gitBranch: branchOf(history) }));
    this.id = id;
    this.sizeOnOpen = held.log.size;
    const timeline = new Timeline(this.file);
    this.recorder = new StepRecorder(this.writer, history);
    this.review = new Review(timeline, history);
    this.rewinder = new Rewinder(this.writer, history, timeline);
  }

  get projectPath(): string {
    return this.parts.history.workspace.root;
  }

  /** False if the project's folder is gone. The conversation can go on, but no step can run. */
  get projectExists(): boolean {
    return this.parts.history.workspace.exists;
  }

  /** Where `saveToolResult` puts its files. */
  get toolResultsFolder(): string {
    return join(sideFolder(this.file), "tool-results");
  }

  /** Starts a turn. Once this resolves, the prompt survives power loss. `fields` are added to its record. */
  async prompt(content: Message["content"], fields: Record<string, unknown> = {}): Promise<ChainRecord> {
    this.requireOpen();
    if (typeof content !== "string" && !Array.isArray(content))
      throw new BelayError("INVALID_INPUT", "A prompt is text or a list of content blocks");
    const { writer } = this;
    this.parts.history.reloadSettings();
    writer.envelope.gitBranch = branchOf(this.parts.history);
    const record = writer.link({ ...fields, type: "user", message: { role: "user", content } });
    record.promptId = record.uuid;
    const snapshot = TurnSnapshot.empty(record.uuid, record.timestamp);
    writer.write([snapshot.toRecord(false), record], record.uuid);
    this.recorder.snapshot = snapshot;
    this.lastMessage = record.uuid;
    writer.sync();
    return record;
  }

  override async flush(): Promise<void> {
    await super.flush();
    this.parts.history.activity.sync();
    for (const subagent of this.subagents) await subagent.flushIfOpen();
  }

  /** Runs something that may change files, so that it can be undone. If it throws, that is recorded and thrown on. */
  async step<T>(work: () => T | Promise<T>, options: StepOptions = {}): Promise<T> {
    this.runningSteps++;
    try {
      const id = await this.beginStep(options);
      let result: T;
      try {
        result = await work();
      } catch (error) {
        // If its end cannot be saved either, it reads as interrupted; the caller needs the first error.
        await this.endStep(id, { error: error ?? "failed" }).catch(() => {});
        throw error;
      }
      await this.endStep(id);
      return result;
    } finally {
      this.runningSteps--;
    }
  }

  /** The first half of `step`, for work that another process or a later call ends. Returns the step's id. */
  beginStep(options: StepOptions = {}): Promise<string> {
    return this.saving(async () => {
      if (options.paths !== undefined && !Array.isArray(options.paths))
        throw new BelayError("INVALID_INPUT", "A step's `paths` is a list");
      await this.restoring;
      this.parts.history.workspace.requireRoot();
      await recover(this.parts.history);
      return this.recorder.begin(options);
    });
  }

  /** Returns what the step changed. Ending a step again does nothing. */
  endStep(id: string, { error }: { error?: unknown } = {}): Promise<Diff> {
    const { history } = this.parts;
    return this.saving(async () =>
      toDiff(await this.recorder.end(id, error), history.workspace.present(await history.settings())),
    );
  }

  async turns(): Promise<TurnInfo[]> {
    return this.review.turns();
  }

  /** The files that the session changed, from the prompt `to` on: as they were before, against the present. */
  diff(options?: { to?: string }): Promise<Diff> {
    return this.review.diff(options);
  }

  /** Takes files and conversation back to just before a prompt. A conflict throws, and then nothing was written. */
  rewind(options: RewindOptions = {}): Promise<Plan> {
    return this.whileIdle(() => this.rewinder.rewind(options));
  }

  /** Takes back the last rewind. */
  redo(options: RedoOptions = {}): Promise<Plan> {
    return this.whileIdle(() => this.rewinder.redo(options));
  }

  /** Continues the conversation from another record, such as the leaf of another branch. Files stay as they are. */
  async switchBranch(uuid: string | null): Promise<void> {
    this.requireOpen();
    this.writer.switchBranch(uuid);
    this.lastMessage = undefined;
    this.writer.sync();
  }

  /** Stores a small value that follows the conversation: it is there after a resume, and goes back with a rewind. */
  async remember(key: string, value: unknown): Promise<void> {
    await this.append({ type: "system", subtype: STATE, isMeta: true, key, value });
  }

  async recall<T>(key: string): Promise<T | undefined> {
    return recallState(this.file, key, this.writer.leaf) as T | undefined;
  }

  async rename(title: string): Promise<void> {
    await this.append(titleRecord(this.id, title));
    this.writer.sync();
  }

  async startSubagent(): Promise<Subagent> {
    this.requireOpen();
    const subagent = Subagent.start(this.writer);
    this.subagents.push(subagent);
    return subagent;
  }

  /** Keeps output that is too large for the conversation in a side file, and returns that file's path. */
  async saveToolResult(content: string | Uint8Array): Promise<string> {
    this.requireOpen();
    const path = join(this.toolResultsFolder, `${randomUUID()}.txt`);
    replaceFile(path, content);
    return path;
  }

  /**
   * Adds the summary (the given text, else the first prompt; `false` for none), syncs, and lets go of the session, even
   * if saving fails. A step whose work is still running is not waited for, and reads as interrupted.
   */
  close(options: { summary?: string | false } | string = {}): Promise<void> {
    this.closing ??= this.finish(typeof options === "string" ? options : options.summary);
    return this.closing;
  }

  private async finish(summary: string | false | undefined): Promise<void> {
    const { held, history, onClose } = this.parts;
    try {
      while (this.saves.size > 0) await Promise.allSettled(this.saves);
      this.isClosed = true;
      for (const subagent of this.subagents) await subagent.close();
      this.writer.sync();
      history.activity.sync();
      if (summary || (summary === undefined && held.log.size > this.sizeOnOpen)) {
        this.writer.write(summaryRecord(this, summary, this.lastMessage));
        this.writer.sync();
      }
      history.workspace.saveCache();
    } finally {
      onClose(this);
      held.release();
    }
  }

  private async whileIdle(work: () => Promise<Plan>): Promise<Plan> {
    if (this.runningSteps + this.saves.size > 0)
      throw new BelayError(
        "SESSION_BUSY",
        `A step or rewind of session ${this.id} is still running; wait for it to end`,
      );
    this.lastMessage = undefined;
    const plan = this.saving(work);
    this.restoring = plan.then(
      () => {},
      () => {},
    );
    return plan;
  }

  private async saving<T>(work: () => Promise<T>): Promise<T> {
    this.requireOpen();
    const save = work().finally(() => this.saves.delete(save));
    this.saves.add(save);
    return save;
  }
}

function branchOf({ workspace }: ProjectHistory): string {
  return readGitHead(workspace.root)?.branch ?? "";
}
