import type { ReadProgress } from "../../index.js";
import { formatBytes, ProgressLine } from "../output.js";

/** Runs `work` and shows on stderr how far it has read, if it takes long. */
export async function withProgress<T>(
  activity: string,
  work: (onProgress: (progress: ReadProgress) => void) => Promise<T>,
): Promise<T> {
  const line = new ProgressLine();
  try {
    return await work(({ done, total }) =>
      line.update(`${activity}: ${Math.floor((done / total) * 100)}% of ${formatBytes(total)}`),
    );
  } finally {
    line.clear();
  }
}
