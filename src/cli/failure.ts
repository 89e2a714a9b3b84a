import { parseArgs } from "node:util";
import { CommanderError } from "commander";
import { BelayError, type ErrorCode, explain } from "../errors.js";
import { oneLine } from "../text.js";
import { homeDir } from "./cli.js";
import { note, writeOut } from "./output.js";

const EXIT_CODES: Partial<Record<ErrorCode, number>> = { USAGE: 2, CONFIRMATION_REQUIRED: 2, CONFLICT: 3 };

/** Tells the user what went wrong, in one line or one JSON document, and returns the exit code. */
export async function reportFailure(thrown: unknown, argv: string[]): Promise<number> {
  if (thrown instanceof CommanderError && thrown.exitCode === 0) return 0;
  const error = thrown instanceof CommanderError ? usageError(thrown) : explain(thrown);
  const ownArguments = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  const { code, message } =
    error instanceof BelayError ? error : { code: "UNEXPECTED", message: await logUnexpected(error, ownArguments) };
  if (ownArguments.includes("--json")) {
    const plan = (error as { plan?: object } | undefined)?.plan;
    await writeOut(`${JSON.stringify({ error: { code, message }, ...plan })}\n`);
  } else {
    note(message);
  }
  return EXIT_CODES[code as ErrorCode] ?? 1;
}

/** Saves the stack in the debug log, and returns a message that points to it. */
async function logUnexpected(error: unknown, args: string[]): Promise<string> {
  try {
    const { home: dir } = parseArgs({ args, options: { home: { type: "string" } }, strict: false }).values;
    const { openHome } = await import("../home/home.js");
    const home = await openHome({ dir: homeDir(typeof dir === "string" ? dir : undefined), env: process.env });
    try {
      const { config } = await home.project(".").catch(() => home);
      const { file, message } = await config.logError(error);
      return `Unexpected error: ${oneLine(message, 500)} (the stack trace is in ${file})`;
    } finally {
      await home.close();
    }
  } catch {
    const { maskSecrets, secretsIn } = await import("../settings/secrets.js");
    return `Unexpected error: ${oneLine(maskSecrets(String(error), secretsIn(process.env)), 500)}`;
  }
}

function usageError(error: CommanderError): BelayError {
  const problem = error.code === "commander.help" ? "A subcommand is needed" : error.message.replace(/^error: /, "");
  return new BelayError("USAGE", `${problem.replaceAll("\n", " ")} (see --help)`);
}
