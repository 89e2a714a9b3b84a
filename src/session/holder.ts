import { hostname } from "node:os";
import { basename, join } from "node:path";
import { AppendLog } from "../disk/append-log.js";
import { isLocked, isStillAt, lockDescriptor } from "../disk/lock.js";
import { readJson } from "../disk/read.js";
import { quietly, remove, replaceFile } from "../disk/write.js";
import { BelayError } from "../errors.js";
import type { SessionLocation } from "../transcript/layout.js";

/** Long enough to outlast a reader that only checks whether the session is held. */
const SHORTEST_WAIT_MS = 50;

export interface Holder {
  pid: number;
  host: string;
  program: string;
  since: string;
}

export class SessionBusyError extends BelayError {
  constructor(
    readonly sessionId: string,
    /** Undefined if the holder could not write its name. */
    readonly holder: Holder | undefined,
  ) {
    const who = holder
      ? `process ${holder.pid} (${holder.program} on ${holder.host}, since ${holder.since})`
      : "another process";
    super(
      "SESSION_BUSY",
      `Session ${sessionId} is open in ${who}. Close it there, or continue in a copy: belay fork ${sessionId}`,
    );
  }
}

/** The one writer's hold on a transcript. */
export interface HeldTranscript {
  log: AppendLog;
  release(): void;
}

function holderFile(home: string, id: string): string {
  return join(home, "locks", `${id}.holder`);
}

/** The lock is the kernel's, on the transcript itself. The holder's file only gives it a name. */
export async function holdTranscript(
  home: string,
  { id, file }: SessionLocation,
  { create = false, wait = 0 } = {},
): Promise<HeldTranscript> {
  const log = AppendLog.open(file, { create });
  const named = holderFile(home, id);
  try {
    if (!(await lockDescriptor(log.fd, { wait: Math.max(wait, SHORTEST_WAIT_MS) })))
      throw new SessionBusyError(id, readJson<Holder>(named));
    if (!isStillAt(file, log.fd))
      throw new BelayError("SESSION_NOT_FOUND", `Session ${id} was moved or removed just now`);
  } catch (error) {
    log.close();
    throw error;
  }
  const program = basename(process.argv[1] ?? process.argv0);
  const holder: Holder = { pid: process.pid, host: hostname(), program, since: new Date().toISOString() };
  quietly(() => {
    // A dead holder's name goes first, because ext4 flushes a file that is renamed over another.
    remove(named);
    replaceFile(named, JSON.stringify(holder), { sync: "none" });
  });
  return {
    log,
    release(): void {
      quietly(() => remove(named));
      log.close();
    },
  };
}

/** Runs `work` as the session's writer, without reading its conversation. */
export async function whileHolding<T>(
  home: string,
  session: SessionLocation,
  work: (log: AppendLog) => T | Promise<T>,
): Promise<T> {
  const { log, release } = await holdTranscript(home, session);
  try {
    return await work(log);
  } finally {
    release();
  }
}

export function isHeldBy(home: string, { id, file }: SessionLocation, pid: number): boolean {
  return readJson<Holder>(holderFile(home, id))?.pid === pid && isLocked(file);
}
