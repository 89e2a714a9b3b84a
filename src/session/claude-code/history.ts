// Claude Code keeps only what a file held before a turn. A step also needs what the turn left, or a rewind could not
// tell the turn's changes from later edits by hand.
import { basename, dirname, join, relative } from "node:path";
import { type Change, MODE_BITS, type State, sha256 } from "../../files/entry.js";
import { isPlainName, isPlainPath, isWithin, lstat, storedPath } from "../../files/paths.js";
import { isDenied, readWorkspaceFile } from "../../files/read-file.js";
import { MissingContent } from "../../files/store/store.js";
import { projectPathOf, type SessionLocation } from "../../transcript/layout.js";
import { findRecord } from "../../transcript/scan.js";
import { STEP, type StepResolved } from "../history/records.js";
import { Timeline } from "../history/timeline.js";
import type { PortableHistory } from "../portable.js";
import { TurnsInConversation } from "../rewind/turns.js";
import type { Reversal } from "../rewind/types.js";
import { type Backup, readEvidence, type TurnEvidence } from "./evidence.js";
import { asStored, textAfter, textBefore, withPlainEnds } from "./replay.js";

/** Starts the id of each step that is worked out here. */
export const BACKUP_STEP = "backup:";

const USUAL_MODE = 0o644;
const LARGEST_FILE = 256 * 1024 * 1024;
const LOST: State = { type: "skipped", reason: "unreadable", stamp: "" };
/** A transcript without any of these tells nothing about files. */
const SIGNS = ['"file-history-', '"file_path"', '"notebook_path"'];

export interface ClientHistoryOptions {
  /** The project that the steps' paths are relative to. */
  root: string;
  /** Where the folder that the session began in lies now: `root`, or one below it. */
  folder: string;
  /** A new timeline of the session, to be filled by the same pass over the file. */
  timeline?: Timeline;
}

/** A file's content: null if it did not exist, undefined if that is not known. */
type Content = Buffer | null | undefined;

interface OnDisk {
  bytes: Buffer;
  mode: number;
  changedAt: number;
}

/** The file history of a session in a Claude Code home, as one step for each turn and file. It only reads. */
export function readClientHistory(session: SessionLocation, options: ClientHistoryOptions): PortableHistory {
  const contents = new Map<string, Buffer>();
  const hasSigns = findRecord(session.file, () => true, { containing: SIGNS }) !== undefined;
  const records = hasSigns ? new Conversion(session, options, contents).steps() : [];
  const read = (hash: string): Buffer => {
    const bytes = contents.get(hash);
    if (!bytes) throw new MissingContent(hash, `Session ${session.id} has no backup ${hash}`);
    return bytes;
  };
  return { records, hashes: [...contents.keys()], read };
}

class Conversion {
  private readonly home: string;
  private readonly cwd: string;
  private readonly timeline: Timeline;

  constructor(
    private readonly session: SessionLocation,
    private readonly options: ClientHistoryOptions,
    private readonly contents: Map<string, Buffer>,
  ) {
    this.home = dirname(dirname(dirname(session.file)));
    this.cwd = projectPathOf(session.file) ?? options.folder;
    this.timeline = options.timeline ?? new Timeline(session.file);
  }

  steps(): StepResolved[] {
    const turns = readEvidence(this.timeline, this.cwd);
    // A transcript of Belay's that was copied here has its own steps.
    if (this.timeline.steps.size > 0) return [];
    const conversation = new TurnsInConversation(this.timeline);
    return turns.flatMap((evidence, index) =>
      changedPaths(evidence).flatMap((path): StepResolved[] => {
        const { turn } = evidence;
        const change = this.changeOf(path, evidence, turns[index + 1], conversation.has(turn));
        const stepId = `${BACKUP_STEP}${turn.uuid}:${storedPath(this.cwd, path)}`;
        return change ? [{ type: STEP, phase: "resolved", stepId, turn: turn.uuid, changes: [change as Change] }] : [];
      }),
    );
  }

  private changeOf(
    original: string,
    evidence: TurnEvidence,
    nextTurn: TurnEvidence | undefined,
    isActive: boolean,
  ): Reversal | undefined {
    const absolute = isWithin(original, this.cwd) ? join(this.options.folder, relative(this.cwd, original)) : original;
    const path = storedPath(this.options.root, absolute);
    // The client's plans are files in its own home, where Belay never writes.
    if (!isPlainPath(path) || isWithin(absolute, this.home)) return undefined;

    const now = readFile(absolute);
    const saved = this.read(evidence.backups.get(original));
    const next = this.read(nextTurn?.backups.get(original));
    const versions = [saved, next, now?.bytes].filter((bytes) => bytes !== undefined && bytes !== null);
    const edits = evidence.edits.get(original) ?? [];
    const before = contentBefore(original, evidence, saved, versions);
    const written = edits.length > 0 ? textAfter(edits, before?.toString()) : undefined;
    // A file whose last change fell within the turn holds what the turn left.
    const beganAt = Date.parse(evidence.turn.timestamp ?? "");
    const isAsLeft = now !== undefined && now.changedAt >= beganAt && now.changedAt <= evidence.endedAt;
    const known = written === undefined ? undefined : asStored(written, versions);
    const after = isAsLeft && isActive ? now.bytes : known;

    const wasTakenBack = !isActive && isSame(before, next);
    const isSure = edits.length > 0 || evidence.newlyTracked.has(original);
    const isUnchanged = isSame(before, after) || (!isSure && isSame(before, next));
    // Only a later snapshot or the file's time can show that a shell command changed a tracked file.
    if (wasTakenBack || isUnchanged || (!isSure && after === undefined && next === undefined)) return undefined;
    const mode = now?.mode ?? this.backupFile(evidence.backups.get(original))?.mode ?? USUAL_MODE;
    const change = { path, before: before === undefined ? LOST : this.stateOf(before, mode) };
    if (after !== undefined) return { ...change, after: this.stateOf(after, mode) };
    return { ...change, after: next === undefined ? undefined : this.stateOf(next, mode), doubt: "interrupted" };
  }

  private stateOf(bytes: Buffer | null, mode: number): State {
    if (bytes === null) return null;
    const hash = sha256(bytes);
    this.contents.set(hash, bytes);
    return { type: "file", hash, mode };
  }

  private read(backup: Backup | undefined): Content {
    return backup && ("text" in backup ? Buffer.from(backup.text) : this.backupFile(backup)?.bytes);
  }

  private backupFile(backup: Backup | undefined): OnDisk | undefined {
    if (!backup || !("name" in backup) || !isPlainName(backup.name)) return undefined;
    return readFile(join(this.home, "file-history", this.session.id, backup.name));
  }
}

function changedPaths({ backups, newlyTracked, edits, otherCalls }: TurnEvidence): string[] {
  const named = [...backups.keys()].filter((path) => isNamed(path, otherCalls));
  return [...new Set([...newlyTracked, ...edits.keys(), ...named])];
}

function isNamed(path: string, calls: string[]): boolean {
  const name = basename(path);
  return calls.some((call) => call.includes(name));
}

/** What the first edit found counts before the backup, which Claude Code 2.0 sometimes takes too late. */
function contentBefore(path: string, evidence: TurnEvidence, saved: Content, versions: Buffer[]): Content {
  const first = evidence.edits.get(path)?.[0];
  const found = first && textBefore(first);
  if (!first || found === undefined) return saved;
  const isLate = saved && withPlainEnds(saved.toString()) === textAfter([first], undefined);
  const mayHaveChanged = isNamed(path, evidence.otherCalls.slice(0, first.otherCallsBefore));
  if (saved !== undefined && mayHaveChanged && !isLate) return saved;
  return found === null ? null : asStored(found, versions);
}

function isSame(a: Content, b: Content): boolean {
  return a && b ? a.equals(b) : a === null && b === null;
}

/** Undefined unless a plain file of a sensible size can be read there. */
function readFile(path: string): OnDisk | undefined {
  try {
    const stats = lstat(path);
    if (!stats?.isFile() || stats.size > LARGEST_FILE) return undefined;
    // Its ctime, since any program can set an mtime back.
    return { bytes: readWorkspaceFile(path, stats.size), mode: stats.mode & MODE_BITS, changedAt: stats.ctimeMs };
  } catch (error) {
    if (isDenied(error)) return undefined;
    throw error;
  }
}
