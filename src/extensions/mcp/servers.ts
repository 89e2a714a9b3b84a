import { existsSync } from "node:fs";
import { join } from "node:path";
import { BelayError } from "../../errors.js";
import { isObject, type JsonObject } from "../../settings/json.js";
import { readJsonc } from "../../settings/jsonc-file.js";
import { problemWith } from "../../settings/problems.js";
import { readHomeIndex } from "../../state/home-index.js";
import { type Context, orSkip } from "../context.js";
import { type ActivePlugin, activePlugins, pluginVariables } from "../plugins/active.js";
import type { HttpConfig, McpConfig, StdioConfig } from "./config.js";

export type McpScope = "local" | "project" | "user";

interface Origin {
  name: string;
  scope: McpScope | "plugin";
  /** The file that defines it, or its plugin's folder. */
  source: string;
}

/** A server as it was written: `${NAME}` is not filled in. */
export type McpEntry = Origin & McpConfig;

/** A server to connect to. `env` holds only the server's own variables, and a plugin's two. */
export type McpServer = Origin & ((StdioConfig & { cwd: string }) | HttpConfig);

interface Layer extends Omit<Origin, "name"> {
  servers: JsonObject;
  plugin?: ActivePlugin;
}

export function projectFile(root: string): string {
  return join(root, ".mcp.json");
}

export async function listServers(context: Context): Promise<McpEntry[]> {
  return (await winners(context)).map(({ origin, config }) => ({ ...origin, ...config }));
}

export async function resolveServers(context: Context): Promise<McpServer[]> {
  const { home, root, settings } = context;
  const servers: McpServer[] = [];
  for (const { origin, config, plugin } of await winners(context)) {
    const { expandConfig } = await import("./config.js");
    const own = pluginVariables(plugin);
    const unset = new Set<string>();
    const variables = { ...home.env, ...settings.values.env, CLAUDE_PROJECT_DIR: root, ...own };
    const ready = expandConfig(config, variables, (name) => unset.add(name));
    for (const name of unset) home.notify(`The MCP server ${origin.name} uses \${${name}}, which is not set`);
    servers.push({
      ...origin,
      ...(ready.type === "stdio" ? { ...ready, env: { ...own, ...ready.env }, cwd: root } : ready),
    });
  }
  return servers;
}

/** For each name, the entry of the strongest scope, whole. One that is broken does not give way to a weaker one. */
async function winners(
  context: Context,
): Promise<{ origin: Origin; config: McpConfig; plugin: ActivePlugin | undefined }[]> {
  const chosen = new Map<string, { layer: Layer; given: unknown }>();
  for (const layer of await layersOf(context)) {
    for (const [name, given] of Object.entries(layer.servers)) {
      const rival = chosen.get(name)?.layer;
      // Two plugins know nothing of each other, so both keep their server.
      const free = rival?.plugin && rival.plugin !== layer.plugin ? `${layer.plugin?.name}-${name}` : name;
      if (!chosen.has(free)) chosen.set(free, { layer, given });
    }
  }
  const found = [];
  for (const [name, { layer, given }] of chosen) {
    const { checkConfig } = await import("./config.js");
    const { scope, source, plugin } = layer;
    const config = await orSkip(context.home, "an MCP server", () => checkConfig(given, `${name} in ${source}`));
    if (config) found.push({ origin: { name, scope, source }, config, plugin });
  }
  return found;
}

/** Strongest first. */
async function layersOf(context: Context): Promise<Layer[]> {
  const { home, root } = context;
  const index = await readHomeIndex(home);
  const indexFile = join(home.dir, "belay.json");
  const shared = await orSkip(home, "the project's MCP servers", () => projectServers(context));
  const layers: Layer[] = [
    { scope: "local", source: indexFile, servers: index.projects[root]?.mcpServers ?? {} },
    { scope: "project", source: projectFile(root), servers: shared ?? {} },
    { scope: "user", source: indexFile, servers: index.mcpServers },
  ];
  for (const plugin of await activePlugins(context)) {
    for (const given of plugin.mcpServers.toReversed()) {
      const read = (): Promise<JsonObject> | JsonObject => (isObject(given) ? given : readServers(given));
      const servers = await orSkip(home, `MCP servers of the plugin ${plugin.name}`, read);
      if (servers) layers.push({ scope: "plugin", source: plugin.root, servers, plugin });
    }
  }
  return layers;
}

async function projectServers({ root, trusted, settings }: Context): Promise<JsonObject> {
  const file = projectFile(root);
  if (!existsSync(file)) return {};
  if (!trusted) throw new BelayError("INVALID_INPUT", `${file} counts only after \`belay trust\``);
  const doubt = problemWith(settings.problems, "disabledMcpjsonServers");
  if (doubt) throw new BelayError("INVALID_SETTINGS", doubt.message);
  const disabled = settings.values.disabledMcpjsonServers;
  return Object.fromEntries(Object.entries(await readServers(file)).filter(([name]) => !disabled.includes(name)));
}

async function readServers(file: string): Promise<JsonObject> {
  const document = (await readJsonc(file)) ?? {};
  // Plugins often leave the outer key out.
  const servers = isObject(document) && "mcpServers" in document ? (document.mcpServers ?? {}) : document;
  if (isObject(servers)) return servers;
  throw new BelayError("INVALID_INPUT", `${file} must hold an object of servers under "mcpServers"`);
}
