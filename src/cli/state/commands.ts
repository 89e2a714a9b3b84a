import type { Command } from "commander";
import { addCommand, lazily, wholeNumber } from "../command.js";

const handlers = (): Promise<typeof import("./handlers.js")> => import("./handlers.js");

export function addStateCommands(program: Command): void {
  addCommand(program, {
    usage: "todos [id]",
    description: "show a session's todo list",
    example: "belay todos 3f2a",
    reads: true,
  }).action(lazily(handlers, "todos"));
  addCommand(program, {
    usage: "plans [name]",
    description: "list saved plans, or print one",
    example: "belay plans 3f2a",
    reads: true,
  }).action(lazily(handlers, "plans"));
  addCommand(program, {
    usage: "history [text]",
    description: "list the prompts typed in this project, newest first; with text, those that hold it",
    example: "belay history migration --all",
    reads: true,
  })
    .option("--all", "in every project")
    .option("--limit <n>", "how many; 0 for no limit", wholeNumber, 20)
    .action(lazily(handlers, "history"));
}
