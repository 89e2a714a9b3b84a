import { existsSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { sys } from "../../disk/sys.js";
import { ensureFolder, PRIVATE_FILE, quietly, syncFolder, temporaryPath, writeAll } from "../../disk/write.js";
import { BelayError, explain } from "../../errors.js";
import { isWithin } from "../../files/paths.js";
import type { Home } from "../../home/home.js";
import { realFolder } from "../../home/project-root.js";
import { linkTarget } from "../../settings/edit-file.js";
import { locateSession } from "../../transcript/layout.js";
import { bundleBytes } from "../bundle/write.js";
import { type CopyOptions, readCopy } from "../session-copy.js";
import { writeForClaudeCode } from "./claude-code.js";
import { type EntryOptions, readEntries } from "./entries.js";
import { toHtml } from "./html.js";
import { toMarkdown } from "./markdown.js";

const TEXT_CHUNK = 1 << 18;

export type FileFormat = "md" | "html" | "bundle";

export interface ExportOptions extends EntryOptions, CopyOptions {
  format: FileFormat | "claude-code";
  /** The file to write; for "claude-code", the folder. */
  out: string;
  /** For "claude-code": the folder that the client will run in. The session's project by default. */
  project?: string;
}

export interface ExportResult {
  /** For "claude-code", the id to resume. */
  id: string;
  format: ExportOptions["format"];
  /** The file that was written; for "claude-code", the transcript. */
  path: string;
  bytes: number;
  /** For "claude-code": where to run the client. */
  project?: string;
}

/** Writes a session of any home, which may be in use. A file appears whole or not at all, readable only by its owner. */
export async function exportSession(home: Home, id: string, options: ExportOptions): Promise<ExportResult> {
  const { format } = options;
  const session = locateSession(home.dir, id);
  try {
    const out = linkTarget(resolve(options.out));
    if (isWithin(out, home.dir))
      throw new BelayError("INVALID_INPUT", `${out} lies in the home that is being read; choose a place outside it`);
    if (format === "claude-code") {
      if (existsSync(join(out, "version")))
        throw new BelayError("INVALID_INPUT", `${out} is a Belay home; \`belay import\` brings sessions into one`);
      const project = options.project === undefined ? undefined : realFolder(options.project);
      const { file: path, ...written } = await writeForClaudeCode(home, session.id, out, project);
      return { ...written, format, path, bytes: statSync(path).size };
    }
    if (statSync(out, { throwIfNoEntry: false })?.isFile() === false)
      throw new BelayError("INVALID_INPUT", `${out} is not a file; give the name of the file to write`);
    await saveStream(out, exportStream(home, session.id, { ...options, format }));
    return { id: session.id, format, path: out, bytes: statSync(out).size };
  } catch (error) {
    throw explain(error, `export to ${options.out}`);
  }
}

/** The bytes of an export, piece by piece. */
export async function* exportStream(
  home: Home,
  id: string,
  options: EntryOptions & CopyOptions & { format: FileFormat },
): AsyncGenerator<Uint8Array> {
  const { format } = options;
  if (format === "bundle") return yield* bundleBytes(await readCopy(home, id, options), home.scope.notify);
  if (format !== "md" && format !== "html")
    throw new BelayError("INVALID_INPUT", `"${format}" is no format: use md, html, bundle or claude-code`);
  let text = "";
  for await (const piece of (format === "md" ? toMarkdown : toHtml)(await readEntries(home, id, options))) {
    text += piece;
    if (text.length < TEXT_CHUNK) continue;
    yield Buffer.from(text);
    text = "";
  }
  yield Buffer.from(text);
}

/** `replaceFile`, for bytes that have to be awaited. */
async function saveStream(path: string, pieces: AsyncIterable<Uint8Array>): Promise<void> {
  ensureFolder(dirname(path));
  const temporary = temporaryPath(path);
  const fd = sys.open(temporary, "wx", PRIVATE_FILE);
  try {
    for await (const piece of pieces) writeAll(fd, piece);
    sys.syncData(fd);
    sys.rename(temporary, path);
    syncFolder(dirname(path));
  } catch (error) {
    quietly(() => sys.unlink(temporary));
    throw error;
  } finally {
    sys.close(fd);
  }
}
