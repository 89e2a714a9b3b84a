import { type Command, InvalidArgumentError } from "commander";
import { addCommand, lazily, wholeNumber } from "../command.js";

const HIGHEST_PORT = 65_535;

export function addViewerCommands(program: Command): void {
  addCommand(program, {
    usage: "ui",
    description: "look at sessions, changes and usage in the browser, and rewind from there",
    example: "belay ui\n  belay ui --from ~/.claude --port 4700",
    reads: true,
  })
    .option("--port <n>", "the port on 127.0.0.1 (default: any that is free)", port)
    .action(lazily(() => import("./ui.js"), "ui"));
}

function port(value: string): number {
  if (wholeNumber(value) > HIGHEST_PORT) throw new InvalidArgumentError(`It must be ${HIGHEST_PORT} at most.`);
  return Number(value);
}
