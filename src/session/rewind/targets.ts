import { type Change, type FileEntry, type SkipReason, type State, sameState } from "../../files/entry.js";
import { ancestorsOf } from "../../files/paths.js";
import type { Present } from "../../files/present.js";
import { mergeThreeWay } from "../../files/text/merge.js";
import type { ConflictReason, Reversal } from "./types.js";

const NEW_FOLDER: State = { type: "folder", mode: 0o755 };

/** What each path should hold after a rewind. A conflicting path gets the state that forcing would give it. */
export class Targets {
  private readonly states = new Map<string, State>();
  private readonly doubts = new Map<string, ConflictReason>();
  readonly skipped = new Map<string, SkipReason>();

  constructor(readonly present: Present) {}

  /** @param reversals For one path, newest first. */
  reverse(path: string, reversals: Reversal[], { mayMerge = true } = {}): void {
    if (path.split("/").includes(".git")) {
      this.skip(path, "git");
      return;
    }
    const now = this.present.stateOf(path);
    let state = now;
    let conflict: ConflictReason | undefined;
    for (const { before, after, doubt } of withoutRoundTrips(reversals)) {
      // What a step left skipped is never removed. Only a backed-up file may go back over it, as a conflict.
      if (after?.type === "skipped" && state && state === now && (before === null || state.type !== "file")) {
        this.skip(path, after.reason);
        return;
      }
      const clean = this.takeBack(state, before, after, mayMerge);
      const next = clean === undefined ? before : clean;
      if (!sameState(state, next)) conflict ??= doubt ?? (clean === undefined ? "edited" : undefined);
      state = next;
    }
    const unsaved = [state, now].find((candidate) => candidate?.type === "skipped");
    if (unsaved?.type === "skipped") this.skip(path, unsaved.reason);
    else this.set(path, state, conflict);
  }

  /** The state with one change taken out of it; undefined if later edits are in the way. */
  private takeBack(state: State, before: State, after: State | undefined, mayMerge: boolean): State | undefined {
    if (after === undefined || sameState(state, after) || sameState(state, before)) return before;
    if (state?.type === "skipped" && after?.type === "skipped") return before;
    if (state?.type === "folder" && after?.type === "folder") return before?.type === "folder" ? state : before;
    if (state?.type === "folder" && before?.type === "folder") return state;
    if (!mayMerge || state?.type !== "file" || before?.type !== "file" || after?.type !== "file") return undefined;
    const hash = this.mergeContent(state, before, after);
    return hash === undefined
      ? undefined
      : { type: "file", hash, mode: state.mode === after.mode ? before.mode : state.mode };
  }

  private mergeContent(state: FileEntry, before: FileEntry, after: FileEntry): string | undefined {
    if (state.hash === after.hash || state.hash === before.hash) return before.hash;
    if (before.hash === after.hash) return state.hash;
    const { present } = this;
    const merged = mergeThreeWay(present.read(after.hash), present.read(state.hash), present.read(before.hash));
    return merged && present.hold(merged);
  }

  set(path: string, state: State, conflict?: ConflictReason): void {
    this.leave(path);
    if (sameState(state, this.present.stateOf(path))) return;
    this.states.set(path, state);
    if (conflict) this.doubts.set(path, conflict);
  }

  skip(path: string, reason: SkipReason): void {
    this.leave(path);
    this.skipped.set(path, reason);
  }

  private leave(path: string): void {
    this.states.delete(path);
    this.doubts.delete(path);
  }

  staysAsFolder(path: string): boolean {
    return this.finalState(path)?.type === "folder";
  }

  private finalState(path: string): State {
    return this.states.has(path) ? (this.states.get(path) as State) : this.present.stateOf(path);
  }

  /** Makes the targets fit together: every path has its folders, and no folder goes that still holds something. */
  fitTogether(): void {
    for (const [path, state] of [...this.states]) if (state) this.provideFolders(path);
    for (const path of [...this.states.keys()].sort().reverse()) {
      if (this.present.stateOf(path)?.type === "folder" && this.finalState(path)?.type !== "folder")
        this.emptyFolder(path);
    }
  }

  private provideFolders(path: string): void {
    for (const above of ancestorsOf(path)) {
      const planned = this.finalState(above);
      const now = this.present.stateOf(above);
      if (planned?.type === "folder") continue;
      if (now?.type === "skipped") {
        this.skip(path, now.reason);
        return;
      }
      if (planned && !this.doubts.has(path)) this.doubts.set(path, "edited");
      this.set(above, now?.type === "folder" ? now : NEW_FOLDER);
    }
  }

  private emptyFolder(folder: string): void {
    const staying = this.present.childrenOf(folder).filter((child) => this.finalState(child) !== null);
    if (staying.length === 0) return;
    if (this.finalState(folder) === null) {
      this.leave(folder);
      return;
    }
    // A file has to go where the folder is, so forcing removes all that it holds, provided that all can be saved.
    for (const path of staying) {
      const state = this.present.stateOf(path);
      const unsaved = path.endsWith("/.git")
        ? "git"
        : state?.type === "skipped"
          ? state.reason
          : this.skipped.get(path);
      if (unsaved) {
        this.skip(folder, unsaved);
        return;
      }
      if (state?.type === "folder") for (const child of this.present.childrenOf(path)) staying.push(child);
    }
    for (const path of staying) this.set(path, null);
    if (!this.doubts.has(folder)) this.doubts.set(folder, "edited");
  }

  changes(): Change[] {
    return [...this.states].map(([path, after]) => ({ path, before: this.present.stateOf(path), after }));
  }

  /** A folder's conflict is not worth naming beside that of a path inside it. */
  conflicts(): { path: string; reason: ConflictReason }[] {
    const spokenFor = new Set([...this.doubts.keys()].flatMap(ancestorsOf));
    const isOnlyFolder = (path: string): boolean =>
      [this.present.stateOf(path), this.finalState(path)].every((state) => !state || state.type === "folder");
    return [...this.doubts]
      .filter(([path]) => !(spokenFor.has(path) && isOnlyFolder(path)))
      .map(([path, reason]) => ({ path, reason }));
  }
}

/** Drops each run of changes that ends as it began with no edit by hand in between, such as a scratch file's. */
function withoutRoundTrips(newestFirst: Reversal[]): Reversal[] {
  const kept: Reversal[] = [];
  /** For each state that the present run has left a path in, where in `kept` that was. */
  let reached = new Map<string, number>();
  for (const reversal of newestFirst) {
    const { before, after } = reversal;
    const newer = kept.at(-1);
    if (after === undefined || !newer || !sameState(newer.before, after)) reached = new Map();
    if (after !== undefined) reached.set(keyOf(after), kept.length);
    kept.push(reversal);
    const start = reached.get(keyOf(before));
    // A database's unchanged member is listed by itself, to be compared with the present.
    if (start === undefined || start === kept.length - 1) continue;
    for (const dropped of kept.splice(start)) reached.delete(keyOf(dropped.after ?? null));
  }
  return kept;
}

function keyOf(state: State): string {
  return JSON.stringify(state);
}
