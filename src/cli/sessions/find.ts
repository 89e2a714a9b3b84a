import type { Cli } from "../cli.js";

/** The id that the user gave, which needs no working directory, or else that of the project's latest session. */
export async function sessionId(cli: Cli, id: string | undefined): Promise<string> {
  return id ?? (await (await cli.project()).findSession()).id;
}

export function shortId(id: string): string {
  return /^[0-9a-f]{8}-/.test(id) ? id.slice(0, 8) : id;
}
