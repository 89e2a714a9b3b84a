import fs from "node:fs";
import { basename, dirname, isAbsolute, join, resolve } from "node:path";
import { ifExists } from "../disk/read.js";
import { BelayError } from "../errors.js";
import { databaseFamily } from "./database.js";
import { type State, skippedEntry } from "./entry.js";
import { absolutePath, ancestorsOf, isWithin, lstat, nameFromBytes, native, readLink, storedPath } from "./paths.js";
import type { Present } from "./present.js";

const MOST_LINKS = 40;

/** Where a write to `path` can land, as stored paths: the path with its folders resolved, and each link that it leads through. */
export function resolveKnownPath(root: string, path: string): string[] {
  if (typeof path !== "string" || path === "" || path.includes("\0")) {
    throw new BelayError("INVALID_INPUT", `A step's paths must be file names, not ${JSON.stringify(path)}`);
  }
  // Not normalised first: `link/..` means the folder above the link's target.
  const found = [withRealFolder(isAbsolute(path) ? path : `${root}/${path}`)];
  for (let at = found[0] as string; found.length < MOST_LINKS && lstat(at)?.isSymbolicLink(); found.push(at)) {
    const target = readLink(at);
    at = withRealFolder(isAbsolute(target) ? target : `${dirname(at)}/${target}`);
  }
  return [...new Set(found)].map((absolute) => storedPath(root, absolute));
}

function withRealFolder(path: string): string {
  return resolve(join(realFolder(dirname(path)), basename(path)));
}

function realFolder(folder: string): string {
  const real = ifExists(() => fs.realpathSync.native(native(folder), "buffer"));
  return real ? nameFromBytes(real) : withRealFolder(folder);
}

/**
 * The state of a step's paths: with all that a folder holds, the folders above that do not exist yet, and the
 * journals of a database.
 */
export function captureKnownPaths(
  present: Present,
  paths: string[],
  home: string,
  mostPaths: number,
): Map<string, State> {
  const states = new Map<string, State>();
  const waiting = paths.flatMap((path) => {
    const missing = ancestorsOf(path).filter((above) => present.stateOf(above)?.type !== "folder");
    const family = databaseFamily(path);
    const hasJournal = family.slice(1).some((member) => present.hasFile(member));
    for (const above of missing) states.set(above, present.stateOf(above));
    return hasJournal ? family : [path];
  });
  for (let path = waiting.pop(); path !== undefined; path = waiting.pop()) {
    const absolute = absolutePath(present.root, path);
    const offLimits = path.split("/").includes(".git") ? "git" : isWithin(absolute, home) ? "private" : undefined;
    const stats = offLimits && lstat(absolute);
    const state = offLimits ? (stats ? skippedEntry(offLimits, stats) : null) : present.stateOf(path);
    if (path !== "") states.set(path, state);
    if (state?.type === "folder") for (const child of present.childrenOf(path)) waiting.push(child);
    if (states.size > mostPaths) {
      throw new BelayError(
        "LIMIT_EXCEEDED",
        `The step's paths hold more than ${mostPaths} files. Raise checkpoint.maxFiles`,
      );
    }
  }
  return states;
}
