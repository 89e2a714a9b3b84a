import type { Command } from "commander";
import { addCommand, lazily } from "../command.js";

const handlers = () => import("./handlers.js");

export function addUpkeepCommands(program: Command): void {
  addCommand(program, {
    usage: "gc",
    description: "free the file history of idle sessions; conversations stay",
    example: "belay gc --dry-run",
  })
    .option("--dry-run", "show what would go and stop")
    .action(lazily(handlers, "gc"));

  addCommand(program, {
    usage: "pin [id]",
    description: "keep a session's file history for good",
    example: "belay pin 3f2a",
  })
    .option("--off", "let it expire again")
    .action(lazily(handlers, "pin"));

  addCommand(program, {
    usage: "du",
    description: "show what takes the space in the home",
    example: "belay du",
    reads: true,
  }).action(lazily(handlers, "du"));
}
