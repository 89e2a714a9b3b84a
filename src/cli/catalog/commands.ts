import { type Command, Option } from "commander";
import { addCommand, lazily, wholeNumber } from "../command.js";

export function addCatalogCommands(program: Command): void {
  const search = addCommand(program, {
    usage: "search <text...>",
    description: "find a text in prompts, answers and tool calls, newest first",
    example: 'belay search "connection refused" --role tool --since 2026-03-01\n  belay search -- --force-with-lease',
    reads: true,
  })
    .option("--limit <n>", "how many messages; 0 for all", wholeNumber, 20)
    .addOption(new Option("--role <role>", "only this kind of text").choices(["user", "assistant", "tool"]))
    .option("--any-order", "find the words anywhere in one message, instead of the phrase");
  addFilters(search).action(lazily(() => import("./search.js"), "search"));

  const usage = addCommand(program, {
    usage: "usage",
    description: "show tokens and cost",
    example: "belay usage --by project --from ~/.claude",
    reads: true,
  })
    .addOption(
      new Option("--by <key>", "what each row is for").choices(["day", "model", "project", "session"]).default("day"),
    )
    .addOption(
      new Option("--features", "show how often each of Belay's features was used instead").conflicts([
        "by",
        "from",
        "project",
        "session",
        "since",
        "until",
      ]),
    );
  addFilters(usage).action(lazily(() => import("./usage.js"), "usage"));

  addCommand(program, {
    usage: "doctor [id]",
    description: "check transcripts, file history, settings and modes, and look for secrets",
    example: "belay doctor --repair\n  belay doctor --from ~/.claude --repair --out ~/mended",
    reads: true,
  })
    .option("--repair", "mend what can be mended, keeping the original bytes")
    .option("--out <dir>", "write a mended copy of the sessions here, and change nothing in the home")
    .action(lazily(() => import("./doctor.js"), "doctor"));
}

function addFilters(command: Command): Command {
  return command
    .option("--project <dir>", "only this project; . for the current one")
    .option("--session <id>", "only this session and its subagents")
    .option("--since <date>", "from this day or time on, such as 2026-03-01")
    .option("--until <date>", "up to and including this day or time");
}
