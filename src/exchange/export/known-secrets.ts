import type { Home } from "../../home/home.js";
import { loadSettings } from "../../settings/load.js";
import { secretsIn } from "../../settings/secrets.js";
import { readHomeIndex } from "../../state/home-index.js";

/** The secret values in the environment, in the settings (an untrusted project's too) and in MCP configuration. */
export async function knownSecrets({ scope }: Home, root: string): Promise<string[]> {
  const settings = await loadSettings(scope, root ? { root, trusted: true } : undefined);
  const index = await readHomeIndex(scope).catch(() => undefined);
  const projects = Object.values(index?.projects ?? {});
  return secretsIn([scope.env, settings.layers, [index, ...projects].map((holder) => holder?.mcpServers)]);
}
