import fs from "node:fs";
import { promisify } from "node:util";

/**
 * Every call that changes the disk. Nothing else in Belay writes stored data or a workspace, so a test that
 * replaces these members can fail each call in turn, or forget whatever was not synced.
 */
export const sys = {
  open: (path: fs.PathLike, flags: string | number, mode?: number): number => fs.openSync(path, flags, mode),
  close: (fd: number): void => fs.closeSync(fd),
  /** May write fewer bytes than it was given. */
  write: (fd: number, bytes: Uint8Array, position: number | null): number =>
    fs.writeSync(fd, bytes, 0, bytes.length, position),
  syncData: (fd: number): void => fs.fdatasyncSync(fd),
  sync: (fd: number): void => fs.fsyncSync(fd),
  /** Runs on the thread pool: the kernel commits syncs that overlap in one go. */
  syncAsync: promisify(fs.fsync) as (fd: number) => Promise<void>,
  rename: (from: fs.PathLike, to: fs.PathLike): void => fs.renameSync(from, to),
  link: (from: fs.PathLike, to: fs.PathLike): void => fs.linkSync(from, to),
  symlink: (target: fs.PathLike, path: fs.PathLike): void => fs.symlinkSync(target, path),
  unlink: (path: fs.PathLike): void => fs.unlinkSync(path),
  mkdir: (path: fs.PathLike, mode: number): void => fs.mkdirSync(path, mode),
  rmdir: (path: fs.PathLike): void => fs.rmdirSync(path),
  chmod: (path: fs.PathLike, mode: number): void => fs.chmodSync(path, mode),
  chown: (path: fs.PathLike, uid: number, gid: number): void => fs.lchownSync(path, uid, gid),
};
