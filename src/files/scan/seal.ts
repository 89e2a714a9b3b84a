import { setImmediate as nextTurn } from "node:timers/promises";
import { explain } from "../../errors.js";
import type { Entry, FileEntry } from "../entry.js";
import { childPath } from "../paths.js";
import { isDenied, readWorkspaceFile } from "../read-file.js";
import type { Batch } from "../store/batch.js";
import { encodeTree } from "../tree.js";
import type { Folder } from "./folder.js";
import { copyStamp, STAMP_SIZE, stampedSize } from "./stamps.js";
import { type Draft, markUnreadable } from "./survey.js";

const REPORT_EVERY = 512;
const SCRATCH_SIZE = 256 * 1024;

/** The second half of a checkpoint: stores the new content, then the trees that name it. */
export async function seal(
  root: string,
  drafts: Draft[],
  batch: Batch,
  onProgress: (files: number) => void,
): Promise<void> {
  await storeFiles(root, drafts, batch, onProgress);
  for (const draft of drafts) await storeTree(draft, batch);
}

async function storeFiles(
  root: string,
  drafts: Draft[],
  batch: Batch,
  onProgress: (files: number) => void,
): Promise<void> {
  const scratch = Buffer.allocUnsafe(SCRATCH_SIZE);
  let done = 0;
  for (const draft of drafts) {
    for (const index of draft.unread) {
      const path = childPath(root, childPath(draft.folder.path, draft.folder.names[index] as string));
      let bytes: Buffer;
      try {
        bytes = readWorkspaceFile(path, stampedSize(draft.folder.stamps, index), scratch);
      } catch (error) {
        const isGone = ["ENOENT", "ENOTDIR", "ELOOP", "EISDIR"].includes((error as NodeJS.ErrnoException).code ?? "");
        if (!isGone && !isDenied(error)) throw explain(error, `read ${path}`);
        draft.entries[index] = isGone ? undefined : markUnreadable(draft, index, false);
        continue;
      }
      (draft.entries[index] as FileEntry).hash = await batch.add(bytes);
      if (++done % REPORT_EVERY > 0) continue;
      onProgress(done);
      await nextTurn();
    }
  }
}

async function storeTree({ folder, entries: drafted, old }: Draft, batch: Batch): Promise<void> {
  if (drafted.includes(undefined)) dropVanished(folder, drafted);
  const entries = drafted.filter((entry) => entry !== undefined);
  for (const [index, entry] of entries.entries()) {
    if (entry.type === "folder" && !entry.tree) entry.tree = folder.children.get(folder.names[index] as string)?.hash;
  }
  folder.entries = entries;
  const isSame = (entry: Entry, index: number): boolean => {
    const before = old?.entries?.[index] ?? null;
    if (folder.names[index] !== old?.names[index]) return false;
    return entry === before || JSON.stringify(entry) === JSON.stringify(before);
  };
  const isUnchanged = old?.names.length === entries.length && entries.every(isSame);
  folder.hash = isUnchanged ? old.hash : await batch.add(encodeTree(folder.names, entries));
}

function dropVanished(folder: Folder, entries: (Entry | undefined)[]): void {
  const kept = [...entries.keys()].filter((index) => entries[index]);
  const stamps = new Float64Array(kept.length * STAMP_SIZE);
  for (const [to, from] of kept.entries()) copyStamp(folder.stamps, from, stamps, to);
  folder.names = kept.map((index) => folder.names[index] as string);
  folder.stamps = stamps;
}
