import { existsSync, statSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { ifExists, listFolder, readJson } from "../disk/read.js";
import { BelayError } from "../errors.js";
import { findRecord } from "./scan.js";

const LONGEST_NAME = 200;
const SUFFIX = ".jsonl";

/** Where one session is stored. */
export interface SessionLocation {
  id: string;
  file: string;
}

/** A project's folder name, as Claude Code 2.1 forms it. Different paths can give the same name. */
export function encodeProjectPath(path: string): string {
  const name = path.replace(/[^A-Za-z0-9]/g, "-");
  if (name.length <= LONGEST_NAME) return name;
  let hash = 0;
  for (let index = 0; index < path.length; index++) hash = (hash * 31 + path.charCodeAt(index)) | 0;
  return `${name.slice(0, LONGEST_NAME)}-${Math.abs(hash).toString(36)}`;
}

export function projectFolders(home: string): string[] {
  const projects = join(home, "projects");
  return listFolder(projects).map((name) => join(projects, name));
}

/** The path that Belay recorded for a project's folder. Claude Code records none. */
export function recordedProjectPath(folder: string): string | undefined {
  const path = readJson<{ path?: unknown } | null>(join(folder, "project.json"))?.path;
  return typeof path === "string" ? path : undefined;
}

/** The folder that a session's project lies in: the recorded one, else where the session began. */
export function projectPathOf(file: string): string | undefined {
  const hasCwd = (record: { cwd?: unknown }): boolean => typeof record.cwd === "string";
  return recordedProjectPath(dirname(file)) ?? findRecord(file, hasCwd, { containing: ['"cwd"'] })?.cwd;
}

export function sessionsIn(folder: string): SessionLocation[] {
  return listFolder(folder)
    .filter((name) => name.endsWith(SUFFIX) && !name.startsWith("agent-") && !name.startsWith("."))
    .map((name) => ({ id: name.slice(0, -SUFFIX.length), file: `${folder}/${name}` }));
}

export function sessionFile(folder: string, id: string): string {
  return join(folder, id + SUFFIX);
}

/** Session ids become file names. */
export function isValidSessionId(id: string): boolean {
  return /^[A-Za-z0-9][\w.-]{0,127}$/.test(id) && !id.startsWith("agent-") && id !== "project.json";
}

/** The folder of a session's side files, such as large tool results. */
export function sideFolder(file: string): string {
  return file.slice(0, -SUFFIX.length);
}

export function subagentFile(file: string, agentId: string): string {
  return join(dirname(file), `agent-${agentId}${SUFFIX}`);
}

/** The last, because Claude Code 2.0 starts an agent under a passing id when it resumes a session. */
export function lastSessionId(agentFile: string): string | undefined {
  return findRecord(agentFile, ({ sessionId }) => typeof sessionId === "string", { backward: true })?.sessionId;
}

/** A session's subagent transcripts: beside it (Belay, Claude Code 2.0) or in its side folder (2.1). */
export function subagentsOf({ id, file }: SessionLocation): { agentId: string; file: string }[] {
  const inFolder = (folder: string): string[] =>
    listFolder(folder)
      .filter((name) => name.startsWith("agent-") && name.endsWith(SUFFIX))
      .map((name) => join(folder, name));
  const beside = inFolder(dirname(file)).filter((agent) => lastSessionId(agent) === id);
  return [...beside, ...inFolder(join(sideFolder(file), "subagents"))].map((agent) => ({
    agentId: basename(agent, SUFFIX).slice("agent-".length),
    file: agent,
  }));
}

/** Finds a session in any project by its id, or by a prefix that only one id has. */
export function locateSession(home: string, idOrPrefix: string): SessionLocation {
  const folders = typeof idOrPrefix === "string" && isValidSessionId(idOrPrefix) ? projectFolders(home) : [];
  const exact = folders.map((folder) => sessionFile(folder, idOrPrefix)).filter((file) => existsSync(file));
  // Claude Code can leave an empty file of the same name in another project.
  const size = (file: string): number => ifExists(() => statSync(file).size) ?? 0;
  const [file] = exact.sort((a, b) => size(b) - size(a));
  if (file) return { id: idOrPrefix, file };

  const matches = folders.flatMap(sessionsIn).filter(({ id }) => id.startsWith(idOrPrefix));
  if (matches.length > 1) {
    const some = matches.slice(0, 3).map(({ id }) => id);
    throw new BelayError(
      "AMBIGUOUS_ID",
      `${matches.length} sessions start with "${idOrPrefix}", such as ${some.join(", ")}; give more of the id`,
    );
  }
  if (!matches[0])
    throw new BelayError(
      "SESSION_NOT_FOUND",
      `No session "${idOrPrefix}" in ${home}; \`belay sessions --all\` lists them`,
    );
  return matches[0];
}

/** Whether a folder's name is that of this path or of one below it. */
export function mayHoldSessionsOf(folder: string, path: string): boolean {
  return basename(folder).startsWith(encodeProjectPath(path).slice(0, LONGEST_NAME));
}
