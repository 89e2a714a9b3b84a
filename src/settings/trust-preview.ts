import { existsSync } from "node:fs";
import { join } from "node:path";
import { listFolder } from "../disk/read.js";
import { BelayError } from "../errors.js";
import type { ProjectScope } from "../scope.js";
import { projectFolders } from "./files.js";
import { isObject, valueAt } from "./json.js";
import { readJsonc } from "./jsonc-file.js";
import { loadSettings } from "./load.js";
import { listLayer, type SettingEntry } from "./sources.js";

/** What a project's files ask for, beyond the deny and ask rules that apply without trust. */
export interface TrustPreview {
  settings: SettingEntry[];
  /** The servers of its .mcp.json, as they are written there. */
  mcpServers: Record<string, unknown>;
  /** The SKILL.md files of its skills. */
  skills: string[];
  /** Files and values that could not be read, and so are not shown. */
  warnings: string[];
}

export async function previewTrust({ home, root }: ProjectScope): Promise<TrustPreview> {
  const { layers, problems } = await loadSettings(home, { root, trusted: true });
  const own = layers.filter(({ scope }) => scope === "project" || scope === "local");
  const unreadable = new Set(problems.filter((problem) => problem.unreadable).map(({ file }) => file));
  const warnings = problems
    .filter(({ file }) => own.some((layer) => layer.file === file))
    .map(({ message }) => message);
  const settings = own
    .filter(({ file }) => !unreadable.has(file))
    .flatMap(listLayer)
    .filter(({ key }) => !["permissions.deny", "permissions.ask", "$schema"].includes(key));
  const skills = projectFolders(home, root)
    .flatMap((folder) => listFolder(join(folder, "skills")).map((name) => join(folder, "skills", name, "SKILL.md")))
    .filter((file) => existsSync(file));
  const mcp = await readJsonc(join(root, ".mcp.json")).catch((error) => {
    if (!(error instanceof BelayError)) throw error;
    warnings.push(error.message);
  });
  const mcpServers = valueAt(mcp, ["mcpServers"]) ?? mcp;
  return { settings, mcpServers: isObject(mcpServers) ? mcpServers : {}, skills, warnings };
}
