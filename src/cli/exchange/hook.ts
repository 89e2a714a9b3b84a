import { buffer } from "node:stream/consumers";
import type { Command } from "commander";
import { parseJson } from "../../disk/read.js";
import { BelayError, explain } from "../../errors.js";
import { eventToRecord } from "../../exchange/hook/event.js";
import type { Home } from "../../home/home.js";
import { oneLine } from "../../text.js";
import { Cli } from "../cli.js";
import { note, writeOut } from "../output.js";
import { startDailyGc } from "../upkeep/daily-gc.js";

/**
 * Always exits with 0, since 2 would block the client. Plain output could reach the model's context, so it prints
 * nothing but a `systemMessage`, which the client shows to the user alone.
 */
export async function hook(command: Command): Promise<void> {
  if (process.stdin.isTTY)
    throw new BelayError(
      "USAGE",
      "Claude Code runs this with an event on standard input; `belay hook install` sets that up",
    );
  const cli = new Cli(command.optsWithGlobals(), command);
  const messages: string[] = [];
  try {
    // `trim` drops a byte order mark too.
    const event = eventToRecord(parseJson((await buffer(process.stdin)).toString().trim()));
    if (event) {
      // A watcher would not outlive this process.
      const settings = { checkpoint: { watch: false } };
      const opening = cli.home({ settings, notify: (message) => messages.push(message) });
      const [home, { recordHookEvent }] = await Promise.all([opening, import("../../exchange/hook/record.js")]);
      const projectDir = process.env.CLAUDE_PROJECT_DIR || undefined;
      await recordHookEvent(home, event, { projectDir });
      if (event.hook_event_name === "Stop") await afterTurn(home, projectDir ?? event.cwd).catch(() => {});
      await cli.close();
    }
  } catch (thrown) {
    messages.push(
      `this turn is unprotected, so \`belay rewind\` may miss changes. ${await describe(explain(thrown), cli)}`,
    );
  }
  for (const message of messages) note(message);
  if (messages.length > 0) await writeOut(`${JSON.stringify({ systemMessage: `Belay: ${messages.join("; ")}` })}\n`);
  else if (cli.json) await writeOut("{}\n");
}

async function afterTurn(home: Home, folder: string): Promise<void> {
  await (await import("../sync/auto-push.js")).startAutoPush(await home.project(folder));
  await startDailyGc(home);
}

async function describe(error: unknown, cli: Cli): Promise<string> {
  if (error instanceof BelayError) return error.message;
  const logged = await cli
    .home()
    .then(({ config }) => config.logError(error))
    .catch(() => undefined);
  return logged ? `Unexpected error: ${oneLine(logged.message, 500)} (see ${logged.file})` : "Unexpected error";
}
