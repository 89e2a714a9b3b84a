import { join } from "node:path";
import { remove, syncFolder } from "../../disk/write.js";
import { codeOf } from "../../errors.js";
import type { Pack } from "./pack.js";
import { PackWriter } from "./pack-writer.js";
import { type ContentStore, MissingContent } from "./store.js";

const SMALL_PACK = 1024 * 1024;
const MOST_SMALL_PACKS = 64;

/**
 * Every new process opens every pack, so the small ones that steps leave are merged now and then. The shared lock is
 * enough, since no object is ever absent. Returns whether packs may have gone.
 */
export async function mergeSmallPacks(store: ContentStore): Promise<boolean> {
  const small = (): Pack[] => store.packs.filter((pack) => pack.storedBytes < SMALL_PACK);
  if (small().length <= MOST_SMALL_PACKS) return false;
  try {
    store.refresh();
    if (small().length > MOST_SMALL_PACKS) await repack(store, small(), () => true);
  } catch (error) {
    // Nothing depends on a merge, so a full disk only puts it off.
    if (!codeOf(error)) throw error;
  }
  return true;
}

/** Removes every object that is not in `kept`, from inside packs too, and tells if there was any. The caller holds the exclusive lock. */
export async function retainOnly(store: ContentStore, kept: ReadonlySet<string>): Promise<boolean> {
  const loose = store.looseHashes.filter((hash) => !kept.has(hash));
  const packs = store.packs.filter((pack) => pack.hashes().some((hash) => !kept.has(hash)));
  if (loose.length + packs.length === 0) return false;
  store.startGeneration();
  // What needs no copying goes first, which makes room on a full disk.
  for (const hash of loose) remove(join(store.dir, hash));
  const isNeeded = (pack: Pack): boolean => pack.hashes().some((hash) => kept.has(hash));
  for (const pack of packs) if (!isNeeded(pack)) remove(pack.path);
  await repack(store, packs.filter(isNeeded), (hash) => kept.has(hash));
  return true;
}

/** Copies the wanted objects to one new pack and only then removes the old ones. A damaged pack is left as it is. */
async function repack(store: ContentStore, packs: Pack[], isWanted: (hash: string) => boolean): Promise<void> {
  if (packs.length > 0) {
    const writer = new PackWriter(store.dir);
    const copied: Pack[] = [];
    try {
      for (const pack of packs) if (await copyObjects(store, pack.hashes().filter(isWanted), writer)) copied.push(pack);
      const merged = await writer.finish();
      syncFolder(store.dir);
      for (const { path } of copied) if (path !== merged.path) remove(path);
    } catch (error) {
      writer.abandon();
      throw error;
    }
  }
  store.refresh();
}

async function copyObjects(store: ContentStore, hashes: string[], writer: PackWriter): Promise<boolean> {
  try {
    for (const hash of hashes) if (!writer.has(hash)) await writer.add(hash, store.read(hash));
    return true;
  } catch (error) {
    if (error instanceof MissingContent) return false;
    throw error;
  }
}
