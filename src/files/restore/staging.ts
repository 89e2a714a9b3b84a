import type { Stats } from "node:fs";
import { ifExists } from "../../disk/read.js";
import { sys } from "../../disk/sys.js";
import { PRIVATE_FILE, writeAll } from "../../disk/write.js";
import { explain } from "../../errors.js";
import type { Change } from "../entry.js";
import { absolutePath, ancestorsOf, childPath, lstat, native } from "../paths.js";
import type { Present } from "../present.js";

const SYNCS_IN_FLIGHT = 32;
const OWNER_WRITES = 0o300;

/** A restore as its journal describes it: enough to finish it, or to clear it away, in another process. */
export interface Restore {
  changes: Change[];
  /** For each path that gets new content: the temporary file that holds it until it is renamed into place. */
  staged: [path: string, temporary: string][];
  /** Read-only folders that are opened for the restore, and the modes that they get back. */
  opened: [folder: string, mode: number][];
}

export function describeRestore(id: string, changes: Change[], present: Present): Restore {
  const staged: Restore["staged"] = [];
  const opened = new Map<string, number>();
  for (const { path, before, after } of changes) {
    // The nearest folder that exists is on the same file system, and stays, since the path needs it.
    const folder =
      ancestorsOf(path).find((above) => present.stateOf(above)?.type === "folder") ?? (path.startsWith("/") ? "/" : "");
    const mode = present.statsOf(folder)?.mode ?? OWNER_WRITES;
    if ((mode & OWNER_WRITES) !== OWNER_WRITES) opened.set(folder, mode & 0o7777);
    const hasContent = before?.type === "file" && after?.type === "file" && before.hash === after.hash;
    if (after?.type === "link" || (after?.type === "file" && !hasContent)) {
      staged.push([path, childPath(folder, `.belay-${id.slice(0, 8)}-${staged.length}.tmp`)]);
    }
  }
  return { changes, staged, opened: [...opened] };
}

/** Writes and syncs all new content beside its place. A full disk or a missing backup shows before any file is touched. */
export async function stage({ changes, staged, opened }: Restore, present: Present): Promise<void> {
  const at = (path: string): string | Buffer => native(absolutePath(present.root, path));
  for (const [folder, mode] of opened) sys.chmod(at(folder), mode | OWNER_WRITES);
  const temporaries = new Map(staged);
  const syncs = new SyncQueue();
  try {
    for (const { path, after } of changes) {
      const temporary = temporaries.get(path);
      if (temporary === undefined) continue;
      try {
        if (after?.type === "link") {
          sys.symlink(native(after.target), at(temporary));
          keepOwner(at(temporary), path, present);
        } else if (after?.type === "file") {
          const bytes = present.read(after.hash);
          await syncs.add(at(temporary), "wx", (fd) => {
            writeAll(fd, bytes);
            keepOwner(at(temporary), path, present);
            sys.chmod(at(temporary), after.mode);
          });
        }
      } catch (error) {
        throw explain(error, `restore ${path}`);
      }
    }
  } finally {
    await syncs.finish();
  }
}

/** What root restores in a user's folder must stay that user's. */
export function keepOwner(created: string | Buffer, path: string, present: Present): void {
  if (process.getuid?.() !== 0) return;
  let owner: Stats | undefined;
  for (const known of [path, ...ancestorsOf(path), ""]) owner ??= present.statsOf(known);
  if (owner && (owner.uid !== 0 || owner.gid !== 0)) sys.chown(created, owner.uid, owner.gid);
}

/** Takes back all that `stage` did, however far it came. */
export function unstage(root: string, { staged, opened }: Restore): void {
  for (const [, temporary] of staged) ifExists(() => sys.unlink(native(absolutePath(root, temporary))));
  for (const [folder, mode] of opened) {
    const path = absolutePath(root, folder);
    if (lstat(path)?.isDirectory()) sys.chmod(native(path), mode);
  }
}

/** Syncs many files at once, which the kernel commits together. */
export class SyncQueue {
  private readonly running: Promise<void>[] = [];
  private failure: unknown;

  async add(path: string | Buffer, flags: string, prepare?: (fd: number) => void): Promise<void> {
    if (this.running.length >= SYNCS_IN_FLIGHT) await this.running.shift();
    const fd = sys.open(path, flags, PRIVATE_FILE);
    try {
      prepare?.(fd);
    } catch (error) {
      sys.close(fd);
      throw error;
    }
    const synced = sys.syncAsync(fd).finally(() => sys.close(fd));
    this.running.push(
      synced.catch((error) => {
        this.failure ??= explain(error, `sync ${path}`);
      }),
    );
  }

  async finish(): Promise<void> {
    await Promise.all(this.running.splice(0));
    if (this.failure) throw this.failure;
  }
}
