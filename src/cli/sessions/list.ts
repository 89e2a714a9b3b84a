import { existsSync } from "node:fs";
import { oneLine, plural } from "../../text.js";
import { asTyped } from "../../transcript/records.js";
import type { Cli } from "../cli.js";
import { formatTime, table } from "../output.js";
import { sessionId, shortId } from "./find.js";

const TEXT_WIDTH = 70;

export async function sessions(cli: Cli, { all, limit }: { all?: boolean; limit: number }): Promise<void> {
  const found = await (all ? await cli.home() : await cli.project()).listSessions({ limit });
  await cli.print(found, () => {
    if (found.length === 0)
      return all ? "No sessions yet. `belay run -- CMD` records one." : "No sessions in this project. Try --all.";
    const place = (cwd: string): string[] => (all ? [existsSync(cwd) ? cwd : `${cwd} (gone)`] : []);
    return table(
      found.map(({ id, updatedAt, cwd, title, isPinned }) => [
        shortId(id),
        formatTime(updatedAt),
        ...place(cwd),
        oneLine(title, TEXT_WIDTH) + (isPinned ? " (pinned)" : ""),
      ]),
    );
  });
}

export async function turns(cli: Cli, id: string | undefined): Promise<void> {
  const found = (await (await cli.home()).review(await sessionId(cli, id))).turns();
  await cli.print(found, () =>
    table(
      found.map(({ uuid, timestamp, text, isActive, steps, openSteps }) => {
        const state = !isActive ? "not active" : openSteps.length > 0 ? "unfinished" : plural(steps, "step");
        return [shortId(uuid), formatTime(timestamp ?? ""), state, oneLine(asTyped(text), TEXT_WIDTH)];
      }),
    ),
  );
}

export async function branches(cli: Cli, id: string | undefined): Promise<void> {
  const found = await (await cli.home()).listBranches(await sessionId(cli, id));
  await cli.print(found, () =>
    table(
      found.map(({ leaf, isActive, timestamp, text }) => [
        isActive ? "*" : "",
        leaf,
        formatTime(timestamp ?? ""),
        oneLine(text, TEXT_WIDTH),
      ]),
    ),
  );
}
