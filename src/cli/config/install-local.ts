import type { Cli } from "../cli.js";
import { cell } from "../output.js";

export async function installLocal(cli: Cli): Promise<void> {
  const install = await (await cli.home()).config.installLocal();
  const outcome = `Installed Belay ${install.version}. Run ${install.launcher}, or link to it from a folder on your PATH.`;
  await cli.print(install, () => cell(outcome));
}
