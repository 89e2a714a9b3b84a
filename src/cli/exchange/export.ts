import { extname } from "node:path";
import { BelayError } from "../../errors.js";
import { type ExportOptions, type ExportResult, exportSession, exportStream } from "../../exchange/export/index.js";
import { shellWord } from "../../text.js";
import type { Cli } from "../cli.js";
import { cell, formatBytes, writeOut } from "../output.js";
import { sessionId } from "../sessions/find.js";

const BY_ENDING: Record<string, ExportOptions["format"]> = {
  ".html": "html",
  ".htm": "html",
  ".bundle": "bundle",
  ".belay": "bundle",
};

export async function exportTo(cli: Cli, given: string | undefined, options: Partial<ExportOptions>): Promise<void> {
  const { out = "-", format = BY_ENDING[extname(out).toLowerCase()] ?? "md", redact, withIgnored, project } = options;
  const [home, id] = [await cli.home(), await sessionId(cli, given)];
  if (out !== "-") {
    const result = await exportSession(home, id, { format, out, redact, withIgnored, project });
    return cli.print(result, () => describe(result, options));
  }
  if (cli.json || format === "claude-code" || (format === "bundle" && process.stdout.isTTY))
    throw new BelayError("USAGE", "Say where to write with --out");
  for await (const piece of exportStream(home, id, { format, redact, withIgnored })) await writeOut(piece);
}

function describe({ id, format, path, bytes, project = "" }: ExportResult, options: Partial<ExportOptions>): string {
  const wrote = cell(`Wrote ${path} (${formatBytes(bytes)})`);
  if (format === "claude-code")
    return `${wrote}\nWith that folder as Claude Code's home: ${cell(`cd ${shellWord(project)} && claude --resume ${id}`)}`;
  if (format !== "bundle") return `${wrote}${options.redact ? ", with secrets redacted" : ""}`;
  return `${wrote}. It is not redacted${options.withIgnored ? "" : "; the backups of git-ignored files were left out"}`;
}
