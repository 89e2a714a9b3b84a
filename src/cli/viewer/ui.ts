import { startViewer } from "../../viewer/server.js";
import type { Cli } from "../cli.js";
import { note } from "../output.js";

const STOP_SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"];

export async function ui(cli: Cli, { port = 0 }: { port?: number }): Promise<void> {
  // The page asks again and again, and the same warning would come each time.
  const said = new Set<string>();
  const notify = (message: string): void => {
    if (!said.has(message)) note(message);
    said.add(message);
  };
  const { url, close } = await startViewer(await cli.home({ notify }), port);
  const stopped = new Promise<void>((resolve) => {
    // After the first signal a second one ends the process at once.
    const stop = (): void => {
      for (const signal of STOP_SIGNALS) process.off(signal, stop);
      resolve();
    };
    for (const signal of STOP_SIGNALS) process.on(signal, stop);
  });
  await cli.print(
    { url },
    () => `Open this address in your browser, and keep it to yourself:\n\n  ${url}\n\nCtrl+C stops the viewer.`,
  );
  await stopped;
  await close();
}
