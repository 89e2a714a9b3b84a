import { BelayError } from "../../errors.js";
import type { ForkOptions } from "../../index.js";
import type { Cli } from "../cli.js";
import { cell, writeOut } from "../output.js";
import { sessionId } from "./find.js";

export async function fork(cli: Cli, id: string | undefined, { at, title }: ForkOptions): Promise<void> {
  const session = await (await cli.project()).forkSession(id, { at, title });
  await session.close({ summary: false });
  await cli.print({ id: session.id }, () => session.id);
}

export async function switchBranch(cli: Cli, leaf: string, id: string | undefined): Promise<void> {
  const session = await (await cli.home()).resumeSession(await sessionId(cli, id));
  await session.switchBranch(leaf);
  await session.close({ summary: false });
  await cli.print({ id: session.id, leaf }, () =>
    cell(`Session ${session.id} now goes on from ${leaf}. No file was changed.`),
  );
}

/** With one argument, that is the title, and the session is the latest. */
export async function rename(cli: Cli, first: string | undefined, second: string | undefined): Promise<void> {
  const title = second ?? first;
  if (title === undefined) throw new BelayError("USAGE", "A title is needed: belay rename [ID] TITLE");
  const session = await (await cli.home()).resumeSession(
    await sessionId(cli, second === undefined ? undefined : first),
  );
  await session.rename(title);
  await session.close({ summary: false });
  await cli.print({ id: session.id, title }, () => cell(`Renamed ${session.id}.`));
}

export async function rm(cli: Cli, given: string | undefined, { yes }: { yes?: boolean }): Promise<void> {
  const home = await cli.home();
  const { id } = await (await cli.project()).findSession(given);
  if (!yes && !cli.json) {
    const [info] = await home.listSessions({ limit: 1, filter: (session) => session.id === id });
    await writeOut(`${cell(`This deletes session ${id}${info ? ` ("${info.title}")` : ""} and its undo history.`)}\n`);
  }
  await cli.confirm("Delete it?");
  await home.removeSession(id);
  await cli.print({ id, removed: true }, () => cell(`Removed ${id}.`));
}
