// The only module of the permission checks that looks at the disk.
import fs from "node:fs";
import { dirname, join, parse, resolve, sep } from "node:path";
import { hasGlob, nameTest, unescapeGlob } from "./glob.js";
import { joinAsTyped } from "./names.js";

const MAX_LINKS = 40;
export const MAX_PATH_LENGTH = 4096;
/** How many folder entries one check reads for its globs and recursive commands. */
export const MAX_ENTRIES = 10_000;

export interface Location {
  /** The path as typed, with `..` removed, and then as it reads after each link on the way. */
  names: string[];
  /** Where it ends. There are two if `..` follows a link, since programs differ on what that means. */
  targets: string[];
  /** Whether it exists and is no folder. */
  isFile: boolean;
}

/** What cannot be examined cannot be opened either, so it counts as missing. */
function orMissing<T>(look: () => T): T | undefined {
  try {
    return look();
  } catch {
    return undefined;
  }
}

function examine(path: string): fs.Stats | undefined {
  return orMissing(() => fs.lstatSync(path, { throwIfNoEntry: false }));
}

export function exists(path: string): boolean {
  return examine(path) !== undefined;
}

/** Follows the links in an absolute path, dangling ones too. Undefined for a loop, or a path that no system takes. */
export function locate(path: string): Location | undefined {
  if (path.length > MAX_PATH_LENGTH || path.includes("\0")) return undefined;
  const tidy = resolve(path);
  const location: Location = { names: [tidy], targets: [], isFile: false };
  for (const spelling of path.includes("..") ? [tidy, path] : [tidy]) {
    if (!follow(spelling, location)) return undefined;
  }
  return location;
}

export function realPath(path: string): string {
  return locate(path)?.targets[0] ?? path;
}

function follow(path: string, location: Location): boolean {
  let reached = parse(path).root;
  const ahead = path.slice(reached.length).split(sep).reverse();
  let links = 0;
  let stats: fs.Stats | undefined;
  for (let name = ahead.pop(); name !== undefined; name = ahead.pop()) {
    if (name === "" || name === ".") continue;
    const next = name === ".." ? dirname(reached) : reached + (reached.endsWith(sep) ? "" : sep) + name;
    stats = examine(next);
    const link = stats?.isSymbolicLink() ? orMissing(() => fs.readlinkSync(next)) : undefined;
    if (link === undefined) {
      reached = next;
      continue;
    }
    if (++links > MAX_LINKS) return false;
    const { root } = parse(link);
    reached = root || reached;
    ahead.push(...link.slice(root.length).split(sep).reverse());
    location.names.push(
      resolve(
        reached,
        ahead
          .toReversed()
          .join(sep)
          .replace(/^[\\/]+/, ""),
      ),
    );
  }
  location.isFile = stats !== undefined && !stats.isDirectory();
  if (!location.targets.includes(reached)) location.targets.push(reached);
  if (!location.names.includes(reached)) location.names.push(reached);
  return true;
}

/** Lists folders for one check, up to MAX_ENTRIES in all. */
export class Explorer {
  private entriesLeft = MAX_ENTRIES;

  /** Whether the limit was reached, so that answers may be incomplete. */
  get isExhausted(): boolean {
    return this.entriesLeft < 0;
  }

  /** The paths that a shell in `folder` would put in place of the pattern, spelled as it would. */
  expand(pattern: string, folder: string): string[] {
    let found = [""];
    for (const [index, name] of pattern.split("/").entries()) {
      const parents = index === 0 ? found : found.map((path) => `${path}/`);
      if (!hasGlob(name)) {
        found = parents.map((parent) => parent + unescapeGlob(name));
        continue;
      }
      const test = nameTest(name);
      const seesHidden = /^\\?\./.test(name);
      found = parents.flatMap((parent) =>
        // Before version 5.2, bash lets `.*` match `..`.
        ["..", ...this.list(joinAsTyped(folder, parent)).map((entry) => entry.name)]
          .filter((entry) => (seesHidden || !entry.startsWith(".")) && test(entry))
          .map((entry) => parent + entry),
      );
    }
    return found;
  }

  /** Everything below a folder, nearest first. */
  *descend(top: string, followsLinks: boolean): Generator<{ path: string; entry: fs.Dirent }> {
    const folders = [top];
    for (const folder of folders) {
      for (const entry of this.list(folder)) {
        const path = join(folder, entry.name);
        yield { path, entry };
        if (entry.isDirectory() || (followsLinks && entry.isSymbolicLink())) folders.push(path);
      }
    }
  }

  private list(folder: string): fs.Dirent[] {
    if (this.isExhausted) return [];
    const entries = orMissing(() => fs.readdirSync(folder, { withFileTypes: true })) ?? [];
    this.entriesLeft -= entries.length;
    return this.isExhausted ? [] : entries;
  }
}
