import fs from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { attempt, BelayError, codeOf } from "../errors.js";
import { ifExists, withFile } from "./read.js";
import { sys } from "./sys.js";
import { ensureFolder, PRIVATE_FILE, quietly } from "./write.js";

export interface LockOptions {
  /** Shared locks exclude only exclusive ones. */
  shared?: boolean;
  /** How long to wait for the holder, in milliseconds. Two minutes by default. */
  wait?: number;
}

export interface Lock {
  release(): void;
}

interface LockAddon {
  tryLock(fd: number, offset: number, length: number, isExclusive: boolean): void;
}

let addon: LockAddon | undefined;

/** By its path, since the package's own search for it takes longer than resuming a session. The version is pinned. */
function loadAddon(): LockAddon {
  const platform = `${process.platform}-${process.arch}`;
  const require = createRequire(import.meta.url);
  return require(
    join(dirname(require.resolve("fs-native-extensions")), "prebuilds", platform, "fs-native-extensions.node"),
  );
}

/** The kernel owns the lock: it ends when the descriptor is closed or the process dies. */
export function tryLockDescriptor(fd: number, shared = false): boolean {
  addon ??= loadAddon();
  try {
    addon.tryLock(fd, 0, 0, !shared);
    return true;
  } catch (error) {
    if (codeOf(error) === "EAGAIN") return false;
    throw error;
  }
}

/** Polls rather than blocks, because a blocked thread-pool thread could starve the holder in this same process. */
export async function lockDescriptor(fd: number, { shared, wait = 120_000 }: LockOptions = {}): Promise<boolean> {
  const deadline = Date.now() + wait;
  for (let pause = 1; !tryLockDescriptor(fd, shared); pause = Math.min(pause * 2, 16)) {
    if (Date.now() >= deadline) return false;
    await sleep(pause * (0.5 + Math.random()));
  }
  return true;
}

/** Locks a lock file. It is left in place afterwards: removing it would let two holders lock two different files. */
export async function acquireLock(path: string, options: LockOptions = {}): Promise<Lock> {
  ensureFolder(dirname(path));
  const fd = attempt(`lock ${path}`, () => sys.open(path, "a+", PRIVATE_FILE));
  try {
    if (await lockDescriptor(fd, options)) return { release: () => quietly(() => sys.close(fd)) };
    throw new BelayError("LOCK_TIMEOUT", `Another Belay process still holds ${path}; try again when it is done`);
  } catch (error) {
    quietly(() => sys.close(fd));
    throw error;
  }
}

export async function withLock<T>(path: string, work: () => T | Promise<T>, options?: LockOptions): Promise<T> {
  const lock = await acquireLock(path, options);
  try {
    return await work();
  } finally {
    lock.release();
  }
}

/** Whether anyone holds an exclusive lock on the file right now. */
export function isLocked(path: string): boolean {
  return ifExists(() => withFile(path, (fd) => !tryLockDescriptor(fd, true))) ?? false;
}

/** Whether `path` still names the open file. A file can be removed or replaced while its lock is awaited. */
export function isStillAt(path: string, fd: number): boolean {
  return ifExists(() => fs.statSync(path).ino) === fs.fstatSync(fd).ino;
}
