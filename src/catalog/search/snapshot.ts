import { statSync } from "node:fs";
import { join } from "node:path";
import type { Watcher } from "../../files/scan/watcher.js";
import type { HomeScope } from "../../scope.js";
import { stampOf } from "../reading/growth.js";
import { digestOf, findTranscripts, ifReadable, type Transcript } from "../reading/transcripts.js";

/** Some writes send no event, such as one through a link made elsewhere, so quiet is believed only this long. */
const MOST_QUIET_MS = 5000;

/** A home's transcripts at one moment. */
export interface Snapshot {
  transcripts: Transcript[];
  digest: string;
}

/** Takes snapshots. From the second on it watches the folders, and skips the stat of every file while all is quiet. */
export class Snapshots {
  private watcher: Watcher | undefined;
  private last: Snapshot | undefined;
  /** Paths that can change without an event in a watched folder, and their state at the last snapshot. */
  private unwatched = new Map<string, string>();
  private isWatchable = true;
  private takenAt = 0;

  constructor(private readonly scope: HomeScope) {}

  async take(): Promise<Snapshot> {
    const { dir, cacheDir, notify } = this.scope;
    const projects = join(dir, "projects");
    if (this.last && (await this.isQuiet())) return this.last;
    if (this.last && cacheDir && this.isWatchable && !this.watcher) {
      this.watcher = new (await import("../../files/scan/watcher.js")).Watcher(projects, cacheDir);
    }

    this.takenAt = performance.now();
    this.unwatched = new Map([[projects, stateOf(projects)]]);
    const transcripts = findTranscripts(dir, {
      onFolder: (path) => this.watcher?.watch(path),
      onLink: () => (this.isWatchable = false),
      notify,
    });
    for (const { file, stats } of transcripts) if (stats.nlink > 1) this.unwatched.set(file, stampOf(stats).join());
    this.last = { transcripts, digest: digestOf(transcripts) };
    return this.last;
  }

  close(): void {
    this.watcher?.close();
    this.watcher = undefined;
  }

  private async isQuiet(): Promise<boolean> {
    const touched = this.isWatchable ? await this.watcher?.drain() : undefined;
    if (!touched || touched.isSelf || touched.below.size > 0) return false;
    if (performance.now() - this.takenAt > MOST_QUIET_MS) return false;
    return [...this.unwatched].every(([path, state]) => stateOf(path) === state);
  }
}

function stateOf(path: string): string {
  return ifReadable(() => stampOf(statSync(path)).join()) ?? "";
}
