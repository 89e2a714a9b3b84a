import { Command } from "commander";
import { codeOf } from "../errors.js";
import { VERSION } from "../version.js";
import { addAgentCommands } from "./agent/commands.js";
import { addCatalogCommands } from "./catalog/commands.js";
import { addSharedOptions } from "./command.js";
import { addConfigCommands } from "./config/commands.js";
import { addExchangeCommands } from "./exchange/commands.js";
import { addExtensionCommands } from "./extensions/commands.js";
import { reportFailure } from "./failure.js";
import { addPermissionCommands } from "./permissions/commands.js";
import { addSessionCommands } from "./sessions/commands.js";
import { addStateCommands } from "./state/commands.js";
import { addSyncCommands } from "./sync/commands.js";
import { addUpkeepCommands } from "./upkeep/commands.js";
import { addViewerCommands } from "./viewer/commands.js";

const GROUPS = [
  addSessionCommands,
  addCatalogCommands,
  addConfigCommands,
  addPermissionCommands,
  addExtensionCommands,
  addStateCommands,
  addUpkeepCommands,
  addExchangeCommands,
  addViewerCommands,
  addSyncCommands,
];

const program = new Command("belay")
  .description("Crash-safe sessions and complete undo for coding agents.")
  .version(VERSION)
  .enablePositionalOptions()
  .exitOverride()
  .configureOutput({ outputError: () => {} })
  .addHelpText("after", "\nExample:\n  belay run -- ./refactor.sh && belay diff && belay rewind");

addSharedOptions(program);
addAgentCommands(program);

// Declaring every command takes as long as running a small one, so it stops at the group that has the one asked for.
const [first] = process.argv.slice(2);
for (const addGroup of GROUPS) {
  if (first === undefined || program.commands.some((command) => command.name() === first)) break;
  addGroup(program);
}

// A reader such as `head` may leave early, or the terminal close; what the command does must still run to its end.
process.stdout.on("error", (error) => {
  if (codeOf(error) !== "EPIPE" && codeOf(error) !== "EIO") throw error;
});
process.stderr.on("error", () => {});

process.on("uncaughtException", async (error) => process.exit(await reportFailure(error, process.argv.slice(2))));

program.parseAsync().catch(async (error) => {
  const exitCode = await reportFailure(error, process.argv.slice(2));
  process.exitCode ??= exitCode;
});
