import type { Progress } from "../../index.js";
import { plural } from "../../text.js";
import { ProgressLine } from "../output.js";

/** Shows a long checkpoint's progress on stderr. */
export function checkpointProgress(): (progress: Progress) => void {
  const line = new ProgressLine();
  return ({ phase, files, total = 0 }) => {
    if (phase === "done") line.clear();
    else if (phase === "finding") line.update(`Checkpoint: found ${plural(files, "file")}`);
    else line.update(`Checkpoint: saved ${Math.floor((files / total) * 100)}% of ${plural(total, "file")}`);
  };
}
