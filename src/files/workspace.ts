import { statSync } from "node:fs";
import { join } from "node:path";
import { ifExists } from "../disk/read.js";
import { BelayError, explain } from "../errors.js";
import type { CheckpointSettings } from "../settings/types.js";
import { sha256 } from "./entry.js";
import { isWithin, storedPath } from "./paths.js";
import { Present } from "./present.js";
import { Coverage } from "./scan/coverage.js";
import { type Checkpoint, type Progress, Scanner } from "./scan/scanner.js";
import { ContentStore } from "./store/store.js";
import { encodeTree, Trees } from "./tree.js";

export interface WorkspaceOptions {
  root: string;
  home: string;
  userHome: string;
  /** The project's folder name in the home. */
  name: string;
  onProgress?: (progress: Progress) => void;
}

export function openStore(home: string, name: string): ContentStore {
  return new ContentStore(join(home, "file-history", name), projectLockFile(home, name, "store"));
}

/** Lock files are never removed, so their names must not tell of a project that was. */
function projectLockFile(home: string, name: string, purpose: string): string {
  return join(home, "locks", `${sha256(name).slice(0, 16)}.${purpose}`);
}

/** A project's files and their stored history. All sessions of the project in one process share it. */
export class Workspace {
  readonly root: string;
  readonly home: string;
  readonly store: ContentStore;
  readonly trees: Trees;
  private readonly scanner: Scanner;
  private lastCheckpoint: Promise<unknown> = Promise.resolve();

  constructor(private readonly options: WorkspaceOptions) {
    const { root, home, name, onProgress = () => {} } = options;
    this.root = root;
    this.home = home;
    this.store = openStore(home, name);
    this.trees = new Trees(this.store);
    const cacheFile = join(home, "cache", "stats", name);
    this.scanner = new Scanner({ root, store: this.store, trees: this.trees, cacheFile }, onProgress);
  }

  /** The file of a lock that belongs to this project. */
  lockFile(purpose: string): string {
    return projectLockFile(this.home, this.options.name, purpose);
  }

  get exists(): boolean {
    return ifExists(() => statSync(this.root).isDirectory()) ?? false;
  }

  requireRoot(): void {
    if (this.exists) return;
    throw new BelayError(
      "NOT_FOUND",
      `The project's folder ${this.root} is gone. If it has moved, say where with \`belay projects move\`; if it was deleted, create it again`,
    );
  }

  present({ maxFileSize }: CheckpointSettings): Present {
    return new Present(this.root, maxFileSize, this.store);
  }

  /** Saves the whole workspace. The caller holds the store's shared lock, which gave it `generation`. */
  checkpoint(request: {
    generation: string;
    settings: CheckpointSettings;
    isStrict: boolean;
    stepMs?: number;
  }): Promise<Checkpoint> {
    const take = async (): Promise<Checkpoint> => {
      this.refuseUnsafeRoot(request.settings);
      const coverage = new Coverage(this.root, storedPath(this.root, this.home), request.settings);
      try {
        const checkpoint = await this.scanner.checkpoint({ ...request, coverage });
        return checkpoint;
      } catch (error) {
        throw explain(error);
      }
    };
    const checkpoint = this.lastCheckpoint.then(take, take);
    this.lastCheckpoint = checkpoint;
    return checkpoint;
  }

  /** The tree of the workspace as a step left it, which may be without its very root. */
  async checkpointOrEmpty(request: {
    generation: string;
    settings: CheckpointSettings;
    stepMs?: number;
  }): Promise<string> {
    if (this.exists) return (await this.checkpoint({ ...request, isStrict: false })).tree;
    return this.store.write((batch) => batch.add(encodeTree([], [])));
  }

  refuseUnsafeRoot({ allowHome }: CheckpointSettings): void {
    if (isWithin(this.root, this.home)) {
      throw new BelayError(
        "UNSAFE_WORKSPACE",
        `${this.root} is part of Belay's home; work in another folder, or choose another home`,
      );
    }
    if (allowHome || (this.root !== "/" && this.root !== this.options.userHome)) return;
    throw new BelayError(
      "UNSAFE_WORKSPACE",
      `Refusing to checkpoint all of ${this.root}. Work in a project's folder, or set checkpoint.allowHome to true`,
    );
  }

  /** The inodes of the files in a recent checkpoint; undefined if this process did not see it. */
  inodesIn(tree: string): Set<number> | undefined {
    return this.scanner.inodesIn(tree);
  }

  /** Keeps what is known of the files for the next process. */
  saveCache(): void {
    this.scanner.saveCache();
  }

  close(): void {
    this.scanner.close();
  }
}
