import { type Command, Option } from "commander";
import { addCommand, addSharedOptions, lazily } from "../command.js";

const settings = () => import("./settings.js");

function scopeOption(): Option {
  return new Option("--scope <scope>", "the file to change: the home's two, or the project's two")
    .choices(["user", "machine", "project", "local"])
    .default("user");
}

export function addConfigCommands(program: Command): void {
  const config = addSharedOptions(program.command("config").description("read and change settings"));
  config.addHelpText("after", "\nExample:\n  belay config set cleanupPeriodDays 90");
  addCommand(config, {
    usage: "get <key>",
    description: "print the value in effect",
    example: "belay config get permissions.deny",
    reads: true,
  }).action(lazily(settings, "get"));
  addCommand(config, {
    usage: "set <key> <value>",
    description: "change one key and keep the rest of the file as it was typed; the value is JSON or plain text",
    example: "belay config set permissions.allow 'Bash(npm test)' --add --scope local",
  })
    .addOption(scopeOption())
    .option("--add", "add the value to a list instead of replacing the list")
    .action(lazily(settings, "set"));
  addCommand(config, {
    usage: "unset <key>",
    description: "remove one key from a file",
    example: "belay config unset model --scope project",
  })
    .addOption(scopeOption())
    .action(lazily(settings, "unset"));
  addCommand(config, {
    usage: "list",
    description: "list the values in effect and the file that each comes from",
    example: "belay config list",
    reads: true,
  }).action(lazily(settings, "list"));

  addCommand(program, {
    usage: "trust",
    description: "show what this project's files would grant, and let them",
    example: "belay trust",
  })
    .option("-y, --yes", "do not ask")
    .option("--revoke", "stop trusting the project")
    .action(lazily(() => import("./trust.js"), "trust"));

  addCommand(program, {
    usage: "flags [name]",
    description: "show feature flags, from flags.url or as an embedding program cached them",
    example: "belay flags --refresh",
  })
    .option("--refresh", "fetch them even if the cached ones have not expired")
    .action(lazily(() => import("./flags.js"), "flags"));

  addCommand(program, {
    usage: "install-local",
    description: "put a copy of Belay in the home that runs without this checkout or package",
    example: "belay install-local",
  }).action(lazily(() => import("./install-local.js"), "installLocal"));
}
