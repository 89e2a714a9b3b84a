import type { AppendLog } from "../../disk/append-log.js";
import { codeOf } from "../../errors.js";
import type { HomeScope } from "../../scope.js";
import { EXPIRED } from "../../session/history/records.js";
import { whileHolding } from "../../session/holder.js";
import type { SettingsValues } from "../../settings/types.js";
import { removeScratchFiles } from "../../state/session-files.js";
import { removeSessionData } from "../removal.js";
import type { ProjectStore } from "./project-store.js";
import type { SessionNeeds } from "./session-needs.js";

export const DAY_MS = 86_400_000;

interface Idle {
  needs: SessionNeeds;
  since: number;
}

/** Decides which sessions of one project have been idle too long, and records that in them. */
export class Expiry {
  readonly expired: string[] = [];
  readonly removed: string[] = [];

  constructor(
    private readonly scope: HomeScope,
    private readonly isDryRun: boolean,
  ) {}

  /** Afterwards the needs of expired sessions are empty, in a dry run too. */
  async apply(store: ProjectStore, sessions: SessionNeeds[], settings: SettingsValues): Promise<void> {
    const { cleanupPeriodDays, transcriptRetentionDays = Infinity, maxFileHistoryBytes = Infinity } = settings;
    const oldestFirst = sessions
      .filter(({ isPinned }) => !isPinned)
      .map((needs): Idle => ({ needs, since: needs.lastActivity }))
      .sort((a, b) => a.since - b.since);
    const scratch: string[] = [];
    for (const idle of oldestFirst) {
      const days = (Date.now() - idle.since) / DAY_MS;
      if (days > transcriptRetentionDays) await this.remove(idle);
      else if (
        days > cleanupPeriodDays &&
        (await this.expire(idle, `it was idle for over ${cleanupPeriodDays} days (cleanupPeriodDays)`))
      ) {
        scratch.push(idle.needs.session.id);
      }
    }
    if (!this.isDryRun) removeScratchFiles(this.scope, scratch);

    // The newest is never given up for the cap: it is the one that the user is most likely to rewind.
    for (const idle of oldestFirst.filter(({ needs }) => needs.hashes.size > 0).slice(0, -1)) {
      if (maxFileHistoryBytes === Infinity || store.estimate(sessions) <= maxFileHistoryBytes) break;
      await this.expire(idle, "the project's history outgrew maxFileHistoryBytes");
    }
  }

  /** The record comes before any content goes, so a rewind says why it cannot, and never finds half a history. */
  private expire(idle: Idle, because: string): Promise<boolean> {
    const { session, hashes } = idle.needs;
    const hasHistory = hashes.size > 0;
    return this.ifStillIdle(idle, hasHistory ? this.expired : [], (log) => {
      if (hasHistory) log.append(`${JSON.stringify({ type: EXPIRED, sessionId: session.id, because })}\n`);
    });
  }

  private remove(idle: Idle): Promise<boolean> {
    return this.ifStillIdle(idle, this.removed, () => removeSessionData(this.scope, idle.needs.session));
  }

  /** A session that is open, or that was used or pinned since it was judged, is left alone. */
  private async ifStillIdle(
    { needs, since }: Idle,
    done: string[],
    act: (log: AppendLog) => void | Promise<void>,
  ): Promise<boolean> {
    const actIfIdle = async (log: AppendLog): Promise<boolean> => {
      if (needs.update().isPinned || needs.lastActivity !== since) return false;
      await act(log);
      return true;
    };
    try {
      if (!this.isDryRun && !(await whileHolding(this.scope.dir, needs.session, actIfIdle))) return false;
    } catch (error) {
      if (codeOf(error) === "SESSION_BUSY") return false;
      throw error;
    }
    needs.clear();
    done.push(needs.session.id);
    return true;
  }
}
