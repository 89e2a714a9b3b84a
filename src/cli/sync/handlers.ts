import { AutoPush, type InitOptions, type PullOptions, type PushOptions, Sync } from "../../sync/index.js";
import { plural, shellWord } from "../../text.js";
import type { Cli } from "../cli.js";
import { cell, formatBytes, note, table } from "../output.js";

interface Named {
  project?: string;
}

async function open(cli: Cli, { project }: Named = {}): Promise<Sync> {
  const home = await cli.home(project === undefined ? {} : { settings: { sync: { project } } });
  return new Sync(home, await cli.project());
}

export async function init(cli: Cli, { keyFile }: InitOptions): Promise<void> {
  const result = await (await open(cli)).init({ keyFile });
  const file = cell(result.keyFile);
  if (result.previousKeyFile) note(`The key that was there before is kept as ${result.previousKeyFile}`);
  const first = { created: `Made the key ${file}`, adopted: `Adopted the key as ${file}`, kept: `The key is ${file}` };
  await cli.print(result, () =>
    [
      first[result.status],
      "Keep a copy somewhere safe: without it, nothing in the bucket can be read.",
      ...(result.status === "adopted" ? [] : ["On the next machine, run: belay sync init --key-file COPY"]),
    ].join("\n"),
  );
}

export async function push(
  cli: Cli,
  id: string | undefined,
  options: Named & PushOptions & { due?: boolean },
): Promise<void> {
  if (options.due) return new AutoPush(await cli.home()).pushDue();
  const result = await (await open(cli, options)).push({ id, verify: options.verify });
  const { sessions, sentBytes, requests } = result;
  const records = sessions.reduce((sum, session) => sum + session.records, 0);
  await cli.print(result, () =>
    sessions.length === 0
      ? "Nothing to push"
      : `Pushed ${plural(records, "record")} of ${plural(sessions.length, "session")}: ${formatBytes(sentBytes)} in ${plural(requests, "request")}`,
  );
}

export async function pull(cli: Cli, id: string | undefined, options: Named & PullOptions): Promise<void> {
  const result = await (await open(cli, options)).pull({ id, restore: options.restore });
  const { sessions, waiting, removed } = result;
  for (const busy of waiting) note(`Session ${busy} is open, so what is new in it waits for a later pull`);
  for (const session of sessions.filter(({ diverged }) => diverged)) {
    note(
      `Session ${session.id} went on in two ways, and both are kept: \`belay branches ${shellWord(session.id)}\` shows them`,
    );
  }
  if (removed > 0) note(`Left out ${plural(removed, "session")} removed here; --restore asks for them again`);
  await cli.print(result, () =>
    sessions.length === 0
      ? "Nothing was pulled"
      : table(sessions.map((session) => [session.id, session.status, plural(session.records, "record")])),
  );
}

export async function status(cli: Cli, options: Named): Promise<void> {
  const result = await (await open(cli, options)).status();
  const { url, project, keyFile, ahead, behind, remoteOnly, removed, upToDate } = result;
  await cli.print(result, () =>
    table([
      ["Bucket", url],
      ["Project", project],
      ["Key", keyFile],
      ["To push", plural(ahead.length, "session")],
      ["To pull", plural(behind.length + remoteOnly, "session")],
      ["Up to date", plural(upToDate, "session")],
      ...(removed > 0 ? [["Removed here", plural(removed, "session")]] : []),
    ]),
  );
}
