import type { Command } from "commander";

export function addExtensionCommands(_program: Command): void {}
