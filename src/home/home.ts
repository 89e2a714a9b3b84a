import { existsSync, realpathSync } from "node:fs";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import { type ListOptions, listSessions, type SessionInfo } from "../catalog/listing.js";
import { ifExists } from "../disk/read.js";
import { isWithin } from "../files/paths.js";
import type { Progress } from "../files/scan/scanner.js";
import { type HomeScope, requireWritable } from "../scope.js";
import type { Review } from "../session/review.js";
import type { Session } from "../session/session.js";
import { type Branch, listBranches } from "../transcript/branches.js";
import { encodeProjectPath, locateSession, projectFolders, subagentsOf } from "../transcript/layout.js";
import type { TranscriptRecord } from "../transcript/records.js";
import { Catalog, type SearchHit, type SearchOptions, type UsageOptions, type UsageReport } from "./catalog.js";
import { HomeConfig } from "./config.js";
import type { DoctorOptions, DoctorReport } from "./doctor/types.js";
import { checkFormat, prepareHome } from "./format.js";
import { Project } from "./project.js";
import { findProjectRoot, realFolder } from "./project-root.js";
import type { ProjectInfo } from "./projects.js";
import { type ReadSessionOptions, readRecords, type SessionRecords } from "./read-session.js";
import type { ResumeOptions } from "./session-options.js";
import type { OpenSessions } from "./sessions.js";
import { HomeState } from "./state.js";
import { Upkeep } from "./upkeep.js";

export interface HomeOptions {
  /** The home folder. `~/.belay` by default. */
  dir?: string;
  /** Opens any home, Claude Code's too, and never writes in it. */
  readOnly?: boolean;
  /** With `readOnly`: a Belay home that keeps the caches and whose settings give the prices. Without one, caches are in memory. */
  ownHome?: string;
  /** The highest settings layer. */
  settings?: Record<string, unknown>;
  /** What `~` stands for. The operating system's answer by default. */
  userHome?: string;
  /** Variables for `${NAME}` in configuration and for programs that Belay starts. None by default. */
  env?: Record<string, string | undefined>;
  /** Receives what the user should be told though nothing failed. */
  notify?: (message: string) => void;
  /** Receives how far a checkpoint has come. */
  onProgress?: (progress: Progress) => void;
}

export async function openHome(options: HomeOptions = {}): Promise<Home> {
  const givenUserHome = options.userHome ?? homedir();
  const userHome = ifExists(() => realpathSync.native(givenUserHome)) ?? givenUserHome;
  const given = resolve(options.dir ?? join(userHome, ".belay"));
  const { readOnly = false, settings = {}, env = {}, notify = () => {} } = options;
  const isForeign = readOnly && !checkFormat(given);
  if (!readOnly) prepareHome(given);
  const dir = realFolder(given);
  if (isForeign && options.ownHome !== undefined && !existsSync(join(dir, "projects"))) {
    notify(`${dir} has no projects/ folder, so it holds no sessions. Claude Code's home is usually ~/.claude`);
  }
  const cacheDir = readOnly ? borrowedCache(dir, options.ownHome) : join(dir, "cache");
  const ownHome = readOnly && options.ownHome !== undefined ? resolve(options.ownHome) : dir;
  return new Home({ dir, cacheDir, userHome, readOnly, settings, env, notify }, options.onProgress, ownHome);
}

/** Where the caches of a home that is only read are kept. */
function borrowedCache(dir: string, ownHome: string | undefined): string | undefined {
  if (ownHome === undefined || isWithin(ifExists(() => realpathSync.native(ownHome)) ?? resolve(ownHome), dir))
    return undefined;
  prepareHome(resolve(ownHome));
  return join(resolve(ownHome), "cache", "from", encodeProjectPath(dir));
}

/** One store of sessions. Whatever writes or compares files is loaded on first use, so that listing stays quick. */
export class Home {
  readonly config: HomeConfig;
  readonly state: HomeState;
  readonly upkeep: Upkeep;
  private readonly catalog: Catalog;
  private sessions: Promise<OpenSessions> | undefined;

  /** @internal */
  constructor(
    readonly scope: HomeScope,
    private readonly onProgress: HomeOptions["onProgress"],
    ownHome: string,
  ) {
    this.catalog = new Catalog(scope, ownHome);
    this.config = new HomeConfig(scope);
    this.state = new HomeState(scope);
    this.upkeep = new Upkeep(scope);
  }

  get dir(): string {
    return this.scope.dir;
  }

  /** The project that the folder belongs to. */
  async project(folder: string): Promise<Project> {
    const cwd = realFolder(folder);
    return new Project({ home: this.scope, root: findProjectRoot(cwd, this.scope.userHome), cwd }, () =>
      this.writable(),
    );
  }

  /** Of all projects, newest first. */
  async listSessions(options?: ListOptions): Promise<SessionInfo[]> {
    return listSessions(projectFolders(this.dir), this.scope.cacheDir, options, this.scope.notify);
  }

  /** The messages of all projects that hold `text`, newest first. Any text is a valid query. */
  search(text: string, options: SearchOptions = {}): Promise<SearchHit[]> {
    return this.catalog.search(text, options);
  }

  /** Tokens and cost, with each response counted once. */
  usage(options: UsageOptions = {}): Promise<UsageReport> {
    return this.catalog.usage(options);
  }

  /** Checks transcripts, file history, settings and modes, and names the sessions that hold secrets. */
  async doctor(options: DoctorOptions = {}): Promise<DoctorReport> {
    return (await import("./doctor/doctor.js")).runDoctor(this.scope, options);
  }

  /** The active conversation since the last compaction. Here and below, `id` may be a unique prefix. */
  async readSession(id: string, options: ReadSessionOptions = {}): Promise<SessionRecords> {
    const session = readRecords(locateSession(this.dir, id), { ...options, keepRecords: true });
    return { ...session, records: [...session.records] };
  }

  /** As `readSession`, with the records read one at a time. */
  async streamSession(
    id: string,
    options: ReadSessionOptions = {},
  ): Promise<SessionRecords<Iterable<TranscriptRecord>>> {
    return readRecords(locateSession(this.dir, id), options);
  }

  async listBranches(id: string): Promise<Branch[]> {
    return listBranches(locateSession(this.dir, id).file);
  }

  async listSubagents(id: string): Promise<string[]> {
    return subagentsOf(locateSession(this.dir, id)).map(({ agentId }) => agentId);
  }

  /** A session's turns and file changes, read without holding it. */
  async review(id: string): Promise<Review> {
    return (await this.openSessions()).review(locateSession(this.dir, id));
  }

  async resumeSession(id: string, options: ResumeOptions = {}): Promise<Session> {
    return (await this.writable()).resume(locateSession(this.dir, id), options);
  }

  async removeSession(id: string): Promise<void> {
    await (await this.writable()).remove(locateSession(this.dir, id));
  }

  async listProjects(): Promise<ProjectInfo[]> {
    return (await import("./projects.js")).listProjects(this.scope);
  }

  /** Tells Belay that a project's folder has moved. */
  async moveProject(from: string, to: string): Promise<void> {
    requireWritable(this.scope);
    await (await import("./projects.js")).moveProject(this.scope, from, to);
  }

  /** Removes all that the home holds of a project. The project's own files stay. */
  async removeProject(path: string): Promise<void> {
    requireWritable(this.scope);
    await (await import("./projects.js")).removeProject(this.scope, path);
  }

  /** Closes the sessions that are still open. */
  async close(): Promise<void> {
    await this.catalog.close();
    await (await this.sessions)?.close();
  }

  private writable(): Promise<OpenSessions> {
    requireWritable(this.scope);
    return this.openSessions();
  }

  private openSessions(): Promise<OpenSessions> {
    this.sessions ??= import("./sessions.js").then(({ OpenSessions }) => new OpenSessions(this.scope, this.onProgress));
    return this.sessions;
  }
}
