import { codeOf } from "../../errors.js";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

/**
 * Lets the agent end its commands and close its session when it is told to stop or its terminal goes away. The same
 * signal again ends the process at once.
 */
export function onStopSignal(stop: (signal: NodeJS.Signals) => void): () => void {
  for (const signal of SIGNALS) process.once(signal, stop);
  // Each use of a closed terminal fails, and so would each attempt to report that.
  for (const stream of [process.stdin, process.stdout, process.stderr].filter(({ isTTY }) => isTTY)) {
    stream.removeAllListeners("error").on("error", (error) => {
      if (codeOf(error) !== "EIO") throw error;
      stop("SIGHUP");
    });
  }
  return () => {
    for (const signal of SIGNALS) process.off(signal, stop);
  };
}
