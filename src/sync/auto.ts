import { existsSync } from "node:fs";
import { withLock } from "../disk/lock.js";
import { remove } from "../disk/write.js";
import { codeOf } from "../errors.js";
import type { Home } from "../home/home.js";
import type { Project } from "../home/project.js";
import { dueFile, isAutomatic, markDue, pusherLock, setDue } from "./due.js";
import { Sync } from "./sync.js";

/** Long enough to outlast another process's look at the lock. */
const LOCK_WAIT_MS = 200;

/** `sync.auto`: pushes that nobody waits for, one at a time for each home. */
export class AutoPush {
  private running: Promise<void> = Promise.resolve();
  private isQueued = false;

  /** @param onError Receives why a push failed; the next turn tries again. The home's `notify` by default. */
  constructor(
    private readonly home: Home,
    private readonly onError: (error: unknown) => void = (error) =>
      home.scope.notify(`The automatic push failed: ${(error as Error).message}`),
  ) {}

  /** Call it after each turn. It returns at once, and does nothing unless `sync.auto` is set. */
  afterTurn(project: Project): void {
    const marking = markDue(project).then((due) => {
      this.isQueued ||= due !== undefined;
    }, this.onError);
    const pushIfQueued = async (): Promise<void> => {
      await marking;
      if (!this.isQueued) return;
      this.isQueued = false;
      await this.pushDue();
    };
    this.running = this.running.then(pushIfQueued).catch(this.onError);
  }

  /** Resolves once the pushes for all turns so far have ended. */
  idle(): Promise<void> {
    return this.running;
  }

  /** Pushes every project that awaits it, since however long ago. If another process is at it, that one does. */
  async pushDue(): Promise<void> {
    const { dir } = this.home;
    const failed = new Set<string>();
    // It looks again after letting go of the lock, for a turn that ended meanwhile and started no push of its own.
    for (;;) {
      const roots = (await this.home.listProjects())
        .filter(({ path, exists }) => exists && !failed.has(path) && existsSync(dueFile(dir, path)))
        .map(({ path }) => path);
      if (roots.length === 0) return;
      const pushAll = async (): Promise<void> => {
        for (const root of roots) if (!(await this.push(root))) failed.add(root);
      };
      try {
        await withLock(pusherLock(dir), pushAll, { wait: LOCK_WAIT_MS });
      } catch (error) {
        if (codeOf(error) === "LOCK_TIMEOUT") return;
        throw error;
      }
    }
  }

  private async push(root: string): Promise<boolean> {
    const { home } = this;
    // First, so that a turn which ends during the push calls for another.
    remove(dueFile(home.dir, root));
    try {
      const project = await home.project(root);
      if (await isAutomatic(project)) await new Sync(home, project).push();
      return true;
    } catch (error) {
      setDue(home.dir, root, codeOf(error) ?? "UNEXPECTED");
      this.onError(error);
      return false;
    }
  }
}
