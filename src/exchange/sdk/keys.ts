// Where a key's entries lie. The SDK's usual keys map onto Claude Code's layout, so Belay's commands read them.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { unescape as fromName } from "node:querystring";
import { listFolder } from "../../disk/read.js";
import { BelayError } from "../../errors.js";
import { lstat } from "../../files/paths.js";
import { claimProjectFolder } from "../../home/project-folder.js";
import {
  encodeProjectPath,
  isValidSessionId,
  projectFolders,
  type SessionLocation,
  sessionFile,
  sideFolder,
} from "../../transcript/layout.js";
import type { SessionKey, SessionStoreEntry } from "./types.js";

const SUFFIX = ".jsonl";
const LONGEST_NAME = 240;

/** Any text as one file name that leads nowhere else. `fromName` gives it back. */
function toName(text: unknown, what: string): string {
  const name = typeof text === "string" && text.isWellFormed() ? encodeURIComponent(text).replace(/^\./, "%2E") : "";
  if (name === "" || name.length > LONGEST_NAME)
    throw new BelayError("INVALID_INPUT", `A ${what} must be text that is not empty and fits in a file name`);
  return name;
}

/** The key's folder, and those of other paths that have the same key. */
export function foldersOf(home: string, projectKey: string): string[] {
  const usual = join(home, "projects", toName(projectKey, "project key"));
  const isTwin = (folder: string): boolean =>
    folder.startsWith(usual) && /^-[0-9a-f]{12}$/.test(folder.slice(usual.length));
  return [usual, ...projectFolders(home).filter(isTwin)];
}

/** Undefined if nothing was ever stored for the session, or for a subpath of it. */
export function findSession(home: string, { projectKey, sessionId: id }: SessionKey): SessionLocation | undefined {
  if (typeof id !== "string" || !isValidSessionId(id))
    throw new BelayError("INVALID_INPUT", `"${id}" cannot be a session id: use letters, digits, ".", "_" and "-"`);
  const file = foldersOf(home, projectKey)
    .map((folder) => sessionFile(folder, id))
    .find((path) => existsSync(path) || existsSync(sideFolder(path)));
  return file === undefined ? undefined : { id, file };
}

/** A key does not say which path it stands for, but the first entries usually do. */
export async function placeSession(
  home: string,
  key: SessionKey,
  entries: SessionStoreEntry[],
): Promise<SessionLocation> {
  const cwd = entries.find((entry) => typeof entry.cwd === "string")?.cwd as string | undefined;
  const isKnown = cwd?.startsWith("/") && encodeProjectPath(cwd) === key.projectKey;
  const folder = cwd && isKnown ? await claimProjectFolder(home, cwd) : (foldersOf(home, key.projectKey)[0] as string);
  return { id: key.sessionId, file: sessionFile(folder, key.sessionId) };
}

export function fileOf({ file }: SessionLocation, subpath: string | undefined): string {
  if (subpath === undefined) return file;
  const names = String(subpath).split("/");
  return join(sideFolder(file), ...names.map((name) => toName(name, "part of a subpath"))) + SUFFIX;
}

export function subpathsOf({ file }: SessionLocation): string[] {
  const below = (folder: string, prefix: string): string[] =>
    listFolder(folder).flatMap((name) => {
      const path = join(folder, name);
      if (lstat(path)?.isDirectory()) return below(path, `${prefix}${fromName(name)}/`);
      return name.endsWith(SUFFIX) ? [prefix + fromName(basename(name, SUFFIX))] : [];
    });
  return below(sideFolder(file), "");
}
