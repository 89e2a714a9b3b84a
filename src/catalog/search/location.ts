import { join } from "node:path";
import { withLock } from "../../disk/lock.js";

export function indexFolder(cacheDir: string): string {
  return join(cacheDir, "search");
}

/** One process at a time uses the index. The wait has no end, because a first build takes as long as the history is. */
export function holdingIndex<T>(cacheDir: string, work: () => T | Promise<T>): Promise<T> {
  return withLock(join(cacheDir, "search.lock"), work, { wait: Number.POSITIVE_INFINITY });
}
