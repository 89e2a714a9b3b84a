import type { Command } from "commander";

export function addViewerCommands(_program: Command): void {}
