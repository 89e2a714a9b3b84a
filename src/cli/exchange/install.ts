import { realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { installHooks, uninstallHooks } from "../../exchange/hook/install.js";
import { shellWord } from "../../text.js";
import type { Cli } from "../cli.js";
import { cell } from "../output.js";

export async function install(cli: Cli, given: string | undefined, options: { command?: string }): Promise<void> {
  const [home, file] = [await cli.home(), await settingsFile(cli, given)];
  // Full paths, since the client may run with another PATH and without BELAY_HOME.
  const own = [process.execPath, realpathSync(process.argv[1] as string), "hook", "--home", home.dir];
  const command = options.command ?? own.map(shellWord).join(" ");
  const changed = await installHooks(home, file, command);
  await cli.print({ file, command, changed }, () =>
    cell(changed ? `Added the hooks to ${file}. Restart Claude Code to use them` : `${file} has the hooks already`),
  );
}

export async function uninstall(cli: Cli, given: string | undefined): Promise<void> {
  const file = await settingsFile(cli, given);
  const changed = await uninstallHooks(await cli.home(), file);
  await cli.print({ file, changed }, () =>
    cell(changed ? `Took the hooks out of ${file}` : `${file} has none of Belay's hooks`),
  );
}

async function settingsFile(cli: Cli, given: string | undefined): Promise<string> {
  return given === undefined ? join((await cli.project()).path, ".claude", "settings.local.json") : resolve(given);
}
