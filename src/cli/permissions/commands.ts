import type { Command } from "commander";

export function addPermissionCommands(_program: Command): void {}
