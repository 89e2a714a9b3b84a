import * as z from "zod/mini";
import { runCommand } from "../shell.js";
import { defineTool, described, wholeNumber } from "./define.js";
import type { Tool } from "./tool.js";

const TIMEOUT_MS = { usual: 120_000, longest: 600_000 };

export const bash: Tool = defineTool({
  name: "Bash",
  description:
    "Runs a bash command, with no terminal and no input. The folder, variables and functions carry over to the next command. Whatever it leaves running is ended, so start a server and use it within one command. Prefer Read, Edit, Grep and Glob where they do the job.",
  input: {
    command: z.string(),
    timeout: wholeNumber(`In milliseconds: ${TIMEOUT_MS.usual} by default, ${TIMEOUT_MS.longest} at most`),
    description: z.optional(described(z.string(), "What the command does, in a few words")),
  },
  prepare: (input, context) => ({
    input,
    run: () => runCommand(input.command, Math.min(input.timeout || TIMEOUT_MS.usual, TIMEOUT_MS.longest), context),
  }),
});
