import { plural } from "../../text.js";
import type { Cli } from "../cli.js";
import { cell, formatBytes, note, table } from "../output.js";
import { shortId } from "../sessions/find.js";

export async function gc(cli: Cli, { dryRun }: { dryRun?: boolean }): Promise<void> {
  const report = await (await cli.home()).upkeep.gc({ dryRun });
  const { expired, removed, freedBytes, problems } = report;
  const named = (what: string, ids: string[]): string[] =>
    ids.length > 0 ? [cell(`${what} ${plural(ids.length, "session")}: ${ids.map(shortId).join(" ")}`)] : [];
  await cli.print(report, () =>
    [
      ...named(`${dryRun ? "Would expire" : "Expired"} the file history of`, expired),
      ...named(dryRun ? "Would delete" : "Deleted", removed),
      `${dryRun ? "Would free about" : "Freed"} ${formatBytes(freedBytes)}.`,
    ].join("\n"),
  );
  for (const problem of problems) note(`a project was left as it is: ${problem}`);
  if (problems.length > 0) process.exitCode = 1;
}

export async function pin(cli: Cli, given: string | undefined, { off = false }: { off?: boolean }): Promise<void> {
  const { id } = await (await cli.project()).findSession(given);
  await (await cli.home()).upkeep.pin(id, !off);
  await cli.print({ id, isPinned: !off }, () => cell(`${off ? "Unpinned" : "Pinned"} ${id}.`));
}

export async function du(cli: Cli): Promise<void> {
  const use = await (await cli.home()).upkeep.diskUse();
  const size = (bytes: number): string => formatBytes(bytes).padStart(11);
  await cli.print(use, () => {
    const categories = [...Object.entries(use.categories), ["total", use.total] as const].map(([name, bytes]) => [
      size(bytes),
      name,
    ]);
    const projects = use.projects.map(({ path, transcripts, fileHistory }) => [
      size(transcripts),
      size(fileHistory),
      path,
    ]);
    return [
      table(categories),
      ...(projects.length > 0 ? [table([["transcripts", "    history", "project"], ...projects])] : []),
    ].join("\n\n");
  });
}
