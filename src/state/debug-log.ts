import { join } from "node:path";
import { inspect } from "node:util";
import { listFolder, readIfExists } from "../disk/read.js";
import { remove, replaceFile } from "../disk/write.js";
import { type HomeScope, requireWritable } from "../scope.js";
import { maskSecrets } from "../settings/secrets.js";
import { printable, truncate } from "../text.js";
import { VERSION } from "../version.js";
import { knownSecrets } from "./known-secrets.js";

const MAX_LOGS = 50;
const MAX_LOG_LENGTH = 32_000;

export interface LoggedError {
  file: string;
  /** The error's message, with secrets masked. */
  message: string;
}

/** Writes an error, its stack and its causes to a file of its own, and removes the oldest files past the limit. */
export async function logError(home: HomeScope, error: unknown, root?: string): Promise<LoggedError> {
  requireWritable(home);
  const secrets = await knownSecrets(home, root);
  const time = new Date().toISOString();
  const lines = [`${time} Belay ${VERSION}, Node ${process.version}, ${process.platform} ${process.arch}`];
  if (root) lines.push(`Project: ${root}`);
  lines.push(describe(error));
  // Masked before it is cut, since half a secret would no longer be found.
  const text = truncate(printable(maskSecrets(lines.join("\n"), secrets)), MAX_LOG_LENGTH);
  const file = join(home.dir, "debug", `${time.replaceAll(":", "-")}-${Math.random().toString(36).slice(2, 8)}.log`);
  for (const old of logFiles(home).slice(0, 1 - MAX_LOGS)) remove(old);
  replaceFile(file, `${text}\n`, { sync: "none" });
  return { file, message: maskSecrets(String(error), secrets) };
}

/** Removes the logs that name the project. */
export function removeProjectFromDebugLogs(home: HomeScope, root: string): void {
  for (const file of logFiles(home)) if (readIfExists(file)?.includes(printable(root))) remove(file);
}

/** Oldest first. */
function logFiles(home: HomeScope): string[] {
  const folder = join(home.dir, "debug");
  const names = listFolder(folder).filter((name) => name.endsWith(".log"));
  return names.sort().map((name) => join(folder, name));
}

/** An error's other properties are left out: they may hold a whole request, with its headers and conversation. */
function describe(error: unknown, depth = 0): string {
  if (!(error instanceof Error)) {
    return typeof error === "string" ? error : inspect(error, { maxStringLength: null, breakLength: Infinity });
  }
  const causes = [error.cause, ...(error instanceof AggregateError ? error.errors : [])];
  const shown = depth < 5 ? causes.filter((cause) => cause !== undefined) : [];
  return [error.stack ?? String(error), ...shown.map((cause) => `Caused by: ${describe(cause, depth + 1)}`)].join("\n");
}
