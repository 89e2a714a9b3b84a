import { basename, join } from "node:path";
import { replaceFile } from "../../disk/write.js";
import { BelayError } from "../../errors.js";
import type { HomeScope } from "../../scope.js";
import { isObject, type JsonObject } from "../../settings/json.js";
import { readJsonc } from "../../settings/jsonc-file.js";
import type { FileScope } from "../../settings/types.js";
import { checkName } from "../../state/paths.js";

export interface GitSource {
  source: "git";
  url: string;
  /** A branch, a tag or a whole commit id. The repository's default branch if absent. */
  ref?: string | undefined;
}

export type MarketplaceSource = GitSource | { source: "directory"; path: string };

export interface KnownMarketplace {
  source: MarketplaceSource;
  installLocation: string;
  commit?: string | undefined;
  lastUpdated: string;
}

export interface Installation {
  /** The settings that it was switched on in. */
  scope: FileScope;
  installPath: string;
  version: string;
  installedAt: string;
  lastUpdated: string;
  /** Of its files and its entry, which tells an update whether anything changed. */
  digest?: string;
  /** Its entry in the marketplace at that time. */
  entry?: JsonObject;
}

export function pluginsPath(home: HomeScope, ...parts: string[]): string {
  return join(home.dir, "plugins", ...parts);
}

/** Splits `plugin@marketplace`. Each part is safe as a folder's name. */
export function splitId(id: string): [plugin: string, marketplace: string] {
  const at = id.indexOf("@");
  return [checkName(id.slice(0, at), "plugin name"), checkName(id.slice(at + 1), "marketplace name")];
}

/** Worked out afresh rather than read, so that a home which was moved or copied uses its own files. */
export function installedFolder(
  home: HomeScope,
  id: string,
  { installPath }: Pick<Installation, "installPath">,
): string {
  const [plugin, marketplace] = splitId(id);
  return pluginsPath(home, "cache", marketplace, plugin, checkName(basename(installPath), "plugin version"));
}

export function dataFolder(home: HomeScope, id: string): string {
  return pluginsPath(home, "data", splitId(id).join("@"));
}

export async function readMarketplaces(home: HomeScope): Promise<Map<string, KnownMarketplace>> {
  return readTable(home, "known_marketplaces.json", undefined, (row) => isObject(row) && isObject(row.source));
}

export function saveMarketplaces(home: HomeScope, marketplaces: Map<string, KnownMarketplace>): void {
  save(home, "known_marketplaces.json", Object.fromEntries(marketplaces));
}

/** By `plugin@marketplace`. */
export async function readInstalled(home: HomeScope): Promise<Map<string, Installation>> {
  const isRow = (row: unknown): boolean => Array.isArray(row) && typeof row[0]?.installPath === "string";
  const table = await readTable<[Installation]>(home, "installed_plugins.json", "plugins", isRow);
  return new Map([...table].map(([id, [installation]]) => [id, installation]));
}

export function saveInstalled(home: HomeScope, installed: Map<string, Installation>): void {
  const plugins = Object.fromEntries([...installed].map(([id, installation]) => [id, [installation]]));
  save(home, "installed_plugins.json", { version: 2, plugins });
}

/** For each marketplace, the commit last fetched from each repository that its entries name. */
export function readRepositories(home: HomeScope): Promise<Map<string, Record<string, string>>> {
  return readTable(home, "config.json", "repositories", isObject);
}

export function saveRepositories(home: HomeScope, repositories: Map<string, Record<string, string>>): void {
  save(home, "config.json", { repositories: Object.fromEntries(repositories) });
}

/** A file that cannot be read is an error, never an empty table: saving that would lose what it holds. */
async function readTable<Row>(
  home: HomeScope,
  name: string,
  key: string | undefined,
  isRow: (row: unknown) => boolean,
): Promise<Map<string, Row>> {
  const file = pluginsPath(home, name);
  const document = (await readJsonc(file)) ?? {};
  const table = key && isObject(document) ? (document[key] ?? {}) : document;
  if (isObject(table) && Object.values(table).every(isRow)) return new Map(Object.entries(table) as [string, Row][]);
  throw new BelayError("DAMAGED", `${file} is not in the form that Belay writes; mend it or remove it`);
}

function save(home: HomeScope, name: string, document: JsonObject): void {
  replaceFile(pluginsPath(home, name), `${JSON.stringify(document, null, 2)}\n`);
}
