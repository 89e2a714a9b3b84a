import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { ensureFolder } from "../../disk/write.js";
import { BelayError } from "../../errors.js";
import type { HomeScope, ProjectScope } from "../../scope.js";
import { changeSetting } from "../../settings/change.js";
import type { FileScope } from "../../settings/types.js";
import { isTrusted } from "../../state/home-index.js";
import { type Context, loadContext } from "../context.js";
import { describePlugin, type PluginInfo } from "./active.js";
import { readDefinition } from "./manifest.js";
import {
  listMarketplaces,
  openMarketplace,
  refreshMarketplace,
  requireMarketplace,
  updateEach,
} from "./marketplaces.js";
import {
  dataFolder,
  type Installation,
  installedFolder,
  readInstalled,
  readMarketplaces,
  readRepositories,
  saveInstalled,
  saveMarketplaces,
  saveRepositories,
  splitId,
} from "./registry.js";
import { locatePlugin } from "./source.js";
import { changePlugins } from "./store.js";
import { confineLinks, copyTree, digestOf, discardFolder, listTree, publishFolder } from "./tree.js";

export interface PluginUpdate extends PluginInfo {
  /** False if it was up to date. */
  changed: boolean;
}

export async function listPlugins(project: ProjectScope): Promise<PluginInfo[]> {
  const context = await loadContext(project);
  return Promise.all([...(await readInstalled(project.home))].map((plugin) => describePlugin(context, ...plugin)));
}

/** Files, then the setting, then the record: until that last write the plugin is not installed at all. */
export function installPlugin(project: ProjectScope, name: string, scope: FileScope = "user"): Promise<PluginInfo> {
  const { home } = project;
  return changePlugins(home, async () => {
    const id = name.includes("@") ? name : pick(name, await offeredIds(home), "in any marketplace");
    const installed = await readInstalled(home);
    const earlier = installed.get(id);
    const { installation, defaultEnabled } = await copyPlugin(home, id, earlier ?? { scope }, false);
    if (defaultEnabled) await saveEnabled(project, id, true, scope);
    saveInstalled(home, installed.set(id, installation));
    return describeAfter(project, id, installation, defaultEnabled || undefined);
  });
}

/** All of them, unless one is named. Their marketplaces are brought up to date first. */
export function updatePlugins(project: ProjectScope, name?: string): Promise<PluginUpdate[]> {
  const { home } = project;
  return changePlugins(home, async () => {
    const installed = await readInstalled(home);
    const refreshed = new Map<string, Promise<unknown>>();
    return updateEach(name === undefined ? [...installed.keys()] : [findInstalled(installed, name)[0]], async (id) => {
      const [, marketplace] = splitId(id);
      if (!refreshed.has(marketplace)) refreshed.set(marketplace, refreshMarketplace(home, marketplace));
      await refreshed.get(marketplace);
      const [, earlier] = findInstalled(installed, id);
      const { installation } = await copyPlugin(home, id, earlier, true);
      const changed = installation !== earlier;
      if (changed) saveInstalled(home, installed.set(id, installation));
      return { ...(await describeAfter(project, id, installation)), changed };
    });
  });
}

export async function switchPlugin(
  project: ProjectScope,
  name: string,
  enabled: boolean,
  scope?: FileScope,
): Promise<PluginInfo> {
  const [id, installation] = findInstalled(await readInstalled(project.home), name);
  const deciding = layersSetting(await loadContext(project), id).at(-1);
  await saveEnabled(project, id, enabled, scope ?? deciding?.scope ?? "user");
  return describeAfter(project, id, installation, enabled);
}

/** Resolves to its id. */
export function removePlugin(project: ProjectScope, name: string): Promise<string> {
  return changePlugins(project.home, async () => {
    const [id] = findInstalled(await readInstalled(project.home), name);
    await uninstall(project, id);
    return id;
  });
}

/** Removes the plugins that were installed from it too, and resolves to their ids. */
export function removeMarketplace(project: ProjectScope, name: string): Promise<string[]> {
  const { home } = project;
  return changePlugins(home, async () => {
    const known = await readMarketplaces(home);
    requireMarketplace(known, name);
    const ids = [...(await readInstalled(home)).keys()].filter((id) => splitId(id)[1] === name);
    for (const id of ids) await uninstall(project, id);
    const repositories = await readRepositories(home);
    if (repositories.delete(name)) saveRepositories(home, repositories);
    known.delete(name);
    saveMarketplaces(home, known);
    return ids;
  });
}

async function uninstall(project: ProjectScope, id: string): Promise<void> {
  const installed = await readInstalled(project.home);
  installed.delete(id);
  saveInstalled(project.home, installed);
  discardFolder(dataFolder(project.home, id));
  for (const { scope } of layersSetting(await loadContext(project), id))
    await saveEnabled(project, id, undefined, scope);
}

/** The settings files that switch the plugin on or off, lowest first. */
function layersSetting({ settings }: Context, id: string): { scope: FileScope; file: string | undefined }[] {
  return settings.layers.flatMap(({ scope, file, values }) =>
    scope !== "flags" && values.enabledPlugins?.[id] !== undefined ? [{ scope, file }] : [],
  );
}

/** Copies the plugin into the cache, beside any version in use. Returns `earlier` itself if nothing changed. */
async function copyPlugin(
  home: HomeScope,
  id: string,
  earlier: Installation | Pick<Installation, "scope">,
  refresh: boolean,
): Promise<{ installation: Installation; defaultEnabled: boolean }> {
  const [name, owner] = splitId(id);
  const marketplace = await openMarketplace(home, requireMarketplace(await readMarketplaces(home), owner));
  const entry = marketplace.catalog.entries.find((offered) => offered.name === name);
  if (!entry) throw new BelayError("NOT_FOUND", `The marketplace ${owner} has no plugin named ${name}`);
  const { folder, commit } = await locatePlugin(home, marketplace, { id, source: entry.source, refresh });
  const { defaultEnabled, version = commit?.slice(0, 12) ?? "unknown" } = await readDefinition(folder, id, entry);
  const entries = confineLinks(folder, listTree(folder, home.dir));
  const digest = digestOf(folder, entries, entry);
  const present = "installPath" in earlier ? earlier : undefined;
  const inUse = present && installedFolder(home, id, present);
  if (inUse && present.digest === digest && existsSync(inUse)) return { installation: present, defaultEnabled };

  const plain = installedFolder(home, id, { installPath: version });
  // A version's folder is never written in place, so changed files under the same version get another.
  const installPath = plain === inUse && existsSync(plain) ? `${dirname(plain)}/${digest.slice(0, 12)}` : plain;
  discardFolder(installPath);
  await publishFolder(dirname(installPath), (staging) => {
    copyTree(folder, entries, staging);
    return basename(installPath);
  });
  ensureFolder(dataFolder(home, id));
  const lastUpdated = new Date().toISOString();
  const installedAt = present?.installedAt ?? lastUpdated;
  const installation = { scope: earlier.scope, installPath, version, installedAt, lastUpdated, digest, entry };
  return { installation, defaultEnabled };
}

async function saveEnabled(
  { home, root }: ProjectScope,
  id: string,
  enabled: boolean | undefined,
  scope: FileScope,
): Promise<void> {
  await changeSetting(
    { home, root, trusted: await isTrusted(home, root) },
    scope,
    ["enabledPlugins", id],
    () => enabled,
  );
}

async function describeAfter(
  project: ProjectScope,
  id: string,
  installation: Installation,
  wanted?: boolean,
): Promise<PluginInfo> {
  const context = await loadContext(project);
  const plugin = await describePlugin(context, id, installation);
  if (wanted !== undefined && wanted !== plugin.enabled) {
    const decider = layersSetting(context, id).at(-1);
    const reason = context.trusted
      ? `${decider?.file ?? "a setting"} says so`
      : "its settings count only after `belay trust`";
    project.home.notify(`${id} is still ${wanted ? "off" : "on"} in this project: ${reason}`);
  }
  return plugin;
}

async function offeredIds(home: HomeScope): Promise<string[]> {
  return (await listMarketplaces(home)).flatMap(({ name, plugins }) =>
    plugins.map((plugin) => `${plugin.name}@${name}`),
  );
}

function findInstalled(installed: Map<string, Installation>, name: string): [id: string, Installation] {
  const id = pick(name, [...installed.keys()], "installed");
  return [id, installed.get(id) as Installation];
}

/** The marketplace may be left out of an id where only one has a plugin of that name. */
function pick(name: string, ids: string[], where: string): string {
  const [id, ...others] = new Set(ids.filter((each) => each === name || each.startsWith(`${name}@`)));
  if (!id) throw new BelayError("NOT_FOUND", `No plugin named ${name} is ${where}`);
  if (others.length > 0) throw new BelayError("AMBIGUOUS_ID", `${name} could be ${[id, ...others].join(" or ")}`);
  return id;
}
