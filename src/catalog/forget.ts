import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { listFolder } from "../disk/read.js";
import { isTemporary, remove } from "../disk/write.js";
import type { HomeScope } from "../scope.js";
import { listingCacheFile } from "./listing.js";
import { holdingIndex, indexFolder } from "./search/location.js";
import { ledgerFile } from "./usage/ledger.js";

/**
 * Leaves nothing of these transcripts in any cache. Call it once they are removed. The search index goes as a whole,
 * since words and free pages are shared among sessions; the next search builds it again.
 */
export async function forgetSessions({ cacheDir }: HomeScope, files: string[]): Promise<void> {
  if (!cacheDir || files.length === 0) return;
  for (const folder of new Set(files.map(dirname))) remove(listingCacheFile(cacheDir, folder));
  const listings = dirname(listingCacheFile(cacheDir, ""));
  for (const name of listFolder(listings).filter(isTemporary)) remove(join(listings, name));
  remove(dirname(ledgerFile(cacheDir)));
  const index = indexFolder(cacheDir);
  if (existsSync(index)) await holdingIndex(cacheDir, () => remove(index));
}
