import fs from "node:fs";
import { basename, join } from "node:path";
import { ensureFolder, PRIVATE_FILE, quietly, temporaryPath } from "../../disk/write.js";
import { absolutePath, childPath, nameFromBytes, native } from "../paths.js";
import { isDenied } from "../read-file.js";
import { inotifyLimit, reportsEveryChange } from "./inotify.js";
import { Touched } from "./touched.js";

const BARRIER_TIMEOUT_MS = 1000;

/** Events of all watchers in this thread, which share one kernel queue. A full queue drops events without a word. */
let queued = 0;

/** Tells which paths changed, or that it cannot be sure. Only inotify orders events well enough for that. */
export class Watcher {
  private readonly watches = new Map<string, fs.FSWatcher>();
  /** Half of each limit: the rest is for the user's editor, and for events that Node does not pass on. */
  private readonly mostWatches = inotifyLimit("max_user_watches") / 2;
  private readonly mostEvents = inotifyLimit("max_queued_events") / 2;
  private readonly barrierFile: string;
  private barrier: { fd: number; watch: fs.FSWatcher } | undefined;
  private onBarrier = (): void => {};
  private touched = new Touched();
  private queuedAtLastDrain = queued;
  /** False for good once a folder could not be watched. */
  private isWorking: boolean;

  constructor(
    private readonly root: string,
    private readonly barrierFolder: string,
  ) {
    this.isWorking = this.mostWatches > 0 && reportsEveryChange(root);
    this.barrierFile = temporaryPath(join(barrierFolder, "barrier"));
  }

  /** Call before reading the folder, so that no change falls between the reading and the watch. */
  watch(folder: string): void {
    if (!this.isWorking) return;
    const path = absolutePath(this.root, folder);
    try {
      const watch = fs.watch(native(path), { persistent: false, encoding: "buffer" }, (_, name) =>
        this.record(folder, name),
      );
      watch.on("error", () => this.close());
      this.watches.get(folder)?.close();
      this.watches.set(folder, watch);
      if (this.watches.size > this.mostWatches) this.close();
    } catch (error) {
      // The parent's watch reports a folder that comes back, or that becomes readable.
      if (!isDenied(error) && (error as NodeJS.ErrnoException).code !== "ENOENT") this.close();
    }
  }

  /** The paths touched since the last call; undefined if an event may have been lost. */
  async drain(): Promise<Touched | undefined> {
    const isComplete = this.isWorking && (await this.passBarrier());
    const { touched } = this;
    const mayHaveOverflowed = queued - this.queuedAtLastDrain > this.mostEvents;
    this.touched = new Touched();
    this.queuedAtLastDrain = queued;
    // Watchers of the program around Belay fill the same queue, uncounted.
    const isShared = process.getActiveResourcesInfo().includes("FSEventWrap");
    return isComplete && this.isWorking && !mayHaveOverflowed && !isShared ? touched : undefined;
  }

  close(): void {
    this.isWorking = false;
    // Removing a watch queues an event too.
    queued += this.watches.size;
    for (const watch of this.watches.values()) watch.close();
    this.watches.clear();
    if (!this.barrier) return;
    this.barrier.watch.close();
    fs.closeSync(this.barrier.fd);
    quietly(() => fs.unlinkSync(this.barrierFile));
    this.barrier = undefined;
  }

  private record(folder: string, bytes: Buffer | null): void {
    if (++queued - this.queuedAtLastDrain > this.mostEvents) {
      this.onBarrier();
      return;
    }
    const name = bytes && nameFromBytes(bytes);
    if (name) this.touched.add(childPath(folder, name));
    // A folder reports its own removal under its own name, and the root has no watched parent to tell of it.
    if (!name || (folder === "" && name === basename(this.root))) this.touched.add(folder);
  }

  /** Events arrive in order, so once a write of our own is reported, all earlier changes have been. */
  private passBarrier(): Promise<boolean> {
    return new Promise((resolve) => {
      const timer = setTimeout(() => settle(false), BARRIER_TIMEOUT_MS);
      const settle = (hasPassed: boolean): void => {
        clearTimeout(timer);
        // The event may still come, and must not be taken for that of the next barrier.
        if (!hasPassed) this.close();
        resolve(hasPassed);
      };
      this.onBarrier = () => settle(queued - this.queuedAtLastDrain <= this.mostEvents);
      try {
        this.barrier ??= this.openBarrier();
        fs.writeSync(this.barrier.fd, "|", 0);
      } catch {
        settle(false);
      }
    });
  }

  private openBarrier(): { fd: number; watch: fs.FSWatcher } {
    ensureFolder(this.barrierFolder);
    const fd = fs.openSync(this.barrierFile, "wx", PRIVATE_FILE);
    // Removing the file, as clearing the cache does, also sends events. They are not the barrier's.
    const watch = fs.watch(this.barrierFile, { persistent: false }, () =>
      fs.fstatSync(fd).nlink > 0 ? this.onBarrier() : this.close(),
    );
    return { fd, watch };
  }
}
