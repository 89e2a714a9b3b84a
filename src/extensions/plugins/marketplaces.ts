import { existsSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { BelayError } from "../../errors.js";
import type { HomeScope, ProjectScope } from "../../scope.js";
import { orSkip } from "../context.js";
import { isFolder } from "../paths.js";
import { checkOut, checkoutFolder, gitSource } from "./git.js";
import { type Catalog, readCatalog } from "./manifest.js";
import { type KnownMarketplace, type MarketplaceSource, readMarketplaces, saveMarketplaces } from "./registry.js";
import { changePlugins } from "./store.js";

export interface MarketplaceInfo {
  name: string;
  /** A folder, or a git URL with any `#ref`. */
  source: string;
  commit: string | undefined;
  lastUpdated: string;
  plugins: { name: string; description: string }[];
}

export interface OpenMarketplace extends KnownMarketplace {
  catalog: Catalog;
  folder: string;
}

/** Adding the same source again changes and fetches nothing. */
export async function addMarketplace(scope: ProjectScope, given: string): Promise<MarketplaceInfo> {
  const { home } = scope;
  const source = parseSource(scope, given);
  return changePlugins(home, async () => {
    const known = await readMarketplaces(home);
    const same = [...known].find(([, other]) => labelOf(other.source) === labelOf(source));
    if (same) return describe(home, ...same);
    const { catalog, marketplace } = await fetchMarketplace(home, source, undefined);
    const rival = known.get(catalog.name);
    if (rival) {
      const problem = `A marketplace named ${catalog.name} was already added from ${labelOf(rival.source)}`;
      throw new BelayError("INVALID_INPUT", `${problem}; remove it first`);
    }
    saveMarketplaces(home, known.set(catalog.name, marketplace));
    return describe(home, catalog.name, marketplace);
  });
}

export async function listMarketplaces(home: HomeScope): Promise<MarketplaceInfo[]> {
  return Promise.all([...(await readMarketplaces(home))].map((known) => describe(home, ...known)));
}

/** All of them, unless one is named. Installed plugins stay as they are. */
export function updateMarketplaces(home: HomeScope, name?: string): Promise<MarketplaceInfo[]> {
  return changePlugins(home, async () => {
    const names = name === undefined ? [...(await readMarketplaces(home)).keys()] : [name];
    return updateEach(names, async (each) => describe(home, each, await refreshMarketplace(home, each)));
  });
}

/** One source that is out of reach holds up no other. Its error is thrown at the end. */
export async function updateEach<T>(names: string[], update: (name: string) => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  const failures: BelayError[] = [];
  for (const name of names) {
    try {
      results.push(await update(name));
    } catch (error) {
      if (!(error instanceof BelayError)) throw error;
      failures.push(error);
    }
  }
  if (!failures[0]) return results;
  const reasons = [...new Set(failures.map(({ message }) => message))].join("; ");
  throw new BelayError(failures[0].code, results.length > 0 ? `${reasons}. The others are up to date` : reasons);
}

/** The caller holds the lock. A new commit with a broken catalog leaves the old one in use. */
export async function refreshMarketplace(home: HomeScope, name: string): Promise<KnownMarketplace> {
  const known = await readMarketplaces(home);
  const { source, commit } = requireMarketplace(known, name);
  const { marketplace } = await fetchMarketplace(home, source, commit);
  saveMarketplaces(home, known.set(name, marketplace));
  return marketplace;
}

export function requireMarketplace(known: Map<string, KnownMarketplace>, name: string): KnownMarketplace {
  const marketplace = known.get(name);
  if (marketplace) return marketplace;
  throw new BelayError("NOT_FOUND", `There is no marketplace named ${name}; \`belay plugin marketplace add\` adds one`);
}

export async function openMarketplace(home: HomeScope, marketplace: KnownMarketplace): Promise<OpenMarketplace> {
  const { source, commit, installLocation } = marketplace;
  const folder = commit ? checkoutFolder(home, commit) : installLocation;
  if (!isFolder(folder)) {
    const advice = commit ? "run `belay plugin marketplace update`" : "put it back, or remove the marketplace";
    throw new BelayError("NOT_FOUND", `${folder} is missing; ${advice}`);
  }
  return { ...marketplace, folder, catalog: await readCatalog(folder, labelOf(source)) };
}

async function fetchMarketplace(
  home: HomeScope,
  source: MarketplaceSource,
  known: string | undefined,
): Promise<{ catalog: Catalog; marketplace: KnownMarketplace }> {
  const commit =
    source.source === "git"
      ? await checkOut(home, gitSource(source.url, source.ref), { known, refresh: true })
      : undefined;
  const installLocation = commit ? checkoutFolder(home, commit) : labelOf(source);
  const marketplace = { source, installLocation, commit, lastUpdated: new Date().toISOString() };
  return { marketplace, catalog: (await openMarketplace(home, marketplace)).catalog };
}

async function describe(home: HomeScope, name: string, marketplace: KnownMarketplace): Promise<MarketplaceInfo> {
  const { source, commit, lastUpdated } = marketplace;
  const opened = await orSkip(home, `the plugins of ${name}`, () => openMarketplace(home, marketplace));
  const plugins = (opened?.catalog.entries ?? []).map((entry) => ({
    name: entry.name,
    description: typeof entry.description === "string" ? entry.description : "",
  }));
  return { name, source: labelOf(source), commit, lastUpdated, plugins };
}

function parseSource({ home, cwd }: ProjectScope, given: string): MarketplaceSource {
  const toPath = (text: string): string =>
    resolve(
      cwd,
      text.replace(/^~(?=\/|$)/, () => home.userHome).replace(/\.claude-plugin(\/marketplace\.json|\/)?$/, ""),
    );
  const path = toPath(given);
  const isBareRepository = existsSync(join(path, "HEAD")) && isFolder(join(path, "objects"));
  if (given && isFolder(path) && !isBareRepository) return { source: "directory", path: realpathSync.native(path) };
  const [, address = "", ref] = /^([^#]*)(?:#(.*))?$/s.exec(given) ?? [];
  if (address && isFolder(toPath(address))) return gitSource(realpathSync.native(toPath(address)), ref);
  if (/^[./~]/.test(given)) throw new BelayError("NOT_FOUND", `The folder ${path} does not exist`);
  return gitSource(address, ref);
}

function labelOf(source: MarketplaceSource): string {
  if (source.source === "directory") return source.path;
  return source.ref ? `${source.url}#${source.ref}` : source.url;
}
