import fs from "node:fs";
import { basename, join } from "node:path";
import { ifExists } from "../../disk/read.js";
import { BelayError, explain } from "../../errors.js";
import { lastSessionId, projectPathOf, sessionFile } from "../../transcript/layout.js";
import { scanRecords } from "../../transcript/scan.js";
import { checksum } from "../cache-file.js";
import { type FileState, stampOf, stateIfFilled } from "./growth.js";

const SUFFIX = ".jsonl";
const AGENT = "agent-";
/** How far into a file its start time and session id are looked for. */
const OPENING_RECORDS = 50;

/** A session's or a subagent's transcript, as it was found. */
export interface Transcript {
  file: string;
  /** The folder of its project. */
  folder: string;
  stats: FileState;
}

/** Whose transcript it is. */
export interface Origin {
  sessionId: string;
  agentId?: string;
  /** Where the session began. */
  cwd: string;
  /** The time of the file's first dated record, in milliseconds. */
  startedAt: number;
  /** Whether its first records name another session, as those that a fork took over may. */
  isBorrowed: boolean;
}

export interface FindOptions {
  /** Called with each folder's path under `projects/`, before the folder is read. */
  onFolder?: (path: string) => void;
  /** Called with each symbolic link that is followed. */
  onLink?: (path: string) => void;
  /** Receives the reason for each folder that is left out. */
  notify?: (message: string) => void;
}

/** Every transcript of a home that is not empty, subagents' included. */
export function findTranscripts(home: string, { onFolder, onLink, notify }: FindOptions = {}): Transcript[] {
  const projects = join(home, "projects");
  const found: Transcript[] = [];
  const visit = (path: string, depth: number, folder: string): void => {
    onFolder?.(path);
    const absolute = path ? `${projects}/${path}` : projects;
    for (const entry of ifReadable(() => fs.readdirSync(absolute, { withFileTypes: true }), notify) ?? []) {
      const { name } = entry;
      const file = `${absolute}/${name}`;
      if (name.startsWith(".")) continue;
      if (entry.isSymbolicLink()) onLink?.(file);
      if (name.endsWith(SUFFIX) && (depth === 1 || (depth > 2 && name.startsWith(AGENT)))) {
        const stats = ifReadable(() => stateIfFilled(file), notify);
        if (stats) found.push({ file, folder, stats });
      } else if (depth === 2 ? name === "subagents" : entry.isDirectory() || (depth < 2 && entry.isSymbolicLink())) {
        visit(path ? `${path}/${name}` : name, depth + 1, folder || file);
      }
    }
  };
  visit("", 0, "");
  return found;
}

/** Equal digests mean that no transcript came, went or changed. */
export function digestOf(transcripts: Transcript[]): string {
  const stamps = new Float64Array(transcripts.length * 4);
  transcripts.forEach(({ stats }, at) => void stamps.set(stampOf(stats), at * 4));
  return checksum(transcripts.map(({ file }) => file).join("\0"), new Uint8Array(stamps.buffer)).toString("hex");
}

/** One file that is gone or cannot be read must not take the rest of a history with it. */
export function ifReadable<T>(work: () => T, notify?: (message: string) => void): T | undefined {
  try {
    return ifExists(work);
  } catch (thrown) {
    const error = explain(thrown);
    if (!(error instanceof BelayError) || error.code !== "IO_ERROR") throw error;
    if (!error.message.includes("(ENOENT)")) notify?.(`${error.message}. It is left out`);
    return undefined;
  }
}

export function readOrigin({ file, folder }: Pick<Transcript, "file" | "folder">): Origin {
  const opening: Partial<Origin> = {};
  let count = 0;
  for (const { record } of scanRecords(file)) {
    if (typeof record.sessionId === "string") opening.sessionId ??= record.sessionId;
    if (typeof record.cwd === "string") opening.cwd ??= record.cwd;
    opening.startedAt ||= timeOf(record);
    if ((opening.cwd && opening.startedAt && opening.sessionId) || ++count === OPENING_RECORDS) break;
  }
  const name = basename(file, SUFFIX);
  const agentId = name.startsWith(AGENT) ? name.slice(AGENT.length) : undefined;
  const [sideFolder, below] = file.slice(folder.length + 1).split("/");
  const sessionId = (agentId && (below ? sideFolder : lastSessionId(file))) || name;
  // A subagent may have been started after a `cd`.
  const sessionCwd = (): string | undefined =>
    ifReadable(() => projectPathOf(sessionFile(folder, basename(sessionId))));
  const cwd = (agentId || !opening.cwd ? sessionCwd() : undefined) ?? opening.cwd ?? "";
  const isBorrowed = (opening.sessionId ?? sessionId) !== sessionId;
  return { sessionId, agentId, cwd, startedAt: opening.startedAt ?? 0, isBorrowed };
}

/** In milliseconds; 0 for a record that has no usable time. */
export function timeOf({ timestamp }: { timestamp?: unknown }): number {
  return (typeof timestamp === "string" && Date.parse(timestamp)) || 0;
}
