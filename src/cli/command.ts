import { type Command, InvalidArgumentError } from "commander";
import { Cli } from "./cli.js";
import { startDailyGc } from "./upkeep/daily-gc.js";

export interface CommandSpec {
  /** The name and arguments, such as "show [id]". */
  usage: string;
  description: string;
  example: string;
  /** A reading command: it also takes `--from DIR`. */
  reads?: boolean;
}

/** Adds a command with the options that all commands share. */
export function addCommand(parent: Command, { usage, description, example, reads }: CommandSpec): Command {
  const command = addSharedOptions(parent.command(usage).description(description));
  if (reads) command.option("--from <dir>", "read this Claude Code home instead, without changing it");
  return command.addHelpText("after", `\nExample:\n  ${example}`);
}

export function addSharedOptions(command: Command): Command {
  return command
    .option("--json", "print one JSON document")
    .option("--home <dir>", "Belay's home (default: $BELAY_HOME, else ~/.belay)");
}

/** Receives the command's arguments and then its options. */
type Handler = (cli: Cli, ...argumentsThenOptions: never[]) => Promise<void>;

/** An action whose code is loaded only when it runs, which keeps every other command's start fast. */
export function lazily<Name extends string>(
  load: () => Promise<Record<NoInfer<Name>, Handler>>,
  name: Name,
): (...received: unknown[]) => Promise<void> {
  return async (...received) => {
    const command = received.at(-1) as Command;
    const options = command.optsWithGlobals();
    const cli = new Cli(options, command);
    try {
      await (await load())[name](cli, ...([...command.processedArgs, options] as never[]));
      await afterwards(cli);
    } finally {
      await cli.close();
    }
  };
}

/** The commands that add file history, besides `hook`, which sees to all this itself. */
const RECORDING = new Set(["run", "agent"]);
/** The commands that `sync.auto` pushes after. The agent sees to that itself. */
const PUSHED = new Set(["run", "rewind", "redo"]);

/** Counts the command by its name alone, such as "config.set". The work is done, so nothing here may fail it. */
async function afterwards(cli: Cli): Promise<void> {
  const names: string[] = [];
  for (let command = cli.command; command.parent; command = command.parent) names.unshift(command.name());
  const feature = names.join(".") || "agent";
  try {
    const project = await cli.project();
    if (PUSHED.has(feature)) await (await import("./sync/auto-push.js")).startAutoPush(project);
    await project.config.countFeature(feature);
    if (RECORDING.has(feature)) await startDailyGc(await cli.home());
  } catch {}
}

export function wholeNumber(value: string): number {
  if (!/^\d+$/.test(value)) throw new InvalidArgumentError("It must be a whole number, 0 or more.");
  return Number(value);
}

/** Parses an option that may be given several times. */
export function repeated(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}
