import { join } from "node:path";
import { parseJson, readIfExists } from "../../disk/read.js";
import { replaceFile } from "../../disk/write.js";
import { BelayError } from "../../errors.js";
import { isPlainName, lstat } from "../../files/paths.js";
import type { HomeScope } from "../../scope.js";
import { checkName } from "../../state/paths.js";
import { planFile } from "../../state/plans.js";
import { checkTodos } from "../../state/todos.js";
import { type SessionLocation, sideFolder } from "../../transcript/layout.js";
import type { SideFile } from "../session-copy.js";

const LONGEST_NAME = 200;

/** Refuses a name from elsewhere that is not that of one file. */
export function checkFileName(name: unknown): string {
  if (typeof name === "string" && isPlainName(name) && Buffer.byteLength(name) <= LONGEST_NAME) return name;
  throw new BelayError(
    "DAMAGED",
    `The session names the file ${JSON.stringify(name)?.slice(0, 80)}, which is not valid`,
  );
}

export function sideFilePath(home: HomeScope, { id, file }: SessionLocation, { kind, name }: SideFile): string {
  if (kind === "plan") return planFile(home, id);
  if (kind === "todos") return join(home.dir, "todos", `${id}-agent-${checkName(name, "agent id")}.json`);
  if (kind === "tool-result") return join(sideFolder(file), "tool-results", checkFileName(name));
  if (kind === "subagent-meta" && checkFileName(name).endsWith(".meta.json"))
    return join(sideFolder(file), "subagents", name);
  throw new BelayError("DAMAGED", "The session holds a side file of an unknown kind");
}

/**
 * Adds the files that are missing. Todos and a plan change over time: they replace those here if they are newer, or
 * if `isAhead`, that is, if the session went on there and not here. Returns how many files were written.
 */
export async function storeSideFiles(
  home: HomeScope,
  session: SessionLocation,
  files: SideFile[],
  isAhead: boolean,
): Promise<number> {
  let written = 0;
  for (const file of files) {
    const path = sideFilePath(home, session, file);
    const here = lstat(path);
    if (here && (file.kind === "tool-result" || !(isAhead || file.modifiedAt > here.mtimeMs))) continue;
    const bytes = await readSound(file).catch((error) => {
      if (!(error instanceof BelayError) || file.kind !== "todos") throw error;
      home.notify(`The todos of session ${session.id} were left out: ${error.message}`);
    });
    if (!bytes || readIfExists(path)?.equals(bytes)) continue;
    // Claude Code 2.0 leaves an empty list for every session.
    if (!here && file.kind === "todos" && bytes.toString().trim() === "[]") continue;
    replaceFile(path, bytes);
    written++;
  }
  return written;
}

async function readSound(file: SideFile): Promise<Buffer> {
  const bytes = await file.read();
  if (file.kind === "todos") checkTodos(parseJson(bytes.toString()));
  return bytes;
}
