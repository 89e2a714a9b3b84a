import { realpathSync, statSync } from "node:fs";
import { basename, dirname, isAbsolute, join, relative, resolve } from "node:path";
import { findTranscripts, ifReadable, readOrigin } from "../../catalog/reading/transcripts.js";
import { ifExists } from "../../disk/read.js";
import { BelayError, explain } from "../../errors.js";
import { isWithin } from "../../files/paths.js";
import { type Home, openHome } from "../../home/home.js";
import { findProjectRoot } from "../../home/project-root.js";
import { readClientHistory } from "../../session/claude-code/history.js";
import { IMPORTED } from "../../session/history/records.js";
import {
  projectFolders,
  projectPathOf,
  recordedProjectPath,
  type SessionLocation,
  sessionFile,
  sessionsIn,
} from "../../transcript/layout.js";
import { isMessage } from "../../transcript/records.js";
import { findRecord } from "../../transcript/scan.js";
import { findExactSession } from "../find-session.js";
import { assembleCopy, readCopy, type SubagentFile } from "../session-copy.js";
import { type ImportedSession, importCopy } from "./import-copy.js";
import type { ImportOptions, ImportResult } from "./index.js";

/** Imports the sessions of another home, Claude Code's or Belay's. One that fails does not stop the others. */
export async function importHome(
  home: Home,
  dir: string,
  options: ImportOptions,
  onlyFile?: string,
): Promise<ImportResult> {
  const { userHome, notify } = home.scope;
  const source = await openHome({ dir, readOnly: true, userHome, notify });
  if (isWithin(home.dir, source.dir))
    throw new BelayError("INVALID_INPUT", `${source.dir} is or holds the home that it would be imported into`);
  const sessions = chosenSessions(source, options.sessions).filter(({ file }) => !onlyFile || file === onlyFile);
  const subagents = subagentsBySession(source);
  const result: ImportResult = { sessions: [], failures: [] };
  try {
    for (const [index, session] of sessions.entries()) {
      options.onProgress?.({ done: index, total: sessions.length });
      try {
        const one = { ...session, subagents: subagents.get(session.file) ?? [] };
        if (findRecord(session.file, isMessage)) result.sessions.push(await importOne(home, source, one, options));
      } catch (thrown) {
        const error = explain(thrown);
        if (!(error instanceof BelayError) || error.code === "DISK_FULL") throw error;
        result.failures.push({ id: session.id, code: error.code, message: error.message });
      }
    }
  } finally {
    await source.close();
  }
  return result;
}

function chosenSessions(source: Home, prefixes: string[] = []): SessionLocation[] {
  const all = projectFolders(source.dir).flatMap(sessionsIn);
  const missing = prefixes.find((prefix) => !all.some(({ id }) => id.startsWith(prefix)));
  if (missing !== undefined) throw new BelayError("SESSION_NOT_FOUND", `No session "${missing}" in ${source.dir}`);
  return all.filter(({ id }) => prefixes.length === 0 || prefixes.some((prefix) => id.startsWith(prefix)));
}

/** By the session's file. In one pass, since version 2.0 leaves thousands that only their first record assigns. */
export function subagentsBySession({ dir, scope }: Home, onlyIn?: string): Map<string, SubagentFile[]> {
  const found = new Map<string, SubagentFile[]>();
  for (const { file, folder } of findTranscripts(dir, { notify: scope.notify })) {
    if (onlyIn !== undefined && folder !== onlyIn) continue;
    const origin = basename(file).startsWith("agent-")
      ? ifReadable(() => readOrigin({ file, folder }), scope.notify)
      : undefined;
    if (!origin?.agentId) continue;
    const owner = sessionFile(folder, origin.sessionId);
    found.set(owner, [...(found.get(owner) ?? []), { agentId: origin.agentId, file }]);
  }
  return found;
}

async function importOne(
  home: Home,
  source: Home,
  { subagents, ...session }: SessionLocation & { subagents: SubagentFile[] },
  options: ImportOptions,
): Promise<ImportedSession> {
  const stamp = stampOf([session, ...subagents].map(({ file }) => file));
  const here = findExactSession(home.dir, session.id);
  if (here && lastSource(here.file) === stamp)
    return { id: here.id, project: projectPathOf(here.file) ?? "", status: "unchanged", records: 0, diverged: false };

  const folder = folderNow(session, options);
  const known = here && projectPathOf(here.file);
  const found = findProjectRoot(folder, home.scope.userHome);
  const root = known ?? found;
  // A session that was imported to another path goes on there, whatever this import is told.
  const place = { root, folder: isWithin(folder, root) ? folder : (placeOf(here) ?? root) };
  const copy = recordedProjectPath(dirname(session.file))
    ? await readCopy(source, session.id, { withIgnored: true })
    : assembleCopy(source, session, { history: readClientHistory(session, place), subagents });
  return importCopy(home, copy, { ...place, source: stamp });
}

/** Transcripts only grow, so one with the same size and time has nothing new. */
function stampOf(files: string[]): string {
  const all = files.map((file) => statSync(file));
  return `${all.reduce((sum, { size }) => sum + size, 0)}:${all[0]?.mtimeMs}`;
}

function lastSource(file: string): unknown {
  return findRecord(file, ({ type }) => type === IMPORTED, { backward: true, containing: [IMPORTED] })?.source;
}

function placeOf(session: SessionLocation | undefined): string | undefined {
  return session && findRecord(session.file, ({ cwd }) => typeof cwd === "string")?.cwd;
}

/** Where the folder that the session began in lies on this machine. */
function folderNow({ file }: SessionLocation, { project, remap = {} }: ImportOptions): string {
  const recorded = projectPathOf(file);
  const began = recorded && isAbsolute(recorded) && !recorded.includes("\0") ? resolve(recorded) : undefined;
  const [rule] = Object.entries(remap)
    .map(([from, to]) => ({ from: resolve(from), to }))
    .filter(({ from }) => began && isWithin(began, from))
    .sort((a, b) => b.from.length - a.from.length);
  const folder = rule && began ? join(resolve(rule.to), relative(rule.from, began)) : (project ?? began);
  if (!folder) throw new BelayError("INVALID_INPUT", `${file} does not say where it ran; choose with --project`);
  return ifExists(() => realpathSync.native(folder)) ?? resolve(folder);
}
