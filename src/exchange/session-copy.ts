import { closeSync, fstatSync, openSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { linesForward } from "../disk/lines.js";
import { isLocked } from "../disk/lock.js";
import { listFolder } from "../disk/read.js";
import { isTemporary } from "../disk/write.js";
import { attempt } from "../errors.js";
import { lstat } from "../files/paths.js";
import type { Home } from "../home/home.js";
import type { PortableHistory } from "../session/portable.js";
import { plural } from "../text.js";
import { locateSession, projectPathOf, type SessionLocation, sideFolder, subagentsOf } from "../transcript/layout.js";
import { idOf } from "../transcript/link.js";
import { type Damage, isMessage, type TranscriptRecord } from "../transcript/records.js";
import { findRecord, type Located, parseLine } from "../transcript/scan.js";
import { withLine } from "./lines.js";

/** A session on its way from one home to another. Everything large is read only when it is asked for. */
export interface SessionCopy {
  id: string;
  /** The project's path where the session comes from. */
  root: string;
  /** The transcript's records in order, and then those of `review.portable()`. */
  records: Iterable<TranscriptRecord>;
  /** The file content that the records name, by SHA-256. */
  content?: { hashes: Iterable<string>; read(hash: string): Buffer | Promise<Buffer> };
  subagents?: { agentId: string; records: Iterable<TranscriptRecord> }[];
  files?: SideFile[];
}

export interface SideFile {
  kind: "tool-result" | "subagent-meta" | "todos" | "plan";
  /** A file's name; for todos, the id of the agent that they belong to. A plan needs none. */
  name: string;
  /** In milliseconds. */
  modifiedAt: number;
  read(): Buffer | Promise<Buffer>;
}

export interface CopyOptions {
  /** Also the content of git-ignored files, private settings and files outside the project. */
  withIgnored?: boolean;
}

/** Reads a session of any home, without holding it. */
export async function readCopy(home: Home, id: string, { withIgnored }: CopyOptions = {}): Promise<SessionCopy> {
  const session = locateSession(home.dir, id);
  // The records stop where the history was read, so that no step of a running session travels without its content.
  const size = lstat(session.file)?.size;
  const review = await home.review(session.id);
  const history = await review.portable({ withIgnored, withUnfinished: !isLocked(session.file) });
  return assembleCopy(home, session, { history, size, subagents: subagentsOf(session) });
}

export interface SubagentFile {
  agentId: string;
  file: string;
}

interface Parts {
  history: PortableHistory;
  subagents: SubagentFile[];
  size?: number;
}

export function assembleCopy(home: Home, session: SessionLocation, { history, subagents, size }: Parts): SessionCopy {
  const { notify } = home.scope;
  return {
    id: session.id,
    root: projectPathOf(session.file) ?? "",
    records: {
      *[Symbol.iterator]() {
        yield* intactRecords(session.file, notify, size);
        yield* history.records;
      },
    },
    content: history,
    subagents: subagents.map(({ agentId, file }) => ({
      agentId,
      records: { [Symbol.iterator]: () => intactRecords(file, notify) },
    })),
    files: sideFilesOf(home, session, subagents),
  };
}

export function sideFilesOf(home: Home, session: SessionLocation, subagents: SubagentFile[]): SideFile[] {
  const agentIds = subagents.map(({ agentId }) => agentId);
  return [...filesBeside(session), ...todoFiles(home, session.id, agentIds), ...planFiles(home, session)];
}

/** A message without a uuid is named by its offset, which is another one in a copy. */
export function withUuid(located: Located): TranscriptRecord {
  const { record } = located;
  return isMessage(record) && typeof record.uuid !== "string" ? { ...record, uuid: idOf(located) } : record;
}

export function reportDamage(damage: Damage[], notify: (message: string) => void): void {
  const [first] = damage;
  if (first)
    notify(`Left out ${plural(damage.length, "damaged place")} of ${first.file}, the first at byte ${first.offset}`);
}

function* intactRecords(file: string, notify: (message: string) => void, size?: number): Generator<TranscriptRecord> {
  const damage: Damage[] = [];
  const fd = attempt(`read ${file}`, () => openSync(file, "r"));
  try {
    for (const line of linesForward(fd, 0, size ?? fstatSync(fd).size)) {
      for (const located of parseLine(line, file, damage)) {
        const { record, length } = located;
        if (length === line.bytes.length) withLine(record, Buffer.from(line.bytes));
        yield withUuid(located);
      }
    }
  } finally {
    closeSync(fd);
  }
  reportDamage(damage, notify);
}

function sideFile(kind: SideFile["kind"], name: string, path: string): SideFile[] {
  const stats = lstat(path);
  return stats?.isFile() ? [{ kind, name, modifiedAt: stats.mtimeMs, read: () => readFileSync(path) }] : [];
}

export function filesBeside({ file }: SessionLocation): SideFile[] {
  const inFolder = (kind: SideFile["kind"], folder: string, suffix = ""): SideFile[] =>
    listFolder(join(sideFolder(file), folder))
      .filter((name) => name.endsWith(suffix) && !isTemporary(name))
      .flatMap((name) => sideFile(kind, name, join(sideFolder(file), folder, name)));
  return [...inFolder("tool-result", "tool-results"), ...inFolder("subagent-meta", "subagents", ".meta.json")];
}

function todoFiles(home: Home, id: string, agentIds: string[]): SideFile[] {
  const lists = [id, ...agentIds].flatMap((agent) =>
    sideFile("todos", agent, join(home.dir, "todos", `${id}-agent-${agent}.json`)),
  );
  // Claude Code 2.1 keeps a file for each task instead.
  const tasks = lists.length === 0 ? lstat(join(home.dir, "tasks", id)) : undefined;
  const read = async (): Promise<Buffer> => Buffer.from(JSON.stringify(await home.state.todos(id)));
  return tasks ? [{ kind: "todos", name: id, modifiedAt: tasks.mtimeMs, read }] : lists;
}

/** Belay names a plan after its session, and Claude Code after the records' `slug`. */
function planFiles(home: Home, { id, file }: SessionLocation): SideFile[] {
  const plan = (name: string): SideFile[] => sideFile("plan", "", join(home.dir, "plans", `${basename(name)}.md`));
  const own = plan(id);
  if (own.length > 0 || !home.scope.readOnly || !lstat(join(home.dir, "plans"))) return own;
  const slug = findRecord(file, (record) => typeof record.slug === "string", {
    backward: true,
    containing: ['"slug"'],
  });
  return slug ? plan(slug.slug as string) : [];
}
