import { join } from "node:path";
import { BelayError } from "../errors.js";
import type { HomeScope } from "../scope.js";

/** Refuses a name that could not be one entry of a folder. `what` completes "... is not a valid". */
export function checkName(name: string, what: string): string {
  if (typeof name === "string" && /^[\p{L}\p{N}][\p{L}\p{M}\p{N}_.+-]{0,127}$/u.test(name)) return name;
  throw new BelayError(
    "INVALID_INPUT",
    `${JSON.stringify(name)} is not a valid ${what}: use up to 128 letters, digits and . _ + -, starting with a letter or digit`,
  );
}

/** Where a session's shell keeps its variables, and its functions and aliases. */
export function shellFolders(home: HomeScope, sessionId: string): { variables: string; definitions: string } {
  checkName(sessionId, "session id");
  return {
    variables: join(home.dir, "session-env", sessionId),
    definitions: join(home.dir, "shell-snapshots", sessionId),
  };
}
