import { availableParallelism } from "node:os";
import { setImmediate as nextTurn } from "node:timers/promises";
import type { Worker } from "node:worker_threads";
import { childPath } from "../paths.js";
import { type Folder, joinStamps } from "./folder.js";
import { compareStamps, STAMP_SIZE, type Walk } from "./stamps.js";
import { Touched } from "./touched.js";

/** Below this many paths, a second thread takes longer to start than the walk does. */
const WORTH_A_THREAD = 12_000;

/** Finds what changed by a stat of every known path. New names show as a change of their folder. */
export class Walker {
  private worker: Worker | undefined;
  private hasFailed = false;

  /** Lets the second thread start while the caller does something else. */
  async prepare(paths: number): Promise<void> {
    if (this.worker || this.hasFailed || paths < WORTH_A_THREAD || availableParallelism() < 2) return;
    const { Worker } = await import("node:worker_threads");
    this.worker = new Worker(new URL("./walk-worker.cjs", import.meta.url), { execArgv: [] });
    // The thread only helps: without it, as in a program that bundles Belay without that file, the walk is slower.
    this.worker.on("error", () => {
      this.hasFailed = true;
    });
    this.worker.unref();
  }

  async findTouched(root: string, top: Folder): Promise<Touched> {
    await this.prepare(top.files);
    const folders = top.all();
    const { stamps, starts } = joinStamps(folders);
    const walk: Walk = {
      root,
      folders: folders.map(({ path }) => path).join("\0"),
      names: folders.map(({ joinedNames }) => joinedNames).join("\0"),
      starts,
      stamps,
      progress: new Int32Array(new SharedArrayBuffer(8)),
      differs: new Uint8Array(new SharedArrayBuffer(stamps.length / STAMP_SIZE)),
    };
    this.worker?.postMessage(walk);
    compareStamps(walk);
    while (Atomics.load(walk.progress, 1) < folders.length) {
      if (this.hasFailed) return this.findTouched(root, top);
      await nextTurn();
    }

    const touched = new Touched();
    touched.add("");
    let at = 0;
    for (let index = walk.differs.indexOf(1); index >= 0; index = walk.differs.indexOf(1, index + 1)) {
      while ((starts[at + 1] as number) <= index * STAMP_SIZE) at++;
      const { path, names } = folders[at] as Folder;
      touched.add(childPath(path, names[index - (starts[at] as number) / STAMP_SIZE] as string));
    }
    return touched;
  }

  close(): void {
    void this.worker?.terminate();
    this.worker = undefined;
  }
}
