import { existsSync } from "node:fs";
import { basename } from "node:path";
import { type Change, type State, sha256 } from "../../files/entry.js";
import { absolutePath, lstat } from "../../files/paths.js";
import { readWorkspaceFile } from "../../files/read-file.js";
import type { ContentStore } from "../../files/store/store.js";
import { Trees } from "../../files/tree.js";
import { openStore } from "../../files/workspace.js";
import { journalFile } from "../../session/history/project-history.js";
import { Timeline } from "../../session/history/timeline.js";
import { plural } from "../../text.js";
import type { SessionLocation } from "../../transcript/layout.js";
import { ownerOf } from "../project-folder.js";
import { problem, reasonOf, tryRepair } from "./problem.js";
import type { Problem } from "./types.js";

const NAMED_PATHS = 3;

/** What a session's rewinds may read: checkpoints, and files named outright. */
interface Needs {
  roots: string[];
  files: { path: string; hash: string }[];
}

/** Checks one project's file history against its hashes. */
export class FileHistoryCheck {
  private readonly store: ContentStore;
  private readonly trees: Trees;
  /** For each object that was read, whether it is whole. */
  private readonly verdicts = new Map<string, boolean>();

  constructor(
    home: string,
    private readonly folder: string,
    private readonly repair: boolean,
  ) {
    this.store = openStore(home, basename(folder));
    this.trees = new Trees(this.store);
  }

  get checked(): number {
    return this.verdicts.size;
  }

  /** Reads every stored object, and then looks for what the sessions need. */
  async run(sessions: SessionLocation[], isWholeStore: boolean): Promise<Problem[]> {
    const { dir, looseHashes, packs } = this.store;
    const stored = isWholeStore ? [...looseHashes, ...packs.flatMap((pack) => pack.hashes())] : [];
    const damaged = new Set(stored.filter((hash) => !this.isWhole(hash) && this.store.has(hash)));
    const problems: Problem[] = [];
    // Sessions share most of their trees, so each is walked alone only if something is lost.
    if (this.lostOf(sessions.map(needsOf)).length > 0) {
      for (const session of sessions) problems.push(...(await this.checkSession(session, damaged)));
    }
    for (const hash of damaged) {
      const found = problem(
        "damaged-object",
        dir,
        `The stored object ${hash} does not match its hash; no session needs it now`,
      );
      if (this.repair) await tryRepair([found], () => this.store.shared(() => this.store.distrust(hash)));
      problems.push(found);
    }
    if (existsSync(journalFile(dir))) {
      problems.push(
        problem(
          "unfinished-rewind",
          journalFile(dir),
          "A rewind was cut off; `belay rewind` in the project finishes it",
        ),
      );
    }
    return problems;
  }

  private async checkSession(session: SessionLocation, unexplained: Set<string>): Promise<Problem[]> {
    const needs = needsOf(session);
    const lost = this.lostOf([needs]);
    if (lost.length === 0) return [];
    const places = this.placesOf(needs, new Set(lost));
    const problems: Problem[] = [];
    for (const hash of lost) {
      unexplained.delete(hash);
      const paths = [...(places.get(hash) ?? [])];
      const more = paths.length > NAMED_PATHS ? ` and ${plural(paths.length - NAMED_PATHS, "other")}` : "";
      const what =
        paths.length > 0
          ? `The backup of ${paths.slice(0, NAMED_PATHS).join(", ")}${more}`
          : "A checkpoint's list of files";
      const bytes = this.inWorkspace(hash, paths);
      const details = { sessionId: session.id, isRepairable: bytes !== undefined };
      const found = problem("missing-backup", this.store.dir, `${what} (${hash}) is missing or damaged`, details);
      if (this.repair && bytes) await tryRepair([found], () => this.saveAgain(hash, bytes));
      else if (this.repair) await this.store.shared(() => this.store.distrust(hash));
      problems.push(found);
    }
    return problems;
  }

  private saveAgain(hash: string, bytes: Buffer): Promise<void> {
    return this.store.shared(async () => {
      this.store.distrust(hash);
      await this.store.write((batch) => batch.add(bytes));
      this.verdicts.delete(hash);
    });
  }

  private lostOf(all: Needs[]): string[] {
    const hashes = new Set(all.flatMap(({ files }) => files.map(({ hash }) => hash)));
    const seen = new Set<string>();
    for (const root of all.flatMap(({ roots }) => roots))
      this.trees.collect(root, hashes, seen, { passOverLost: true });
    return [...hashes].filter((hash) => !this.isWhole(hash));
  }

  /** The paths at which each of the hashes was backed up. */
  private placesOf({ roots, files }: Needs, hashes: Set<string>): Map<string, Set<string>> {
    const inTrees = roots.flatMap((root, at) => orNothing(() => filesOf(this.trees.diff(roots[at - 1], root))) ?? []);
    const places = new Map<string, Set<string>>();
    for (const { path, hash } of [...files, ...inTrees]) {
      if (hashes.has(hash)) places.set(hash, (places.get(hash) ?? new Set<string>()).add(path));
    }
    return places;
  }

  /** The lost content, if one of the paths still has it. */
  private inWorkspace(hash: string, paths: string[]): Buffer | undefined {
    const root = ownerOf(this.folder);
    for (const path of root ? paths.map((path) => absolutePath(root, path)) : []) {
      const bytes = orNothing(() => (lstat(path)?.isFile() ? readWorkspaceFile(path, 0) : undefined));
      if (bytes && sha256(bytes) === hash) return bytes;
    }
    return undefined;
  }

  private isWhole(hash: string): boolean {
    const isWhole = this.verdicts.get(hash) ?? orNothing(() => this.store.read(hash)) !== undefined;
    this.verdicts.set(hash, isWhole);
    return isWhole;
  }
}

function needsOf({ file }: SessionLocation): Needs {
  const timeline = new Timeline(file).update();
  const roots: (string | undefined)[] = [];
  const changes: Change[][] = [];
  for (const { begin, end, resolved, beganAt } of timeline.steps.values()) {
    if (timeline.isExpired(beganAt)) continue;
    changes.push(resolved ?? []);
    // An imported step brings only what it changed.
    if (resolved || beganAt < timeline.importedAt) continue;
    roots.push(begin?.tree, end?.before, end?.after);
    changes.push(
      end?.changes ?? [],
      (begin?.backups ?? []).map(({ path, state }) => ({ path, before: state, after: null })),
    );
  }
  for (const { offset, changes: own } of timeline.rewinds.values()) if (!timeline.isExpired(offset)) changes.push(own);
  return { roots: [...new Set(roots)].filter((root) => typeof root === "string"), files: filesOf(changes.flat()) };
}

function filesOf(changes: Change[]): Needs["files"] {
  const fileAt = (path: string, state: State): Needs["files"] =>
    state?.type === "file" ? [{ path, hash: state.hash }] : [];
  return changes.flatMap(({ path, before, after }) => [...fileAt(path, before), ...fileAt(path, after)]);
}

/** Undefined if `work` fails in an expected way. */
function orNothing<T>(work: () => T): T | undefined {
  try {
    return work();
  } catch (error) {
    reasonOf(error);
    return undefined;
  }
}
