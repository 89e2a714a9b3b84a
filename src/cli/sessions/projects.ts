import { resolve } from "node:path";
import { requireProject } from "../../home/projects.js";
import { plural } from "../../text.js";
import { sessionsIn } from "../../transcript/layout.js";
import type { Cli } from "../cli.js";
import { cell, table, writeOut } from "../output.js";

export async function list(cli: Cli): Promise<void> {
  const projects = await (await cli.home()).listProjects();
  const rows = projects.map(({ path, exists, sessions }) => [
    plural(sessions, "session"),
    exists ? path : `${path} (gone)`,
  ]);
  await cli.print(projects, () => table(rows) || "No projects yet.");
}

export async function move(cli: Cli, from: string, to: string): Promise<void> {
  await (await cli.home()).moveProject(from, to);
  await cli.print({ from: resolve(from), to: resolve(to) }, () =>
    cell(`The sessions of ${resolve(from)} now belong to ${resolve(to)}.`),
  );
}

export async function rm(cli: Cli, path: string, { yes }: { yes?: boolean }): Promise<void> {
  const home = await cli.home();
  const { root, folder } = requireProject(home.scope, path);
  if (!yes && !cli.json) {
    const sessions = plural(sessionsIn(folder).length, "session");
    await writeOut(
      `${cell(`This deletes ${sessions} of ${root}, with their undo history. The project's files stay.`)}\n`,
    );
  }
  await cli.confirm("Delete them?");
  await home.removeProject(root);
  await cli.print({ path: root, removed: true }, () => cell(`Removed ${root} from Belay.`));
}
