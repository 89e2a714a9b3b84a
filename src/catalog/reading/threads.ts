import { availableParallelism } from "node:os";
import { setImmediate as nextTurn, setTimeout as sleep } from "node:timers/promises";
import { MessageChannel, type MessagePort, receiveMessageOnPort, Worker, workerData } from "node:worker_threads";
import { bytesIn, type Piece } from "./pieces.js";

/** Below this, a thread takes longer to start than it saves. */
const BYTES_PER_HELPER = 32 << 20;
const MOST_HELPERS = 5;
/** How many results may wait for their turn, which bounds memory. */
const MOST_AHEAD = 64;
const LONGEST_TURN_MS = 25;

const [CLAIMED, DELIVERED] = [0, 1];

/** How much of the work that a request needs is done, in bytes of transcript. */
export interface ReadProgress {
  done: number;
  total: number;
}

export interface Job<Task, Result> {
  work: (task: Task) => Result;
  /** A module that calls `help(work)`. */
  helper: URL;
  onProgress: ((progress: ReadProgress) => void) | undefined;
}

/** Does each task on this thread or a helper, and yields the results in the order of the tasks. */
export async function* inParallel<Task extends Piece, Result>(
  tasks: Task[],
  { work, helper, onProgress }: Job<Task, Result>,
): AsyncGenerator<[Task, Result]> {
  const total = bytesIn(tasks);
  const counters = new Int32Array(new SharedArrayBuffer(8));
  const count = Math.min(availableParallelism() - 1, MOST_HELPERS, Math.floor(total / BYTES_PER_HELPER));
  // Helpers only help: when one fails, or its module was not shipped, this thread does what is missing.
  let hasFailed = false;
  const helpers = Array.from({ length: count }, () => {
    const { port1, port2: port } = new MessageChannel();
    const worker = new Worker(helper, { execArgv: [], workerData: { tasks, counters, port }, transferList: [port] });
    return { worker: worker.on("error", () => (hasFailed = true)), port: port1 };
  });

  const results = new Map<number, Result>();
  let done = 0;
  let turnEndsAt = Date.now() + LONGEST_TURN_MS;
  try {
    for (const [index, task] of tasks.entries()) {
      while (!results.has(index)) {
        const arrived = helpers.flatMap(({ port }) => receiveMessageOnPort(port) ?? []);
        for (const { message } of arrived) if (message.index >= index) results.set(message.index, message.result);
        if (arrived.length > 0) continue;
        if (Atomics.load(counters, CLAIMED) < Math.min(tasks.length, index + MOST_AHEAD)) {
          const own = Atomics.add(counters, CLAIMED, 1);
          if (tasks[own]) results.set(own, work(tasks[own]));
        } else if (hasFailed) results.set(index, work(task));
        else await sleep(1);
      }
      yield [task, results.get(index) as Result];
      results.delete(index);
      Atomics.store(counters, DELIVERED, index + 1);
      Atomics.notify(counters, DELIVERED);
      done += task.end - task.start;
      onProgress?.({ done, total });
      if (Date.now() < turnEndsAt) continue;
      await nextTurn();
      turnEndsAt = Date.now() + LONGEST_TURN_MS;
    }
  } finally {
    for (const { worker } of helpers) void worker.terminate();
  }
}

/** The other side of `inParallel`, run by a helper thread. */
export function help<Task, Result>(work: (task: Task) => Result): void {
  const { tasks, counters, port } = workerData as { tasks: Task[]; counters: Int32Array; port: MessagePort };
  for (let index = Atomics.add(counters, CLAIMED, 1); index < tasks.length; index = Atomics.add(counters, CLAIMED, 1)) {
    port.postMessage({ index, result: work(tasks[index] as Task) });
    for (let seen = Atomics.load(counters, DELIVERED); index - seen > MOST_AHEAD; ) {
      Atomics.wait(counters, DELIVERED, seen);
      seen = Atomics.load(counters, DELIVERED);
    }
  }
}
