import { dirname } from "node:path";
import { listSessions } from "../catalog/listing.js";
import { ifReadable } from "../catalog/reading/transcripts.js";
import type { Home, SessionInfo } from "../index.js";
import {
  projectFolders,
  projectPathOf,
  recordedProjectPath,
  type SessionLocation,
  sessionsIn,
} from "../transcript/layout.js";
import type { ProjectSummary } from "./protocol.js";

/** A home's sessions by project. Claude Code keeps two projects in one folder, and one project in two. */
export class Projects {
  /** By transcript, in folders that record no project. Where a session began never changes. */
  private readonly beganIn = new Map<string, string | undefined>();

  constructor(private readonly home: Home) {}

  list(): ProjectSummary[] {
    const projects = [...this.transcripts()].map(([path, files]) => ({ path, sessions: files.length }));
    return projects.sort((a, b) => a.path.localeCompare(b.path));
  }

  /** Newest first. */
  sessionsOf(project: string, limit: number): SessionInfo[] {
    return infoOf(this.home, this.transcripts().get(project) ?? [], limit);
  }

  private transcripts(): Map<string, SessionLocation[]> {
    const byProject = new Map<string, SessionLocation[]>();
    for (const folder of projectFolders(this.home.dir)) {
      const recorded = ifReadable(() => recordedProjectPath(folder));
      for (const session of ifReadable(() => sessionsIn(folder)) ?? []) {
        const path = recorded ?? this.startOf(session.file);
        if (path && !byProject.get(path)?.push(session)) byProject.set(path, [session]);
      }
    }
    return byProject;
  }

  private startOf(file: string): string | undefined {
    const path = this.beganIn.get(file) ?? ifReadable(() => projectPathOf(file));
    this.beganIn.set(file, path);
    return path;
  }
}

/** What a listing says of these sessions, newest first. Only their own folders are looked at. */
export function infoOf(home: Home, sessions: SessionLocation[], limit = sessions.length): SessionInfo[] {
  const files = new Set(sessions.map(({ file }) => file));
  const folders = new Set([...files].map(dirname));
  return listSessions([...folders], home.scope.cacheDir, { limit, filter: ({ file }) => files.has(file) });
}
