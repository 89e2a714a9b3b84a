import { CommanderError } from "commander";
import { BelayError, type ErrorCode, explain } from "../errors.js";
import { note, writeOut } from "./output.js";

const EXIT_CODES: Partial<Record<ErrorCode, number>> = { USAGE: 2, CONFIRMATION_REQUIRED: 2, CONFLICT: 3 };

/** Tells the user what went wrong, in one line or one JSON document, and returns the exit code. */
export async function reportFailure(thrown: unknown, argv: string[]): Promise<number> {
  if (thrown instanceof CommanderError && thrown.exitCode === 0) return 0;
  const error = thrown instanceof CommanderError ? usageError(thrown) : explain(thrown);
  const { code, message } =
    error instanceof BelayError ? error : { code: "UNEXPECTED", message: `Unexpected error: ${String(error)}` };
  const ownArguments = argv.includes("--") ? argv.slice(0, argv.indexOf("--")) : argv;
  if (ownArguments.includes("--json")) {
    const plan = (error as { plan?: object } | undefined)?.plan;
    await writeOut(`${JSON.stringify({ error: { code, message }, ...plan })}\n`);
  } else {
    note(message);
  }
  return EXIT_CODES[code as ErrorCode] ?? 1;
}

function usageError(error: CommanderError): BelayError {
  const problem = error.code === "commander.help" ? "A subcommand is needed" : error.message.replace(/^error: /, "");
  return new BelayError("USAGE", `${problem.replaceAll("\n", " ")} (see --help)`);
}
