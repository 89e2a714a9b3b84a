import { existsSync } from "node:fs";
import { BelayError } from "../errors.js";
import { isValidSessionId, projectFolders, type SessionLocation, sessionFile } from "../transcript/layout.js";

/** The session with exactly this id, which another program chose: it must not be taken for the prefix of another. */
export function findExactSession(home: string, id: unknown): SessionLocation | undefined {
  if (typeof id !== "string" || !isValidSessionId(id))
    throw new BelayError("INVALID_INPUT", `${JSON.stringify(id)?.slice(0, 200)} cannot be a session id`);
  const file = projectFolders(home)
    .map((folder) => sessionFile(folder, id))
    .find((path) => existsSync(path));
  return file === undefined ? undefined : { id, file };
}
