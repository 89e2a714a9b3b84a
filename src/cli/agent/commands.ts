import { Command, Option } from "commander";
import { MODE_NAMES } from "../../permissions/modes.js";
import { lazily, wholeNumber } from "../command.js";

/** The agent is what runs when no command is named. */
export function addAgentCommands(program: Command): void {
  const startAgent = lazily(() => import("./start.js"), "start");
  program
    .usage("[options] [command]")
    .option("-p, --print <text>", "answer one prompt without the terminal interface (- reads it from stdin)")
    .addOption(new Option("-c, --continue", "go on with this project's latest session").conflicts("resume"))
    .option("-r, --resume <id>", "go on with this session")
    .option("--model <name>", "the model to use")
    .addOption(new Option("--provider <api>", "the model's API").choices(["anthropic", "openai"]))
    .option("--base-url <url>", "the model server's address")
    .addOption(new Option("--permission-mode <mode>", "what runs without asking").choices(MODE_NAMES))
    .addOption(
      new Option("--output-format <format>", "with -p: what to print").choices(["text", "json", "stream-json"]),
    )
    .option("--max-turns <count>", "stop a prompt's work after this many model requests", wholeNumber)
    .addHelpText(
      "after",
      '\nWith no command, belay is a coding agent:\n  belay -p "Fix the failing test" --permission-mode acceptEdits',
    )
    .helpCommand(true)
    .argument("[unknown...]")
    .allowUnknownOption()
    .action((unknown: string[], ...rest) => (unknown.length > 0 ? refuse(program, unknown) : startAgent(...rest)));
}

/** A command that has an action takes a mistyped subcommand for an argument. A copy without one names it and suggests. */
function refuse(program: Command, args: string[]): void {
  const strict = new Command().copyInheritedSettings(program);
  for (const option of program.options) strict.addOption(option);
  for (const command of program.commands) strict.command(command.name());
  strict.parse(args, { from: "user" });
  program.error(`put the command first, as in: belay ${args.join(" ")}`);
}
