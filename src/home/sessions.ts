import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { dirname } from "node:path";
import { BelayError } from "../errors.js";
import type { Progress } from "../files/scan/scanner.js";
import type { HomeScope, ProjectScope } from "../scope.js";
import { copySession } from "../session/fork.js";
import { ProjectHistory } from "../session/history/project-history.js";
import { Timeline } from "../session/history/timeline.js";
import { holdTranscript } from "../session/holder.js";
import { Review } from "../session/review.js";
import { recover } from "../session/rewind/recovery.js";
import { Session } from "../session/session.js";
import { copySessionFiles } from "../state/session-files.js";
import { readConversation } from "../transcript/conversation.js";
import {
  isValidSessionId,
  projectFolders,
  projectPathOf,
  recordedProjectPath,
  type SessionLocation,
  sessionFile,
} from "../transcript/layout.js";
import { parentAfter } from "../transcript/link.js";
import { findRecord } from "../transcript/scan.js";
import { ProjectConfig } from "./config.js";
import { claimProjectFolder } from "./project-folder.js";
import { findProjectRoot } from "./project-root.js";
import { removeSession } from "./removal.js";
import type { ForkOptions, ResumeOptions, StartOptions } from "./session-options.js";

/** The sessions that one Home has open, and the project histories that they share. */
export class OpenSessions {
  private readonly sessions = new Set<Session>();
  private readonly histories = new Map<string, ProjectHistory>();

  constructor(
    private readonly scope: HomeScope,
    private readonly onProgress: ((progress: Progress) => void) | undefined,
  ) {}

  async start({ root, cwd }: ProjectScope, { id = randomUUID() }: StartOptions): Promise<Session> {
    if (!isValidSessionId(id))
      throw new BelayError("INVALID_INPUT", `"${id}" cannot be a session id: use letters, digits, ".", "_" and "-"`);
    if (projectFolders(this.scope.dir).some((folder) => existsSync(sessionFile(folder, id)))) {
      throw new BelayError("INVALID_INPUT", `Session ${id} exists already; resume it instead`);
    }
    const file = sessionFile(await claimProjectFolder(this.scope.dir, root), id);
    return this.open({ id, file }, { create: true, cwd });
  }

  resume(location: SessionLocation, { wait }: ResumeOptions): Promise<Session> {
    return this.open(location, { wait });
  }

  async fork(original: SessionLocation, { at, title }: ForkOptions): Promise<Session> {
    const point =
      at === undefined
        ? undefined
        : findRecord(original.file, ({ uuid }) => Boolean(at && uuid?.startsWith(at)), { containing: [at] });
    if (at !== undefined && !point) throw new BelayError("NOT_FOUND", `Session ${original.id} has no message "${at}"`);
    const session = await this.open(copySession(original), {});
    copySessionFiles(this.scope, original.id, session.id);
    await session.switchBranch(point?.uuid ?? parentAfter(readConversation(session.file).leaf));
    if (title !== undefined) await session.rename(title);
    return session;
  }

  async remove(session: SessionLocation): Promise<void> {
    // Its record is what tells that a rewind which was cut off must be finished.
    if (projectPathOf(session.file)) await recover(this.historyOf(session.file));
    await removeSession(this.scope, session);
  }

  async review(session: SessionLocation): Promise<Review> {
    const timeline = new Timeline(session.file);
    const history = this.historyOf(session.file);
    if (recordedProjectPath(history.folder)) return new Review(timeline, history);
    const { readClientHistory } = await import("../session/claude-code/history.js");
    const { root } = history.workspace;
    const backups = readClientHistory(session, { timeline, root, folder: projectPathOf(session.file) ?? root });
    for (const record of backups.records) timeline.assume(record);
    return new Review(timeline, history, backups.records.length > 0 ? backups : undefined);
  }

  /** The history of the project that a transcript belongs to. */
  historyOf(file: string): ProjectHistory {
    const path = projectPathOf(file);
    if (!path)
      throw new BelayError("DAMAGED", `Nothing tells which project ${file} belongs to: its folder has no project.json`);
    const folder = dirname(file);
    // Claude Code files a session under the folder that it was started in, which may lie inside a project.
    const root =
      this.scope.readOnly && !recordedProjectPath(folder) ? findProjectRoot(path, this.scope.userHome) : path;
    const key = `${folder}\0${root}`;
    let history = this.histories.get(key);
    if (!history) {
      const config = new ProjectConfig({ home: this.scope, root, cwd: root });
      const loadSettings = async () => (await config.settings()).values.checkpoint;
      history = new ProjectHistory({ home: this.scope, root, folder, loadSettings, onProgress: this.onProgress });
      this.histories.set(key, history);
    }
    return history;
  }

  async close(): Promise<void> {
    const results = await Promise.allSettled([...this.sessions].map((session) => session.close()));
    for (const { workspace } of this.histories.values()) workspace.close();
    this.histories.clear();
    for (const result of results) if (result.status === "rejected") throw result.reason;
  }

  private async open(
    location: SessionLocation,
    options: { create?: boolean; wait?: number; cwd?: string },
  ): Promise<Session> {
    const history = this.historyOf(location.file);
    const held = await holdTranscript(this.scope.dir, location, options);
    try {
      const cwd = options.cwd ?? history.workspace.root;
      const session = new Session({
        id: location.id,
        held,
        history,
        cwd,
        onClose: (closed) => this.sessions.delete(closed),
      });
      this.sessions.add(session);
      return session;
    } catch (error) {
      held.release();
      throw error;
    }
  }
}
