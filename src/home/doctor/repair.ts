import fs from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { ifExists, listFolder, readRange } from "../../disk/read.js";
import { sys } from "../../disk/sys.js";
import { ensureFolder, replaceFile, syncFolder } from "../../disk/write.js";
import { BelayError } from "../../errors.js";
import { isWithin } from "../../files/paths.js";
import { whileHolding } from "../../session/holder.js";
import { type SessionLocation, sideFolder, subagentsOf } from "../../transcript/layout.js";
import { mendedTranscript } from "./mend.js";

const CHUNK_BYTES = 1 << 20;
/** What a resumed session uses. Settings and sign-in data are not copied. */
const SESSION_FOLDERS = ["projects", "file-history", "todos", "tasks", "plans"];

/** Replaces a session's or its subagent's transcript by a mended one, and returns where the original is kept. */
export async function mendInPlace(home: string, session: SessionLocation, file: string): Promise<string> {
  const mend = (): string => {
    // In the session's side folder, so that it goes when the session is removed.
    const kept = join(sideFolder(session.file), "originals", `${basename(file)}.${Date.now()}.damaged`);
    ensureFolder(dirname(kept));
    sys.link(file, kept);
    syncFolder(dirname(kept));
    replaceFile(file, mendedTranscript(kept, false));
    return kept;
  };
  return fs.existsSync(session.file) ? whileHolding(home, session, mend) : mend();
}

/** The real path of a folder that a copy may go into. */
export function checkDestination(home: string, out: string): string {
  const real = (path: string): string =>
    ifExists(() => fs.realpathSync.native(path)) ?? join(real(dirname(path)), basename(path));
  const folder = real(resolve(out));
  if (isWithin(folder, home))
    throw new BelayError("INVALID_INPUT", `${out} lies in the home that is being read; choose a folder outside it`);
  const stats = ifExists(() => fs.statSync(folder));
  if (stats && (!stats.isDirectory() || listFolder(folder).length > 0)) {
    throw new BelayError(
      "INVALID_INPUT",
      `${out} is not an empty folder; choose a new one, so that nothing is overwritten`,
    );
  }
  return folder;
}

/** The files that a copy of the home's sessions, or of one, consists of. */
export function filesToCopy(home: string, session: SessionLocation | undefined): string[] {
  const tops = session
    ? [
        session.file,
        sideFolder(session.file),
        ...subagentsOf(session).map(({ file }) => file),
        ...["file-history", "tasks"].map((name) => join(home, name, session.id)),
      ]
    : SESSION_FOLDERS.map((name) => join(home, name));
  const visited = new Set<string>();
  const filesIn = (path: string): string[] => {
    const stats = fs.existsSync(path) ? fs.statSync(path) : undefined;
    if (!stats?.isDirectory()) return stats?.isFile() ? [path] : [];
    // Links are followed, and may lead in a circle.
    const isNew = visited.size < visited.add(`${stats.dev}:${stats.ino}`).size;
    return isNew ? listFolder(path).flatMap((name) => filesIn(join(path, name))) : [];
  };
  return [...new Set(tops.flatMap(filesIn))];
}

export function copyInto(out: string, home: string, file: string, isMended: boolean): void {
  const copy = join(out, relative(home, file));
  const { atime, mtime } = fs.statSync(file);
  replaceFile(copy, isMended ? mendedTranscript(file, true) : chunksOf(file), { sync: isMended ? "all" : "none" });
  // Claude Code orders sessions, and judges backups, by their files' times.
  fs.utimesSync(copy, atime, mtime);
}

function* chunksOf(file: string): Generator<Buffer> {
  const fd = fs.openSync(file, "r");
  try {
    const { size } = fs.fstatSync(fd);
    for (let at = 0; at < size; at += CHUNK_BYTES) yield readRange(fd, at, Math.min(CHUNK_BYTES, size - at));
  } finally {
    fs.closeSync(fd);
  }
}
