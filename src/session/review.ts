import { byPath, type Change, type State, sameState } from "../files/entry.js";
import { Present } from "../files/present.js";
import type { ContentSource } from "../files/store/store.js";
import type { ProjectHistory } from "./history/project-history.js";
import type { Timeline } from "./history/timeline.js";
import { type PortableHistory, type PortableOptions, portableHistory } from "./portable.js";
import { describeChanges } from "./rewind/describe.js";
import { inOrder, Ledger } from "./rewind/ledger.js";
import { findTurn, TurnsInConversation } from "./rewind/turns.js";
import type { FileChange, Reversal, Skipped } from "./rewind/types.js";

export interface Diff {
  changes: FileChange[];
  /** Paths that changed but whose content was not saved. */
  skipped: Skipped[];
}

export interface TurnInfo {
  /** Its prompt's. */
  uuid: string;
  /** The start of the prompt, on one line. */
  text: string;
  timestamp: string | undefined;
  /** False once the conversation has been rewound past it. */
  isActive: boolean;
  steps: number;
  /** The ids of its steps that have not ended: cut off by a crash, or still running. */
  openSteps: string[];
  /** Set if a hook failed in this turn, so that some of its changes were not recorded: what went wrong. */
  unprotected?: string;
}

/** Reads what a session did to the files. It takes no hold of the session and recovers nothing. */
export class Review {
  /** @param content Where backups are read from, if not from the project's store. */
  constructor(
    private readonly timeline: Timeline,
    private readonly history: ProjectHistory,
    private readonly content: ContentSource = history.workspace.store,
  ) {}

  /** Oldest first. */
  turns(): TurnInfo[] {
    const conversation = new TurnsInConversation(this.timeline.update());
    const turns = new Map<string, TurnInfo>();
    for (const turn of this.timeline.turns.values()) {
      const { uuid, text, timestamp, unprotected } = turn;
      const isActive = conversation.has(turn);
      turns.set(uuid, { uuid, text, timestamp, isActive, steps: 0, openSteps: [], unprotected });
    }
    for (const { id, turn, endedAt } of this.timeline.steps.values()) {
      const info = turns.get(turn.uuid) as TurnInfo;
      info.steps++;
      if (endedAt === undefined) info.openSteps.push(id);
    }
    return [...turns.values()];
  }

  /** The paths that the session changed, from the prompt `to` on: as they were before, against the present. */
  async diff({ to }: { to?: string } = {}): Promise<Diff> {
    const { ledger, present } = await this.open();
    const steps = ledger.stepsFrom(to === undefined ? undefined : findTurn(this.timeline, to));
    if (steps.length > 0) this.history.workspace.requireRoot();
    const changes = netChanges(inOrder(await ledger.outstanding(steps)));
    return toDiff(
      changes.map((change) => (change.after?.type === "skipped" ? change : { ...change, after: undefined })),
      present,
    );
  }

  /** What one turn's steps changed at the time, whatever became of it since. */
  async turnDiff(uuid: string): Promise<Diff> {
    const { ledger, present } = await this.open();
    const turn = findTurn(this.timeline, uuid);
    const steps = ledger.stepsFrom(turn).filter((step) => step.turn === turn);
    const all = steps.map((step) => ({ step, reversals: ledger.changesOf(step) ?? [] }));
    return toDiff(netChanges(inOrder(all.reverse())), present);
  }

  /** The session's file history, for a bundle or another machine. */
  async portable(options: PortableOptions = {}): Promise<PortableHistory> {
    return portableHistory(this.timeline, this.history, await this.present(), options);
  }

  /** Whether everything that a step which never ended could have changed is still as that step found it. */
  async isUntouchedSince(stepId: string): Promise<boolean> {
    const { ledger, present } = await this.open();
    const step = this.timeline.steps.get(stepId);
    const suspects = inOrder(await ledger.outstanding(step ? [step] : []));
    return suspects.every(({ path, before }) => sameState(before, present.stateOf(path)));
  }

  private async present(): Promise<Present> {
    const { maxFileSize } = await this.history.settings();
    return new Present(this.history.workspace.root, maxFileSize, this.content);
  }

  private async open(): Promise<{ ledger: Ledger; present: Present }> {
    const present = await this.present();
    return { ledger: new Ledger(this.timeline.update(), this.history, present), present };
  }
}

/** For each path, its oldest `before` and newest `after`. `reversals` are newest first. */
function netChanges(reversals: Reversal[]): Reversal[] {
  const net = new Map<string, Reversal>();
  for (const reversal of reversals)
    net.set(reversal.path, { ...(net.get(reversal.path) ?? reversal), before: reversal.before });
  return [...net.values()].filter(({ before, after }) => after === undefined || !sameState(before, after));
}

/** Where `after` is undefined, the present stands for it. */
export function toDiff(sides: Reversal[], present: Present): Diff {
  const changes: Change[] = [];
  const skipped: Skipped[] = [];
  for (const { path, before, after: known } of sides) {
    const after: State = known === undefined ? present.stateOf(path) : known;
    const unsaved = [before, after].find((state) => state?.type === "skipped");
    if (sameState(before, after)) continue;
    if (unsaved?.type === "skipped") skipped.push({ path, reason: unsaved.reason });
    else changes.push({ path, before, after });
  }
  return { changes: describeChanges(changes, present), skipped: skipped.sort(byPath) };
}
