import { fstatSync } from "node:fs";
import { join } from "node:path";
import { AppendLog } from "../disk/append-log.js";
import { type Line, linesBackward } from "../disk/lines.js";
import { withLock } from "../disk/lock.js";
import { ifExists, listFolder, parseJson, withFile } from "../disk/read.js";
import { isTemporary, remove, replaceFile } from "../disk/write.js";
import { BelayError } from "../errors.js";
import { type HomeScope, requireWritable } from "../scope.js";
import { plural, truncate } from "../text.js";
import { updateHomeIndex } from "./home-index.js";

export interface NewPrompt {
  text: string;
  /** The project's real path. */
  project: string;
  sessionId?: string | undefined;
}

export interface PromptEntry extends NewPrompt {
  /** Milliseconds since 1970. */
  timestamp: number;
}

export interface HistoryQuery {
  project?: string | undefined;
  /** Only prompts that hold this text, in any case. */
  search?: string | undefined;
  /** 20 by default; 0 for all. */
  limit?: number | undefined;
}

/** A line of history.jsonl, in Claude Code's shape. */
interface StoredPrompt {
  project: string;
  sessionId?: string | undefined;
  timestamp: number;
  display: string;
}

const HISTORY = "history.jsonl";
const RECENT = { count: 20, length: 200 };
const NEWLINE = 0x0a;

export async function addPrompt(home: HomeScope, { text, project, sessionId }: NewPrompt): Promise<void> {
  if (typeof text !== "string" || typeof project !== "string") {
    throw new BelayError("INVALID_INPUT", "A prompt needs its text and its project's path");
  }
  if (!text.trim()) return;
  await locked(home, async (file) => {
    const timestamp = Date.now();
    const log = AppendLog.open(file);
    try {
      // The owner comes first, so that even a torn line can be removed with its project or session.
      log.append(`${JSON.stringify({ project, sessionId, timestamp, display: text, pastedContents: {} })}\n`);
      log.sync();
    } finally {
      log.close();
    }
    await updateHomeIndex(home, (index) => {
      const recent = { text: truncate(text, RECENT.length), project, sessionId, timestamp };
      const others = index.recentPrompts.filter((other) => other.text !== recent.text || other.project !== project);
      index.recentPrompts = [recent, ...others].slice(0, RECENT.count);
    });
  });
}

/** Newest first. Reads from the end, and no further than it must. */
export function readHistory(home: HomeScope, { project, search = "", limit = 20 }: HistoryQuery = {}): PromptEntry[] {
  const file = join(home.dir, HISTORY);
  const sought = search.toLowerCase();
  const found: PromptEntry[] = [];
  const damaged: number[] = [];
  eachLineFromEnd(file, ({ bytes: line, offset, isEnded }) => {
    const stored = parsePrompt(line);
    // The last line may still be on its way.
    if (!stored && isEnded && line.toString().trim()) damaged.push(offset);
    if (stored && (project ?? stored.project) === stored.project && stored.display.toLowerCase().includes(sought)) {
      const { display: text, sessionId, timestamp } = stored;
      found.push({ text, project: stored.project, sessionId, timestamp });
    }
    return limit === 0 || found.length < limit;
  });
  if (damaged.length > 0) {
    home.notify(`${file}: skipped ${plural(damaged.length, "damaged line")}, the last at byte ${damaged[0]}`);
  }
  return found;
}

/** Removes the prompts of some projects or sessions, from the history and from the index's recent ones. */
export async function removePrompts(home: HomeScope, field: "project" | "sessionId", values: string[]): Promise<void> {
  const doomed = new Set<unknown>(values);
  const ownerInTornLine = new RegExp(`"${field}":("(?:[^"\\\\]|\\\\.)*")`);
  await locked(home, async (file) => {
    rewrite(file, (line) => {
      const owner = parsePrompt(line)?.[field] ?? parseJson(ownerInTornLine.exec(line.toString())?.[1] ?? "null");
      return doomed.has(owner) ? undefined : line;
    });
    // A rewrite that was killed leaves a copy behind.
    for (const name of listFolder(home.dir)) {
      if (name.startsWith(`.${HISTORY}`) && isTemporary(name)) remove(join(home.dir, name));
    }
    await updateHomeIndex(home, (index) => {
      index.recentPrompts = index.recentPrompts.filter((prompt) => !doomed.has(prompt[field]));
    });
  });
}

/** Files a project's prompts under its new path. */
export async function moveProjectPrompts(home: HomeScope, from: string, to: string): Promise<void> {
  await locked(home, async (file) => {
    rewrite(file, (line) => {
      const stored = parsePrompt(line);
      return stored?.project === from ? Buffer.from(JSON.stringify({ ...stored, project: to })) : line;
    });
    await updateHomeIndex(home, ({ recentPrompts }) => {
      for (const prompt of recentPrompts) if (prompt.project === from) prompt.project = to;
    });
  });
}

function locked(home: HomeScope, work: (file: string) => Promise<void>): Promise<void> {
  requireWritable(home);
  return withLock(join(home.dir, "history.lock"), () => work(join(home.dir, HISTORY)));
}

/** Replaces each line with what `change` returns; undefined drops it. */
function rewrite(file: string, change: (line: Buffer) => Buffer | undefined): void {
  const newline = Buffer.of(NEWLINE);
  const parts: Buffer[] = [];
  let isChanged = false;
  eachLineFromEnd(file, ({ bytes: line }) => {
    const kept = change(line);
    isChanged ||= kept !== line;
    if (kept) parts.push(newline, Buffer.from(kept));
    return true;
  });
  if (isChanged) replaceFile(file, Buffer.concat(parts.reverse()));
}

function parsePrompt(line: Buffer): StoredPrompt | undefined {
  // After a power cut, a run of NULs may stand before an intact line.
  const stored = parseJson<StoredPrompt | null>(line.toString("utf8", line.lastIndexOf(0) + 1).trim());
  return typeof stored?.display === "string" ? stored : undefined;
}

/** Stops when `visit` returns false. */
function eachLineFromEnd(file: string, visit: (line: Line) => boolean): void {
  const read = (fd: number): void => {
    for (const line of linesBackward(fd, fstatSync(fd).size)) if (!visit(line)) return;
  };
  ifExists(() => withFile(file, read));
}
