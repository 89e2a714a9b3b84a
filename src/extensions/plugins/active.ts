import { realpathSync } from "node:fs";
import { BelayError } from "../../errors.js";
import { problemWith } from "../../settings/problems.js";
import { type Context, orSkip } from "../context.js";
import { isFolder } from "../paths.js";
import type { PluginDefinition } from "./manifest.js";
import { dataFolder, type Installation, installedFolder, readInstalled, splitId } from "./registry.js";

export interface ActivePlugin extends PluginDefinition {
  name: string;
  root: string;
  data: string;
}

export interface PluginInfo {
  /** `plugin@marketplace`. */
  id: string;
  name: string;
  marketplace: string;
  version: string;
  description: string;
  /** In this project. */
  enabled: boolean;
  path: string;
}

/** The installed plugins that are enabled in this project. */
export async function activePlugins(context: Context): Promise<ActivePlugin[]> {
  const { home } = context;
  const active: ActivePlugin[] = [];
  for (const [id, installation] of (await orSkip(home, "all plugins", () => readInstalled(home))) ?? []) {
    if (context.settings.values.enabledPlugins[id] === false) continue;
    const plugin = await loadEnabled(context, id, installation);
    if (plugin?.enabled) active.push(plugin);
  }
  return active;
}

export async function describePlugin(context: Context, id: string, installation: Installation): Promise<PluginInfo> {
  const [name, marketplace] = splitId(id);
  const { description = "", enabled = false } = (await loadEnabled(context, id, installation)) ?? {};
  const path = installedFolder(context.home, id, installation);
  return { id, name, marketplace, version: installation.version, description, enabled, path };
}

export function pluginVariables(plugin: ActivePlugin | undefined): Record<string, string> {
  return plugin ? { CLAUDE_PLUGIN_ROOT: plugin.root, CLAUDE_PLUGIN_DATA: plugin.data } : {};
}

function loadEnabled(
  { home, settings }: Context,
  id: string,
  installation: Installation,
): Promise<(ActivePlugin & { enabled: boolean }) | undefined> {
  return orSkip(home, `the plugin ${id}`, async () => {
    // A file that cannot be read may be the one that switches the plugin off.
    const doubt = problemWith(settings.problems, ["enabledPlugins", id]);
    if (doubt) throw new BelayError("INVALID_SETTINGS", doubt.message);
    const folder = installedFolder(home, id, installation);
    if (!isFolder(folder)) throw new BelayError("DAMAGED", `${folder} is missing; run \`belay plugin update ${id}\``);
    const definition = await (await import("./manifest.js")).readDefinition(folder, id, installation.entry);
    const isForAllProjects = installation.scope === "user" || installation.scope === "machine";
    const enabled = settings.values.enabledPlugins[id] ?? (isForAllProjects && definition.defaultEnabled);
    return {
      ...definition,
      name: splitId(id)[0],
      root: realpathSync.native(folder),
      data: dataFolder(home, id),
      enabled,
    };
  });
}
