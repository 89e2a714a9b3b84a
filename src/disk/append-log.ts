import fs from "node:fs";
import { dirname } from "node:path";
import { attempt, explain } from "../errors.js";
import { readRange } from "./read.js";
import { sys } from "./sys.js";
import { ensureFolder, PRIVATE_FILE, quietly, syncFolder, writeAll } from "./write.js";

const NEWLINE = 0x0a;
const REWRITE_CHUNK = 1 << 20;

const scratch = Buffer.allocUnsafeSlow(64 * 1024);

/** Valid until the next call. Most lines fit the one buffer, which spares measuring and allocating for each. */
function encode(text: string): Buffer {
  return text.length * 3 <= scratch.length ? scratch.subarray(0, scratch.write(text)) : Buffer.from(text);
}

/** A file of lines that only grows. The caller holds whatever lock keeps other writers out. */
export class AppendLog {
  /** False until the last byte is known to be a newline: a crash or a failed write may have torn the tail. */
  private tailIsSealed = false;
  private folderIsSynced = false;
  private hasUnsynced = true;
  private syncedSize: number;
  private needsRewrite = false;

  private constructor(
    readonly path: string,
    readonly fd: number,
  ) {
    // The last writer may have died with its tail unsynced.
    this.syncedSize = Math.max(this.size - REWRITE_CHUNK, 0);
  }

  static open(path: string, { create = true } = {}): AppendLog {
    if (create) ensureFolder(dirname(path));
    const { O_RDWR, O_APPEND, O_CREAT } = fs.constants;
    const flags = O_RDWR | O_APPEND | (create ? O_CREAT : 0);
    return attempt(`open ${path}`, () => new AppendLog(path, sys.open(path, flags, PRIVATE_FILE)));
  }

  /** Opens the file just for `work`. */
  static with<T>(path: string, work: (log: AppendLog) => T, options?: { create?: boolean }): T {
    const log = AppendLog.open(path, options);
    try {
      return work(log);
    } finally {
      log.close();
    }
  }

  /** For acting on lines that another writer appended, and may have died before it synced. */
  static syncFile(path: string): void {
    AppendLog.with(path, (log) => log.sync(), { create: false });
  }

  get size(): number {
    return fs.fstatSync(this.fd).size;
  }

  /** `lines` ends with a newline. Once this returns, they survive a killed process. */
  append(lines: string | Uint8Array): void {
    try {
      if (!this.tailIsSealed) this.sealTail();
      this.tailIsSealed = false;
      this.hasUnsynced = true;
      writeAll(this.fd, typeof lines === "string" ? encode(lines) : lines);
      this.tailIsSealed = true;
    } catch (error) {
      throw explain(error, `save to ${this.path}`);
    }
  }

  /** Once this returns, everything appended so far survives power loss. */
  sync(): void {
    if (!this.hasUnsynced) return;
    attempt(`sync ${this.path}`, () => {
      if (this.needsRewrite) this.rewriteUnsynced();
      try {
        sys.syncData(this.fd);
      } catch (error) {
        this.needsRewrite = true;
        // At once, since the next sync may be another process's.
        quietly(() => this.rewriteUnsynced());
        throw error;
      }
      this.syncedSize = this.size;
      if (!this.folderIsSynced) syncFolder(dirname(this.path));
    });
    this.folderIsSynced = true;
    this.hasUnsynced = false;
  }

  /** Only `sync` tells whether the lines are stored, so closing has nothing to report. */
  close(): void {
    quietly(() => sys.close(this.fd));
  }

  private sealTail(): void {
    const { size } = this;
    if (size > 0 && readRange(this.fd, size - 1, 1)[0] !== NEWLINE) writeAll(this.fd, Uint8Array.of(NEWLINE));
  }

  /** Linux marks pages clean when their sync fails, so a second sync would succeed without storing them. */
  private rewriteUnsynced(): void {
    const fd = sys.open(this.path, "r+");
    try {
      for (let at = this.syncedSize; at < this.size; at += REWRITE_CHUNK) {
        writeAll(fd, readRange(fd, at, REWRITE_CHUNK), at);
      }
      this.needsRewrite = false;
    } finally {
      sys.close(fd);
    }
  }
}
