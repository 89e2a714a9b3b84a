import { availableParallelism } from "node:os";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { absolutePath, childPath } from "../paths.js";
import { allFolders, type Folder, Touched } from "./folder.js";
import { compareStamps, STAMP_SIZE, type Walk } from "./stamps.js";

/** Below this, a second thread takes longer to start than the walk does. */
const WORTH_A_THREAD = 12_000;

/** Finds what changed by a stat of every known path. New names show as a change of their folder. */
export class Walker {
  private worker: Worker | undefined;
  private hasFailed = false;

  /** Lets the second thread start while the caller does something else. */
  prepare(files: number): void {
    if (this.worker || this.hasFailed || files < WORTH_A_THREAD || availableParallelism() < 2) return;
    this.worker = new Worker(new URL("./walk-worker.cjs", import.meta.url), { execArgv: [] });
    // The thread only helps: without it, as in a program that bundles Belay without that file, the walk is slower.
    this.worker.on("error", () => {
      this.hasFailed = true;
    });
    this.worker.unref();
  }

  async findTouched(root: string, top: Folder): Promise<Touched> {
    this.prepare(top.files);
    const folders = allFolders(top);
    const walk = share(root, folders);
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
      while ((walk.starts[at + 1] as number) <= index) at++;
      const { path, names } = folders[at] as Folder;
      touched.add(childPath(path, names[index - (walk.starts[at] as number)] as string));
    }
    return touched;
  }

  close(): void {
    void this.worker?.terminate();
    this.worker = undefined;
  }
}

function share(root: string, folders: Folder[]): Walk {
  const starts = new Int32Array(folders.length + 1);
  for (const [at, { names }] of folders.entries()) starts[at + 1] = (starts[at] as number) + names.length;
  const count = starts[folders.length] as number;
  const stamps = new Float64Array(new SharedArrayBuffer(count * STAMP_SIZE * 8));
  for (const [at, folder] of folders.entries()) stamps.set(folder.stamps, (starts[at] as number) * STAMP_SIZE);
  return {
    folders: folders.map(({ path }) => childPath(absolutePath(root, path), "")),
    names: folders.map(({ names }) => names.join("/")),
    starts,
    stamps,
    progress: new Int32Array(new SharedArrayBuffer(8)),
    differs: new Uint8Array(new SharedArrayBuffer(count)),
  };
}
