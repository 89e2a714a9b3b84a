import type { FileScope } from "../../home/config.js";
import type { MarketplaceInfo, PluginInfo } from "../../home/extensions.js";
import { oneLine } from "../../text.js";
import type { Cli } from "../cli.js";
import { cell, table } from "../output.js";

interface Scoped {
  scope?: FileScope;
}

const NO_PLUGINS = "No plugins are installed. `belay plugin marketplace list` shows what there is";
const NO_MARKETPLACES = "No marketplaces. Add one with `belay plugin marketplace add SOURCE`";

export async function list(cli: Cli): Promise<void> {
  const plugins = await (await cli.project()).extensions.plugins();
  const rows = plugins.map((plugin) => [plugin.id, plugin.version, stateOf(plugin), oneLine(plugin.description, 50)]);
  await cli.print(plugins, () => table(rows) || NO_PLUGINS);
}

export async function install(cli: Cli, name: string, { scope }: Scoped): Promise<void> {
  const plugin = await (await cli.project()).extensions.installPlugin(name, { scope });
  await cli.print(plugin, () => cell(`Installed ${plugin.id} ${plugin.version} (${stateOf(plugin)})`));
}

export async function update(cli: Cli, name: string | undefined): Promise<void> {
  const plugins = await (await cli.project()).extensions.updatePlugins(name);
  const rows = plugins.map(({ id, version, changed }) => [id, version, changed ? "updated" : "up to date"]);
  await cli.print(plugins, () => table(rows) || NO_PLUGINS);
}

export function enable(cli: Cli, name: string, options: Scoped): Promise<void> {
  return setEnabled(cli, name, true, options);
}

export function disable(cli: Cli, name: string, options: Scoped): Promise<void> {
  return setEnabled(cli, name, false, options);
}

export async function remove(cli: Cli, name: string): Promise<void> {
  const id = await (await cli.project()).extensions.removePlugin(name);
  await cli.print({ id }, () => cell(`Removed ${id}`));
}

export async function listMarketplaces(cli: Cli): Promise<void> {
  await printMarketplaces(cli, await (await cli.project()).extensions.marketplaces());
}

export async function addMarketplace(cli: Cli, source: string): Promise<void> {
  const marketplace = await (await cli.project()).extensions.addMarketplace(source);
  await cli.print(marketplace, () => `Added ${offerOf(marketplace)}`);
}

export async function updateMarketplaces(cli: Cli, name: string | undefined): Promise<void> {
  await printMarketplaces(cli, await (await cli.project()).extensions.updateMarketplaces(name));
}

export async function removeMarketplace(cli: Cli, name: string): Promise<void> {
  const plugins = await (await cli.project()).extensions.removeMarketplace(name);
  await cli.print({ name, plugins }, () => cell(`Removed ${[name, ...plugins].join(", ")}`));
}

async function setEnabled(cli: Cli, name: string, enabled: boolean, { scope }: Scoped): Promise<void> {
  const plugin = await (await cli.project()).extensions.setPluginEnabled(name, enabled, { scope });
  await cli.print(plugin, () => cell(`${plugin.id} is ${stateOf(plugin)}`));
}

function stateOf({ enabled }: PluginInfo): string {
  return enabled ? "enabled" : "disabled";
}

function printMarketplaces(cli: Cli, marketplaces: MarketplaceInfo[]): Promise<void> {
  return cli.print(marketplaces, () => marketplaces.map(offerOf).join("\n\n") || NO_MARKETPLACES);
}

function offerOf({ name, source, commit, plugins }: MarketplaceInfo): string {
  const rows = plugins.map((plugin) => ["", `${plugin.name}@${name}`, oneLine(plugin.description, 60)]);
  return `${cell(`${name}, from ${source}${commit ? ` at ${commit.slice(0, 12)}` : ""}`)}\n${table(rows)}`.trimEnd();
}
