import { realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { ifExists } from "../disk/read.js";
import type { HomeScope } from "../scope.js";
import { HomeConfig } from "./config.js";
import { checkFormat, prepareHome } from "./format.js";
import { Project } from "./project.js";
import { findProjectRoot, realFolder } from "./project-root.js";
import { HomeState } from "./state.js";

export interface HomeOptions {
  /** The home folder. `~/.belay` by default. */
  dir?: string;
  /** Opens any home, Claude Code's too, and never writes in it. */
  readOnly?: boolean;
  /** With `readOnly`: a Belay home to keep caches in. Without one, they last as long as this Home. */
  ownHome?: string;
  /** The highest settings layer. */
  settings?: Record<string, unknown>;
  /** What `~` stands for. The operating system's answer by default. */
  userHome?: string;
  /** Variables for `${NAME}` in configuration and for programs that Belay starts. None by default. */
  env?: Record<string, string | undefined>;
  /** Receives what the user should be told though nothing failed. */
  notify?: (message: string) => void;
}

export async function openHome(options: HomeOptions = {}): Promise<Home> {
  const givenUserHome = options.userHome ?? homedir();
  const userHome = ifExists(() => realpathSync.native(givenUserHome)) ?? givenUserHome;
  const given = resolve(options.dir ?? join(userHome, ".belay"));
  const { readOnly = false, settings = {}, env = {}, notify = () => {} } = options;
  if (readOnly) checkFormat(given);
  else prepareHome(given);
  const dir = realFolder(given);
  const cacheDir = readOnly ? undefined : join(dir, "cache");
  return new Home({ dir, cacheDir, userHome, readOnly, settings, env, notify });
}

export class Home {
  readonly config: HomeConfig;
  readonly state: HomeState;

  constructor(readonly scope: HomeScope) {
    this.config = new HomeConfig(scope);
    this.state = new HomeState(scope);
  }

  get dir(): string {
    return this.scope.dir;
  }

  /** The project that the folder belongs to. */
  async project(folder: string): Promise<Project> {
    const cwd = realFolder(folder);
    return new Project({ home: this.scope, root: findProjectRoot(cwd, this.scope.userHome), cwd });
  }

  async close(): Promise<void> {}
}
