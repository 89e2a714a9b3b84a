import type { Stats } from "node:fs";
import type { CheckpointSettings } from "../../settings/types.js";
import type { SkipReason } from "../entry.js";
import { IgnoreRules } from "../ignore-rules.js";
import { childPath, lstat, readNames } from "../paths.js";
import { isDenied } from "../read-file.js";

export const CACHE_TAG = "CACHEDIR.TAG";
const DEPENDENCY_FOLDERS = new Set(["node_modules", ".venv"]);
const PRIVATE_SETTINGS = /(^|\/)\.(belay|claude)\/settings\.local\.json$/;
const LARGEST_IGNORED_FILE = 1_000_000;
const LARGEST_IGNORED_FOLDER = { files: 1000, bytes: 10_000_000 };

export const DEEPEST_FOLDER = 500;

export function isTooDeep(path: string): boolean {
  return path.length > DEEPEST_FOLDER && path.split("/").length > DEEPEST_FOLDER;
}

/** Such a file often holds keys, which must not be copied anywhere. */
export function isPrivateSettings(path: string): boolean {
  return path.endsWith(".local.json") && PRIVATE_SETTINGS.test(path);
}

/** Decides what a checkpoint leaves out. Paths are relative to the project. */
export class Coverage {
  private readonly excluded: IgnoreRules;

  /** @param home Belay's home, in case it lies in the project. */
  constructor(
    private readonly root: string,
    private readonly home: string,
    readonly settings: CheckpointSettings,
  ) {
    this.excluded = new IgnoreRules(settings.exclude.join("\n"));
  }

  /** Why this path is skipped wherever it lies, if it is. */
  skipByName(path: string, name: string, stats: Stats): SkipReason | undefined {
    const isFolder = stats.isDirectory();
    if (name === ".git") return "git";
    if (isFolder ? path === this.home : isPrivateSettings(path)) return "private";
    if (isFolder && DEPENDENCY_FOLDERS.has(name)) return "dependencies";
    if (!isFolder && !stats.isFile() && !stats.isSymbolicLink()) return "special";
    return this.excluded.ignores(path, isFolder) ? "excluded" : undefined;
  }

  /** `isIgnored` is asked only where it matters, since matching rules costs more than a stat. */
  skipFile(size: number, isIgnored: () => boolean): SkipReason | undefined {
    if (size > this.settings.maxFileSize) return "too-large";
    return size > LARGEST_IGNORED_FILE && isIgnored() ? "ignored" : undefined;
  }

  /** Whether an ignored folder is too large to cover. It stops counting at the limit, and reports each folder it opens. */
  isTooLargeIgnored(folder: string, beforeOpening: (folder: string) => void): boolean {
    let { files, bytes } = LARGEST_IGNORED_FOLDER;
    const waiting = [folder];
    for (let at = waiting.pop(); at !== undefined; at = waiting.pop()) {
      try {
        beforeOpening(at);
        const names = readNames(childPath(this.root, at));
        if (names.includes(CACHE_TAG)) continue;
        for (const name of names) {
          const path = childPath(at, name);
          const stats = lstat(childPath(this.root, path));
          if (!stats || this.skipByName(path, name, stats)) continue;
          if (stats.isDirectory()) waiting.push(path);
          else {
            files--;
            bytes -= stats.size;
          }
          if (files < 0 || bytes < 0) return true;
        }
      } catch (error) {
        if (!isDenied(error) && (error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
      }
    }
    return false;
  }
}
