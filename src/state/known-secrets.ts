import type { HomeScope } from "../scope.js";
import { loadSettings } from "../settings/load.js";
import { secretsIn } from "../settings/secrets.js";
import { readHomeIndex } from "./home-index.js";

/** The secret values in the environment, in the settings and in MCP configuration. */
export async function knownSecrets(home: HomeScope, root: string | undefined): Promise<string[]> {
  // An untrusted project's values are not used, but they are secrets all the same.
  const { layers } = await loadSettings(home, root ? { root, trusted: true } : undefined);
  const index = await readHomeIndex(home).catch(() => undefined);
  const servers = [index?.mcpServers, ...Object.values(index?.projects ?? {}).map((entry) => entry.mcpServers)];
  return secretsIn([home.env, servers, layers.map(({ values }) => values)]);
}
