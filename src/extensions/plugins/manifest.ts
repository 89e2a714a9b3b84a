import { join } from "node:path";
import * as z from "zod/mini";
import { BelayError } from "../../errors.js";
import { isObject, type JsonObject } from "../../settings/json.js";
import { readJsonc } from "../../settings/jsonc-file.js";
import { checkName } from "../../state/paths.js";
import { findWithin, requireWithin } from "../paths.js";
import { checkShape } from "../shape.js";

/** What .claude-plugin/marketplace.json offers. An entry is checked when it is installed, so a bad one spoils no other. */
export interface Catalog {
  name: string;
  /** The folder that a bare `source` is relative to. */
  pluginRoot: string | undefined;
  entries: (JsonObject & { name: string })[];
}

/** A plugin's manifest and marketplace entry, joined. Paths are real and inside the plugin. */
export interface PluginDefinition {
  version: string | undefined;
  description: string;
  defaultEnabled: boolean;
  skills: string[];
  commands: string[];
  /** Files of servers, and servers written in place. */
  mcpServers: (string | JsonObject)[];
}

const CATALOG = ".claude-plugin/marketplace.json";
const MANIFEST = ".claude-plugin/plugin.json";

const text = z.string("text");
const onOff = z.nullish(z.boolean("true or false"));
const paths = z.nullish(z.union([text, z.array(text)], "a path or a list of paths"));
const servers = z.union([text, z.record(text, z.unknown())]);

const catalogShape = z.object(
  {
    name: text,
    metadata: z.nullish(z.object({ pluginRoot: z.optional(text) }, "an object")),
    plugins: z.array(z.looseObject({ name: text }, "an object"), "a list"),
  },
  "an object",
);

const pluginShape = z.object(
  {
    version: z.nullish(z.union([text, z.number()], "text")),
    description: z.nullish(text),
    defaultEnabled: onOff,
    strict: onOff,
    skills: paths,
    commands: paths,
    mcpServers: z.nullish(z.union([servers, z.array(servers)], "a path or an object")),
  },
  "an object",
);

export async function readCatalog(folder: string, label = folder): Promise<Catalog> {
  const file = findWithin(folder, CATALOG);
  if (!file) throw new BelayError("NOT_FOUND", `${label} is not a marketplace: it has no ${CATALOG}`);
  const { name, metadata, plugins } = checkShape(catalogShape, await readJsonc(file), file);
  return { name: checkName(name, "marketplace name"), pluginRoot: metadata?.pluginRoot, entries: plugins };
}

export async function readDefinition(folder: string, id: string, rawEntry: JsonObject = {}): Promise<PluginDefinition> {
  const file = findWithin(folder, MANIFEST);
  const manifest = file ? checkShape(pluginShape, await readJsonc(file), file) : {};
  const entry = checkShape(pluginShape, rawEntry, `The marketplace's entry for ${id}`);
  if (entry.strict === false && (manifest.skills ?? manifest.commands ?? manifest.mcpServers)) {
    const problem = `its entry has "strict": false, so ${join(folder, MANIFEST)} may not list parts too`;
    throw new BelayError("INVALID_INPUT", `${id} cannot be loaded: ${problem}`);
  }
  const standard = (path: string): string[] => [findWithin(folder, path) ?? []].flat();
  const listed = (key: "skills" | "commands"): string[] =>
    [manifest[key] ?? [], entry[key] ?? []].flat().map((path) => requireWithin(folder, path));
  // Entries that share one folder each list their own skills, and must not get the others' too.
  const listsAllSkills = entry.skills && (entry.strict === false || /^\.\/?$/.test(String(rawEntry.source)));
  const skills = [...(listsAllSkills ? [] : standard("skills")), ...listed("skills")];
  const version = manifest.version ?? entry.version ?? undefined;
  return {
    version: version === undefined ? undefined : checkName(String(version), `plugin version for ${id}`),
    description: manifest.description ?? entry.description ?? "",
    defaultEnabled: entry.defaultEnabled ?? manifest.defaultEnabled ?? true,
    skills: skills.length === 0 && findWithin(folder, "SKILL.md") ? standard(".") : skills,
    commands: (manifest.commands ?? entry.commands) ? listed("commands") : standard("commands"),
    mcpServers: [
      ...standard(".mcp.json"),
      ...[manifest.mcpServers ?? [], entry.mcpServers ?? []]
        .flat()
        .map((given) => (isObject(given) ? given : requireWithin(folder, given))),
    ],
  };
}
