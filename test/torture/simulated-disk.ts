import fs from "node:fs";
import { join } from "node:path";
import { sys } from "../../src/disk/sys.js";
import { systemError } from "../support/files.js";

const O_PATH = 0o10000000;
const REAL = { ...sys };
const SYNCS = new Set(["sync", "syncData", "syncAsync"]);

/** What may reach the disk, unasked, before the power goes. The kernel writes back in any order. */
export const WRITE_BACKS = {
  nothing: () => ({}),
  "folder entries": () => ({ entries: true }),
  removals: () => ({ removals: true }),
  "the workspace": (path) => (path.includes("/shop") && !path.includes("/home/") ? { entries: true, data: true } : {}),
  transcripts: (path) => (path.includes("/projects") ? { entries: true, data: true } : {}),
  "the store's entries": (path) => (path.includes("/file-history") ? { entries: true } : {}),
};

/**
 * Stands in for the disk seam below `base`. The real files play the page cache; beside them it keeps what a disk
 * would hold, which changes only with a sync: a file's bytes and mode with its own, a name with its folder's.
 */
export class SimulatedDisk {
  calls = 0;
  /** The places in Belay's code that synced. */
  syncSites = new Set();
  #nodes = new Map();
  #root;

  /** `onCall(name)` runs before each call, and may return an error code or "short" to make it fail. */
  constructor(base, { onCall = () => {}, withoutSync = undefined } = {}) {
    this.base = base;
    this.#root = this.settle(base);
    for (const [name, real] of Object.entries(REAL)) {
      const call = (...args) => {
        const fault = onCall(name, this.calls++);
        if (SYNCS.has(name)) return this.#sync(args[0], fault, withoutSync);
        if (name === "write") return this.#write(fault, ...args);
        // A descriptor is closed even when closing it reports an error.
        const result = !fault || name === "close" ? real(...args) : undefined;
        if (fault) throw systemError(fault);
        return result;
      };
      sys[name] = name === "syncAsync" ? async (...args) => call(...args) : call;
    }
  }

  stop() {
    Object.assign(sys, REAL);
    for (const { pin } of this.#nodes.values()) fs.closeSync(pin);
    this.#nodes.clear();
  }

  /** Makes all below a path durable, as for what existed before, or what a step's command destroyed for good. */
  settle(path) {
    const node = this.#store(path, this.#nodeAt(path));
    for (const name of node.entries?.keys() ?? []) this.settle(join(path, name));
    return node;
  }

  /** What a reboot would find, as a list of [path, type, mode, content]. */
  image(writeBack = WRITE_BACKS.nothing) {
    const found = [];
    const visit = (path, node) => {
      const { entries: hasEntries, data: hasData, removals } = writeBack(path);
      const live = `/proc/self/fd/${node.pin}`;
      const mode = hasData ? fs.fstatSync(node.pin).mode & 0o7777 : node.mode;
      found.push([
        path,
        node.type,
        mode,
        node.type === "file" && hasData ? fs.readFileSync(live, "latin1") : node.content,
      ]);
      if (node.type !== "folder") return;
      for (const [name, child] of hasEntries ? this.#list(live) : node.entries) {
        const isRemoved = removals && fs.fstatSync(child.pin).nlink === 0 && !fs.existsSync(join(live, name));
        if (!isRemoved) visit(join(path, name), child);
      }
    };
    visit(this.base, this.#root);
    return found;
  }

  #write(fault, fd, bytes, position) {
    if (fault && fault !== "short") {
      REAL.write(fd, bytes.subarray(0, bytes.length >> 1), position);
      throw systemError(fault);
    }
    if (position !== null) this.#nodeOf(fd).lost = undefined;
    return REAL.write(fd, fault ? bytes.subarray(0, Math.ceil(bytes.length / 2)) : bytes, position);
  }

  #sync(fd, fault, withoutSync) {
    const node = this.#nodeOf(fd);
    if (fault) {
      // As on Linux: the pages count as written, so no later sync stores them unless they are written again.
      if (node.type === "file") node.lost = [node.content.length, fs.fstatSync(fd).size];
      throw systemError(fault);
    }
    const statements = syncStatements();
    for (const statement of statements) this.syncSites.add(statement);
    if (!statements.includes(withoutSync)) this.#store(`/proc/self/fd/${fd}`, node);
  }

  #store(path, node) {
    node.mode = fs.fstatSync(node.pin).mode & 0o7777;
    if (node.type === "folder") node.entries = this.#list(path);
    if (node.type === "file")
      node.content = fs
        .readFileSync(path)
        .fill(0, ...(node.lost ?? [0, 0]))
        .toString("latin1");
    return node;
  }

  #list(folder) {
    const names = fs.existsSync(folder) && fs.statSync(folder).nlink > 0 ? fs.readdirSync(folder) : [];
    return new Map(names.map((name) => [name, this.#nodeAt(join(folder, name))]));
  }

  #nodeOf(fd) {
    return this.#nodes.get(fs.fstatSync(fd).ino) ?? this.#nodeAt(fs.readlinkSync(`/proc/self/fd/${fd}`));
  }

  #nodeAt(path) {
    const stats = fs.lstatSync(path);
    if (!this.#nodes.has(stats.ino)) {
      const type = stats.isDirectory() ? "folder" : stats.isFile() ? "file" : "link";
      this.#nodes.set(stats.ino, {
        type,
        // Held open, so that its inode number is not used again.
        pin: fs.openSync(path, O_PATH | fs.constants.O_NOFOLLOW),
        mode: stats.mode & 0o7777,
        content: type === "link" ? fs.readlinkSync(path) : "",
        entries: type === "folder" ? new Map() : undefined,
      });
    }
    return this.#nodes.get(stats.ino);
  }
}

const sources = new Map();

/** The statements in Belay's source that ask for this sync, at every level: each is one that could be taken out. */
function syncStatements() {
  Error.stackTraceLimit = 30;
  return [...new Error().stack.matchAll(/(\/[^\s(]*\/src\/(\S+?\.ts)):(\d+)/g)].flatMap(([, path, file, line]) => {
    if (!sources.has(path)) sources.set(path, fs.readFileSync(path, "utf8").split("\n"));
    const statement = sources.get(path)[line - 1].trim();
    return /\bsync(Data|Async|Folder|File|s\.add)?\(/.test(statement) ? [`${file}:${line} ${statement}`] : [];
  });
}

/** Replaces all that is in the image's first folder by the image. */
export function reboot(image) {
  const [[base], ...rest] = image;
  for (const name of fs.readdirSync(base)) fs.rmSync(join(base, name), { recursive: true });
  for (const [path, type, , content] of rest) {
    if (type === "folder") fs.mkdirSync(path);
    else if (type === "link") fs.symlinkSync(content, path);
    else fs.writeFileSync(path, content, "latin1");
  }
  for (const [path, type, mode] of rest.toReversed()) if (type !== "link") fs.chmodSync(path, mode);
}
