import { statSync } from "node:fs";
import { join } from "node:path";
import { replaceFile } from "../disk/write.js";
import { type HomeScope, requireWritable } from "../scope.js";
import { locateSession } from "../transcript/layout.js";
import type { DiskUse } from "./cleanup/disk-use.js";
import type { GcReport } from "./cleanup/gc.js";

export type { DiskUse, GcReport };

const GC_EVERY_MS = 86_400_000;

/** Keeps the home's size in check. */
export class Upkeep {
  constructor(readonly scope: HomeScope) {}

  /** Expires the file history of idle sessions and frees what nothing needs. Safe beside running sessions. */
  async gc({ dryRun = false } = {}): Promise<GcReport> {
    requireWritable(this.scope);
    return (await import("./cleanup/gc.js")).collectGarbage(this.scope, dryRun);
  }

  /** True at most once a day. The caller then runs `gc`, at a time or in a process where it delays nobody. */
  claimDailyGc(): boolean {
    const { dir, readOnly } = this.scope;
    const stamp = join(dir, "locks", "last-gc");
    const last =
      statSync(stamp, { throwIfNoEntry: false }) ?? statSync(join(dir, "version"), { throwIfNoEntry: false });
    if (readOnly || !last || Math.abs(Date.now() - last.mtimeMs) < GC_EVERY_MS) return false;
    replaceFile(stamp, "", { sync: "none" });
    return true;
  }

  /** A pinned session never expires and is never deleted for its age. */
  async pin(id: string, isPinned = true): Promise<void> {
    requireWritable(this.scope);
    const session = locateSession(this.scope.dir, id);
    const [{ whileHolding }, { PIN }] = await Promise.all([
      import("../session/holder.js"),
      import("../session/history/records.js"),
    ]);
    await whileHolding(this.scope.dir, session, (log) => {
      log.append(`${JSON.stringify({ type: PIN, sessionId: session.id, isPinned })}\n`);
      log.sync();
    });
  }

  async diskUse(): Promise<DiskUse> {
    return (await import("./cleanup/disk-use.js")).diskUse(this.scope);
  }
}
