import { BelayError } from "../../errors.js";
import type { ImportedSession } from "../../exchange/import/import-copy.js";
import { importFrom } from "../../exchange/import/index.js";
import { plural } from "../../text.js";
import type { Cli } from "../cli.js";
import { note, ProgressLine, table } from "../output.js";
import { shortId } from "../sessions/find.js";

const MOST_LISTED = 20;

interface Options {
  project?: string;
  remap?: string[];
  session?: string[];
}

export async function importPath(cli: Cli, path: string, { project, remap = [], session }: Options): Promise<void> {
  const line = new ProgressLine();
  const result = await importFrom(await cli.home(), path, {
    project,
    remap: Object.fromEntries(remap.map(parseRemap)),
    sessions: session,
    onProgress: ({ done, total }) => line.update(`Imported ${done} of ${plural(total, "session")}`),
  }).finally(() => line.clear());
  await cli.print(result, () => describe(result.sessions));
  for (const { id, diverged } of result.sessions)
    if (diverged) note(`${id} went on both here and there; \`belay branches ${shortId(id)}\` shows both`);
  for (const { id, message } of result.failures) note(`${id} was not imported: ${message}`);
  if (result.failures.length > 0) process.exitCode = 1;
}

function parseRemap(rule: string): [string, string] {
  const [, from, to] = /^(\/.*?)=(.+)$/s.exec(rule) ?? [];
  if (!from || !to) throw new BelayError("USAGE", "--remap takes an absolute old path and a new one, as /old=/new");
  return [from, to];
}

function describe(sessions: ImportedSession[]): string {
  const changed = sessions.filter(({ status }) => status !== "unchanged");
  const rows =
    changed.length > MOST_LISTED ? [] : changed.map(({ id, status, project }) => [shortId(id), status, project]);
  const counts = (["new", "updated", "unchanged"] as const).map(
    (wanted) => `${sessions.filter(({ status }) => status === wanted).length} ${wanted}`,
  );
  return [table(rows), `${plural(sessions.length, "session")}: ${counts.join(", ")}`].filter(Boolean).join("\n");
}
