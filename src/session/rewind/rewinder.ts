import { randomUUID } from "node:crypto";
import { BelayError } from "../../errors.js";
import { MissingContent } from "../../files/store/store.js";
import { REWIND } from "../../transcript/records.js";
import type { TranscriptWriter } from "../../transcript/writer.js";
import type { ProjectHistory } from "../history/project-history.js";
import type { RewindData } from "../history/records.js";
import type { Timeline } from "../history/timeline.js";
import { runRestore } from "./journal.js";
import { planRewind } from "./planner.js";
import type { PlanningContext, Proposal } from "./proposal.js";
import { findUnfinished, finish, withRestoreLock } from "./recovery.js";
import { planRedo } from "./redo-planner.js";
import { ConflictError, type Plan, type RedoOptions, type RewindOptions } from "./types.js";

/** Plans and carries out the rewinds and redos of one open session. */
export class Rewinder {
  constructor(
    private readonly writer: TranscriptWriter,
    private readonly history: ProjectHistory,
    private readonly timeline: Timeline,
  ) {}

  rewind(options: RewindOptions): Promise<Plan> {
    if (!["both", "files", "chat", undefined].includes(options.scope)) {
      throw new BelayError(
        "INVALID_INPUT",
        `A rewind's scope is "both", "files" or "chat", not ${JSON.stringify(options.scope)}`,
      );
    }
    const isSame = ({ to }: RewindData): boolean => to?.startsWith(options.to ?? "") ?? false;
    return this.run(options, isSame, (context) => planRewind(context, options));
  }

  redo(options: RedoOptions): Promise<Plan> {
    return this.run(
      options,
      ({ redoes }) => redoes !== undefined,
      (context) => planRedo(context, options),
    );
  }

  /** @param isSame Whether a restore that was cut off is the one asked for again, so that finishing it is all to do. */
  private run(
    options: RewindOptions,
    isSame: (cutOff: RewindData) => boolean,
    propose: (context: PlanningContext) => Proposal | Promise<Proposal>,
  ): Promise<Plan> {
    const { history, writer } = this;
    return withRestoreLock(history, async () => {
      try {
        const unfinished = findUnfinished(history, options);
        if (unfinished) {
          const isOwn = unfinished.journal.sessionId === writer.envelope.sessionId;
          const isAskedAgain = isOwn && isSame(unfinished.rewind);
          const plan = await finish(
            history,
            unfinished,
            isAskedAgain ? options : { dryRun: options.dryRun },
            isOwn ? writer : undefined,
          );
          if (isAskedAgain || options.dryRun) return plan;
        }
        const present = history.workspace.present(await history.settings());
        const context = { timeline: this.timeline.update(), history, present, leaf: writer.leaf };
        return await this.carryOut(await propose(context), context, options);
      } catch (error) {
        if (error instanceof MissingContent && !options.dryRun) history.workspace.store.distrust(error.hash);
        throw error;
      }
    });
  }

  private async carryOut(
    { plan, data, leaf }: Proposal,
    { present }: PlanningContext,
    options: RedoOptions,
  ): Promise<Plan> {
    const { history, writer } = this;
    const changesFiles = data.changes.length > 0;
    if (changesFiles || Object.keys(data.undone).length > 0) history.workspace.requireRoot();
    if (options.dryRun) return plan;
    if (plan.conflicts.length > 0 && !options.force) throw new ConflictError(plan);
    if (options.expect !== undefined && options.expect !== plan.digest) {
      throw new ConflictError(plan, "The files changed after the preview, so nothing was changed. Preview again");
    }
    const id = randomUUID();
    const commit = (): void => {
      const content = data.redoes ? "Redid the last rewind" : "Rewound";
      writer.writeMarker(
        writer.link({ type: "system", subtype: REWIND, content, level: "info", rewind: { id, ...data } }, leaf),
      );
      writer.sync();
    };
    if (changesFiles)
      await runRestore(history, present, { id, sessionId: writer.envelope.sessionId, changes: data.changes, commit });
    else commit();
    return { ...plan, conflicts: [] };
  }
}
