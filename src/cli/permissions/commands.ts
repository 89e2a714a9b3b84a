import { type Command, Option } from "commander";
import { MODE_NAMES } from "../../permissions/modes.js";
import { addCommand, lazily } from "../command.js";

const handlers = (): Promise<typeof import("./handlers.js")> => import("./handlers.js");

/** The `--permission-mode` option, for every command that takes it. */
export function permissionModeOption(): Option {
  return new Option("--permission-mode <mode>", "the mode to use (default: permissions.defaultMode)").choices(
    MODE_NAMES,
  );
}

export function addPermissionCommands(program: Command): void {
  const permissions = addCommand(program, {
    usage: "permissions",
    description: "see what tool calls are allowed, and why",
    example: `belay permissions check Bash '{"command": "git push"}'`,
  });

  addCommand(permissions, {
    usage: "check <tool> <input-json>",
    description: "say which rule decides a tool call, without running it",
    example: `belay permissions check Read '{"file_path": ".env"}'`,
  })
    .addOption(permissionModeOption())
    .action(lazily(handlers, "check"));

  addCommand(permissions, {
    usage: "list",
    description: "list the rules, their files and where their paths resolve",
    example: "belay permissions list --json",
  }).action(lazily(handlers, "list"));

  addCommand(permissions, {
    usage: "forget <rules...>",
    description: "remove approvals that were saved for this project",
    example: "belay permissions forget 'Bash(npm test *)'",
  }).action(lazily(handlers, "forget"));
}
