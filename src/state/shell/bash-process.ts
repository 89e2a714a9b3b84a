import { spawn } from "node:child_process";
import { once } from "node:events";
import { constants } from "node:os";
import type { Duplex, Readable } from "node:stream";
import { setImmediate as nextTurn } from "node:timers/promises";
import { quietly } from "../../disk/write.js";
import { explain } from "../../errors.js";

export interface BashJob {
  args: string[];
  cwd: string;
  env: Record<string, string | undefined>;
  /** Sent on descriptor 3. */
  input: string;
  timeout: number;
  signal: AbortSignal | undefined;
  onOutput(text: string, stream: "stdout" | "stderr"): void;
}

export interface BashOutcome {
  /** 128 plus the signal's number if one ended it. */
  exitCode: number;
  stopped: "timeout" | "aborted" | undefined;
  /** What came back on descriptor 3. */
  report: Buffer;
}

/** How long a process has between SIGTERM and SIGKILL. */
const GRACE_MS = 1000;
/** How long to wait for the report's end, when a process that left the group holds its descriptor open. */
const DRAIN_MS = 100;
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Runs bash in a process group of its own, and ends that group before it returns. */
export async function runBash({ args, cwd, env, input, timeout, signal, onOutput }: BashJob): Promise<BashOutcome> {
  const child = spawn("bash", args, { cwd, env, detached: true, stdio: ["ignore", "pipe", "pipe", "pipe"] });
  await once(child, "spawn").catch((error) => Promise.reject(explain(error, "start bash")));
  const [stdout, stderr, channel] = child.stdio.slice(1) as [Readable, Readable, Duplex];
  const signalGroup = (name: NodeJS.Signals): void => quietly(() => process.kill(-(child.pid as number), name));
  const exited = once(child, "exit") as Promise<[number | null, NodeJS.Signals]>;
  const outputEnded = Promise.all([closed(stdout), closed(stderr)]);
  const reportEnded = closed(channel);

  let stop: (reason: BashOutcome["stopped"]) => void = () => {};
  const ended = new Promise<BashOutcome["stopped"]>((resolve, reject) => {
    stop = resolve;
    for (const [name, stream] of [["stdout", stdout] as const, ["stderr", stderr] as const]) {
      stream.setEncoding("utf8").on("data", (text: string) => {
        try {
          onOutput(text, name);
        } catch (error) {
          reject(error);
        }
      });
    }
  });
  const report: Buffer[] = [];
  channel.on("data", (chunk: Buffer) => report.push(chunk));
  const abort = (): void => stop("aborted");
  const timer = setTimeout(() => stop("timeout"), Math.min(timeout, LONGEST_TIMER_MS));
  signal?.addEventListener("abort", abort);
  if (signal?.aborted) abort();
  else channel.write(input);
  try {
    const stopped = await Promise.race([ended, exited.then(() => undefined)]);
    if (stopped) signalGroup("SIGTERM");
    // Also after a stop, because a process that bash was just starting misses the first signal.
    const leftoversTold = exited.then(() => signalGroup("SIGTERM"));
    await within(GRACE_MS, Promise.all([leftoversTold, outputEnded]));
    signalGroup("SIGKILL");
    const [code, endedBy] = await exited;
    await within(DRAIN_MS, reportEnded);
    return { exitCode: code ?? 128 + constants.signals[endedBy], stopped, report: Buffer.concat(report) };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener("abort", abort);
    // If onOutput threw, the group still runs. Closing the channel makes its watchdog end it.
    for (const stream of [stdout, stderr, channel]) stream.destroy();
  }
}

/** A broken pipe only means that the shell has gone, which its exit code tells. */
function closed(stream: Readable): Promise<void> {
  return new Promise((done) => stream.on("error", () => {}).once("close", done));
}

async function within(milliseconds: number, work: Promise<unknown>): Promise<void> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise((done) => {
    timer = setTimeout(done, milliseconds);
  });
  // After a busy spell timers fire first, so input that is already waiting gets one more turn.
  await Promise.race([work, late.then(() => nextTurn())]);
  clearTimeout(timer);
}
