import { existsSync } from "node:fs";
import { join } from "node:path";
import type { SearchHit, SearchOptions } from "../../index.js";
import { shellWord } from "../../text.js";
import type { Cli } from "../cli.js";
import { cell, formatTime, paint } from "../output.js";
import { withProgress } from "./progress.js";

interface Options extends SearchOptions {
  session?: string;
  from?: string;
  home?: string;
}

export async function search(cli: Cli, words: string[], options: Options): Promise<void> {
  const home = await cli.home();
  const text = words.join(" ");
  const hits = await withProgress("Indexing", (onProgress) =>
    home.search(text, { ...options, sessionId: options.session, onProgress }),
  );
  const isBelays = existsSync(join(home.dir, "version"));
  const resumeCommand = ({ sessionId, cwd }: SearchHit): string => {
    const id = shellWord(sessionId);
    if (isBelays) return `belay${(options.from ?? options.home) ? ` --home ${shellWord(home.dir)}` : ""} -r ${id}`;
    const config = home.dir === join(home.scope.userHome, ".claude") ? "" : `CLAUDE_CONFIG_DIR=${shellWord(home.dir)} `;
    return `${cwd ? `cd ${shellWord(cwd)} && ` : ""}${config}claude --resume ${id}`;
  };
  const found = hits.map((hit) => ({ ...hit, resume: resumeCommand(hit) }));

  await cli.print(found, () => {
    if (found.length === 0)
      return `No match.${!options.anyOrder && /\S\s+\S/.test(text) ? " Add --any-order to find the words apart." : ""}`;
    const sessions = new Map<string, string[]>();
    for (const hit of found) {
      const lines = sessions.get(hit.resume) ?? [paint("bold", cell(`${hit.project}  ${hit.sessionId}`.trim()))];
      sessions.set(hit.resume, lines);
      const speaker = hit.agentId && hit.role !== "tool" ? "subagent" : hit.role;
      lines.push(
        `  ${paint("dim", `${formatTime(hit.timestamp ?? "").padEnd(16)}  ${speaker.padEnd(9)}`)}  ${highlighted(hit)}`,
      );
    }
    const groups = [...sessions].map(([resume, lines]) => [...lines, `  ${paint("cyan", cell(resume))}`].join("\n"));
    const more = found.length === options.limit ? [`These are the newest ${found.length}; --limit 0 shows all.`] : [];
    return [...groups, ...more].join("\n\n");
  });
}

function highlighted({ snippet, highlights }: SearchHit): string {
  let line = "";
  let position = 0;
  for (const [start, end] of highlights) {
    line += cell(snippet.slice(position, start)) + paint("yellow", cell(snippet.slice(start, end)));
    position = end;
  }
  return line + cell(snippet.slice(position));
}
