import { randomUUID } from "node:crypto";
import { quietly } from "../../disk/write.js";
import { BelayError } from "../../errors.js";
import { type Change, type State, sameState } from "../../files/entry.js";
import { readGitHead } from "../../files/git.js";
import { captureKnownPaths, resolveKnownPath } from "../../files/known-paths.js";
import { absolutePath } from "../../files/paths.js";
import type { Present } from "../../files/present.js";
import type { CheckpointSettings } from "../../settings/types.js";
import type { TranscriptRecord } from "../../transcript/records.js";
import { findRecord } from "../../transcript/scan.js";
import type { TranscriptWriter } from "../../transcript/writer.js";
import type { Outcome } from "./activity.js";
import { hiddenChanges } from "./hidden-changes.js";
import type { ProjectHistory } from "./project-history.js";
import { STEP, type StepBegin, type StepEnd } from "./records.js";
import { outcomeChanges } from "./step-changes.js";
import { TurnSnapshot } from "./turn-snapshot.js";

export interface StepOptions {
  /** All that the step may change, absolute or relative to the project. Without, the whole workspace is saved. */
  paths?: string[];
  /** Lets another process end the step. It must be new in the project. */
  id?: string;
}

/** Writes the two records that bracket each step of one session, and the content that they name. */
export class StepRecorder {
  /** Steps that this process began and has not ended. */
  private readonly running = new Map<string, StepBegin>();
  snapshot: TurnSnapshot | undefined;

  constructor(
    private readonly writer: TranscriptWriter,
    private readonly history: ProjectHistory,
  ) {}

  /** Once this resolves, all that the step may destroy survives power loss, and so does the record that names it. */
  async begin(options: StepOptions): Promise<string> {
    const { paths: given, id: stepId = randomUUID() } = options;
    const { workspace, activity } = this.history;
    const { sessionId } = this.writer.envelope;
    const settings = await this.history.settings();
    if (!given) workspace.refuseUnsafeRoot(settings);
    if (options.id !== undefined && this.lastRecordOf(stepId))
      throw new BelayError(
        "INVALID_INPUT",
        `Session ${sessionId} has a step ${stepId} already; each step needs an id of its own`,
      );
    const paths = given?.flatMap((path) => resolveKnownPath(workspace.root, path));
    await this.history.shared(async (generation) => {
      activity.begin(stepId, sessionId, paths);
      try {
        const head = readGitHead(workspace.root);
        const backups = paths && (await this.backUp(paths, settings));
        const tree = paths ? undefined : (await workspace.checkpoint({ generation, settings, isStrict: true })).tree;
        if (backups) this.snapshot ??= TurnSnapshot.readLast(this.writer.file);
        const record: StepBegin = {
          ...this.common(stepId),
          phase: "begin",
          head,
          tree,
          paths,
          backups: backups && [...backups].map(([path, state]) => ({ path, state })),
        };
        if (backups && this.snapshot) {
          const named = new Map([...backups].filter(([path, state]) => state || paths?.includes(path)));
          this.snapshot.amend(named, record.timestamp, (amendments) => this.writer.write([...amendments, record]));
        } else {
          this.writer.write([record]);
        }
        this.running.set(stepId, record);
        this.writer.sync();
      } catch (error) {
        // The step will not run, so it must not look like one that was cut off.
        quietly(() => activity.end(stepId, sessionId, { changes: [] }));
        if (this.running.delete(stepId)) quietly(() => this.writeEnd(stepId, { changes: [] }, error));
        throw error;
      }
    });
    return stepId;
  }

  /** Records what the step changed. Ending it again does nothing. */
  async end(stepId: string, error?: unknown): Promise<Change[]> {
    const begin = this.running.get(stepId) ?? this.findBegin(stepId);
    if (!begin) return [];
    try {
      const settings = await this.history.settings();
      return await this.history.shared(async (generation) => {
        const outcome = begin.tree
          ? await this.compareWorkspace(begin, generation, settings)
          : await this.comparePaths(begin, settings);
        this.history.activity.end(stepId, this.writer.envelope.sessionId, outcome);
        this.writeEnd(stepId, outcome, error);
        return outcomeChanges(outcome, this.history.workspace.trees);
      });
    } finally {
      this.running.delete(stepId);
    }
  }

  private common(stepId: string): Pick<StepBegin, "type" | "stepId" | "sessionId" | "turn" | "timestamp"> {
    const { sessionId } = this.writer.envelope;
    return { type: STEP, stepId, sessionId, turn: this.snapshot?.promptUuid, timestamp: new Date().toISOString() };
  }

  private writeEnd(stepId: string, outcome: Outcome, error: unknown): void {
    const head = readGitHead(this.history.workspace.root);
    // Only the kind of error: its message may quote a command or a key.
    const failure = error === undefined ? undefined : error instanceof Error ? error.name : "failed";
    const record: StepEnd = { ...this.common(stepId), phase: "end", head, ...outcome, error: failure };
    this.writer.write([record]);
  }

  private lastRecordOf(stepId: string): TranscriptRecord | undefined {
    const search = { backward: true, containing: [JSON.stringify(stepId)] };
    return findRecord(this.writer.file, (record) => record.type === STEP && record.stepId === stepId, search);
  }

  private findBegin(stepId: string): StepBegin | undefined {
    const last = this.lastRecordOf(stepId);
    if (!last) throw new BelayError("NOT_FOUND", `Session ${this.writer.envelope.sessionId} has no step ${stepId}`);
    return last.phase === "begin" ? (last as StepBegin) : undefined;
  }

  private async backUp(paths: string[], settings: CheckpointSettings): Promise<Map<string, State>> {
    const { workspace } = this.history;
    const present = workspace.present(settings);
    const states = captureKnownPaths(present, paths, workspace.home, settings.maxFiles);
    for (const [path, state] of states) {
      if (state?.type !== "skipped" || state.reason !== "unreadable") continue;
      throw new BelayError(
        "UNREADABLE",
        `Cannot read ${absolutePath(workspace.root, path)} (permission denied), so it cannot be backed up`,
      );
    }
    await workspace.store.write((batch) => present.save(batch, states.values()));
    return states;
  }

  private async comparePaths({ paths = [], backups = [] }: StepBegin, settings: CheckpointSettings): Promise<Outcome> {
    const { workspace } = this.history;
    const present = workspace.present(settings);
    const before = new Map(backups.map(({ path, state }) => [path, state]));
    const after = captureKnownPaths(present, paths, workspace.home, Number.POSITIVE_INFINITY);
    const changes = [...new Set([...before.keys(), ...after.keys()])]
      .map((path) => ({
        path,
        before: before.get(path) ?? null,
        after: after.has(path) ? (after.get(path) as State) : present.stateOf(path),
      }))
      .filter((change) => !sameState(change.before, change.after));
    return { changes: await this.saved(changes, present) };
  }

  private async compareWorkspace(begin: StepBegin, generation: string, settings: CheckpointSettings): Promise<Outcome> {
    const { workspace } = this.history;
    const before = begin.tree as string;
    const beganAt = Date.parse(begin.timestamp);
    const after = await workspace.checkpointOrEmpty({ generation, settings, stepMs: Date.now() - beganAt });
    const coveredInodes = (): Set<number> | undefined => workspace.inodesIn(before);
    const present = workspace.present(settings);
    return {
      before,
      after,
      changes: await this.saved(
        hiddenChanges({ before, after, beganAt, coveredInodes }, workspace.trees, present),
        present,
      ),
    };
  }

  private async saved(changes: Change[], present: Present): Promise<Change[]> {
    const after = changes.map((change) => change.after);
    await this.history.workspace.store.write((batch) => present.save(batch, after));
    return changes;
  }
}
