import { basename, join } from "node:path";
import type { Progress } from "../../files/scan/scanner.js";
import { Workspace } from "../../files/workspace.js";
import { type HomeScope, requireWritable } from "../../scope.js";
import type { CheckpointSettings } from "../../settings/types.js";
import { ActivityLog } from "./activity.js";

export interface ProjectHistoryOptions {
  home: HomeScope;
  root: string;
  /** Where the project's transcripts lie. */
  folder: string;
  loadSettings(): Promise<CheckpointSettings>;
  onProgress?: (progress: Progress) => void;
}

export function activityFile(storeDir: string): string {
  return join(storeDir, "activity.jsonl");
}

export function journalFile(storeDir: string): string {
  return join(storeDir, "restore.json");
}

/** What the sessions of one project share in order to record and undo steps. */
export class ProjectHistory {
  readonly workspace: Workspace;
  readonly activity: ActivityLog;
  readonly journalFile: string;
  readonly folder: string;
  private loaded: Promise<CheckpointSettings> | undefined;
  private generation: string | undefined;

  constructor(private readonly options: ProjectHistoryOptions) {
    const { home, root, folder, onProgress } = options;
    this.folder = folder;
    this.workspace = new Workspace({
      root,
      home: home.dir,
      userHome: home.userHome,
      name: basename(folder),
      onProgress,
    });
    this.activity = new ActivityLog(activityFile(this.workspace.store.dir));
    this.journalFile = journalFile(this.workspace.store.dir);
  }

  settings(): Promise<CheckpointSettings> {
    this.loaded ??= this.options.loadSettings();
    return this.loaded;
  }

  /** Makes the next step read the settings again. */
  reloadSettings(): void {
    this.loaded = undefined;
  }

  /** Runs `work` while cleanup cannot. */
  shared<T>(work: (generation: string) => T | Promise<T>): Promise<T> {
    requireWritable(this.options.home);
    return this.workspace.store.shared((generation) => {
      if (generation !== this.generation) this.activity.forget();
      this.generation = generation;
      return work(generation);
    });
  }
}
