import { type ListOptions, listSessions, type SessionInfo } from "../catalog/listing.js";
import { BelayError } from "../errors.js";
import { isWithin } from "../files/paths.js";
import type { ProjectScope } from "../scope.js";
import type { Session } from "../session/session.js";
import { merge } from "../settings/json.js";
import {
  locateSession,
  mayHoldSessionsOf,
  projectFolders,
  recordedProjectPath,
  type SessionLocation,
} from "../transcript/layout.js";
import { ProjectConfig } from "./config.js";
import { ProjectExtensions } from "./extensions.js";
import { loadPermissions, type PermissionOptions } from "./permissions.js";
import { findProjectFolder } from "./project-folder.js";
import { findProjectRoot } from "./project-root.js";
import type { ForkOptions, ResumeOptions, StartOptions } from "./session-options.js";
import type { SessionState } from "./session-state.js";
import type { OpenSessions } from "./sessions.js";

export interface StateOptions {
  /** Variables whose values the session's commands do not get, such as the model's key. */
  withoutEnv?: string[];
}

/** One folder that agents work in, with its sessions, settings and extensions. */
export class Project {
  readonly config: ProjectConfig;
  readonly extensions: ProjectExtensions;

  /** @internal */
  constructor(
    readonly scope: ProjectScope,
    private readonly writable: () => Promise<OpenSessions>,
  ) {
    this.config = new ProjectConfig(scope);
    this.extensions = new ProjectExtensions(scope);
  }

  get path(): string {
    return this.scope.root;
  }

  /** The folder that the project was opened from: `path`, or one below it. */
  get cwd(): string {
    return this.scope.cwd;
  }

  get homeDir(): string {
    return this.scope.home.dir;
  }

  /** What `~` stands for. */
  get userHome(): string {
    return this.scope.home.userHome;
  }

  /** The variables that the home was opened with. The `env` setting goes over them. */
  get env(): Record<string, string | undefined> {
    return this.scope.home.env;
  }

  /** The shell, todos and plan of one of this project's sessions. Keep the result: it queues the session's commands. */
  async stateOf(session: Session, { withoutEnv = [] }: StateOptions = {}): Promise<SessionState> {
    if (session.projectPath !== this.path)
      throw new BelayError(
        "INVALID_INPUT",
        `Session ${session.id} belongs to ${session.projectPath}, not to ${this.path}`,
      );
    const { home } = this.scope;
    const { values } = await this.config.settings();
    const env = Object.fromEntries(Object.entries(home.env).filter(([name]) => !withoutEnv.includes(name)));
    // A layer cannot remove what a lower one sets, so those are emptied.
    const emptied = Object.fromEntries(withoutEnv.filter((name) => name in values.env).map((name) => [name, ""]));
    const settings = merge(merge({}, home.settings), { env: emptied }) as Record<string, unknown>;
    const { sessionState } = await import("./session-state.js");
    return sessionState(session, { ...this.scope, home: { ...home, env, settings } });
  }

  async startSession(options: StartOptions = {}): Promise<Session> {
    return (await this.writable()).start(this.scope, options);
  }

  /** Opens a session for writing. It keeps its own project, wherever it is resumed from. */
  async resumeSession(id?: string, options: ResumeOptions = {}): Promise<Session> {
    return (await this.writable()).resume(await this.findSession(id), options);
  }

  /** Opens a copy of a session, which may be in use, under a new id. */
  async forkSession(id?: string, options: ForkOptions = {}): Promise<Session> {
    return (await this.writable()).fork(await this.findSession(id), options);
  }

  /** The session with this id or unique prefix, in any project; without one, this project's latest. */
  async findSession(id?: string): Promise<SessionLocation> {
    if (id !== undefined) return locateSession(this.scope.home.dir, id);
    const [latest] = await this.listSessions({ limit: 1 });
    if (latest) return { id: latest.id, file: latest.file };
    throw new BelayError(
      "SESSION_NOT_FOUND",
      `There is no session in ${this.path} yet; \`belay sessions --all\` lists other projects'`,
    );
  }

  /** Newest first. */
  async listSessions(options: ListOptions = {}): Promise<SessionInfo[]> {
    const { dir, cacheDir, readOnly, userHome } = this.scope.home;
    const own = findProjectFolder(dir, this.path);
    if (!readOnly || (own && recordedProjectPath(own))) return listSessions(own ? [own] : [], cacheDir, options);
    // Claude Code files sessions by working directory, and in one folder for all paths that encode alike.
    const isOurs = ({ cwd }: SessionInfo): boolean =>
      isWithin(cwd, this.path) && findProjectRoot(cwd, userHome) === this.path;
    const folders = projectFolders(dir).filter((folder) => mayHoldSessionsOf(folder, this.path));
    return listSessions(folders, cacheDir, {
      ...options,
      filter: (session) => isOurs(session) && (options.filter?.(session) ?? true),
    });
  }

  permissions(options?: PermissionOptions): ReturnType<typeof loadPermissions> {
    return loadPermissions(this.scope, options);
  }
}
