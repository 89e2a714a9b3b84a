import { byPath, type Change, type State } from "../../files/entry.js";
import { ancestorsOf } from "../../files/paths.js";
import type { ContentSource } from "../../files/store/store.js";
import { makePatch, type Patch } from "../../files/text/patch.js";
import type { FileChange } from "./types.js";

/** Changes as people read them. A folder is listed only where none of its files speaks for it. */
export function describeChanges(changes: Change[], content: ContentSource): FileChange[] {
  const spokenFor = new Set(changes.flatMap(({ path }) => ancestorsOf(path)));
  const isFolder = (state: State): boolean => state?.type === "folder";
  const isImplied = ({ path, before, after }: Change): boolean =>
    spokenFor.has(path) && (before === null ? isFolder(after) : after === null && isFolder(before));
  return changes
    .filter((change) => !isImplied(change))
    .sort(byPath)
    .map((change) => describe(change, content));
}

function describe(change: Change, content: ContentSource): FileChange {
  const { path, before, after } = change;
  let made: Patch | undefined;
  const patch = (): Patch => {
    made ??= makePatch(change, content);
    return made;
  };
  return {
    path,
    kind: before === null ? "added" : after === null ? "deleted" : "modified",
    type: ([after, before].find((state) => state && state.type !== "folder")?.type ?? "folder") as FileChange["type"],
    get patch(): string {
      return patch().text;
    },
    get linesAdded(): number {
      return patch().linesAdded;
    },
    get linesRemoved(): number {
      return patch().linesRemoved;
    },
    get isBinary(): boolean {
      return patch().isBinary;
    },
  };
}
