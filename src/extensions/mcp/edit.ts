import { isDeepStrictEqual } from "node:util";
import { BelayError } from "../../errors.js";
import type { ProjectScope } from "../../scope.js";
import { editJsoncFile, linkTarget } from "../../settings/edit-file.js";
import { type JsonObject, valueAt } from "../../settings/json.js";
import { readJsonc } from "../../settings/jsonc-file.js";
import { isTrusted, projectEntry, readHomeIndex, updateHomeIndex } from "../../state/home-index.js";
import { orSkip } from "../context.js";
import { checkConfig, type NewMcpConfig } from "./config.js";
import { type McpScope, projectFile } from "./servers.js";

const SCOPES: McpScope[] = ["local", "project", "user"];

export async function addServer(
  project: ProjectScope,
  name: string,
  given: NewMcpConfig,
  scope: McpScope = "local",
): Promise<void> {
  // The name becomes part of tool names, `mcp__<server>__<tool>`, which rules must be able to take apart.
  if (!/^[A-Za-z0-9][\w-]{0,63}$/.test(name) || name.includes("__")) {
    const rule = "use up to 64 letters, digits, hyphens and single underscores";
    throw new BelayError("INVALID_INPUT", `${JSON.stringify(name)} is not a valid server name: ${rule}`);
  }
  const config = { ...checkConfig(given, `The MCP server ${name}`) };
  await changeServer(project, name, scope, (current) => {
    if (current === undefined || isDeepStrictEqual(current, config)) return config;
    throw new BelayError(
      "INVALID_INPUT",
      `The ${scope} scope already has an MCP server named ${name}; remove it first`,
    );
  });
  if (scope === "project" && !(await isTrusted(project.home, project.root))) {
    project.home.notify(`${projectFile(project.root)} counts only after \`belay trust\``);
  }
}

/** The scope may be left out where only one has the name. Resolves to the scope. */
export async function removeServer(project: ProjectScope, name: string, scope?: McpScope): Promise<McpScope> {
  const { home, root } = project;
  const index = await readHomeIndex(home);
  const shared = await orSkip(home, "the project's MCP servers", () => readJsonc(projectFile(root)));
  const holders = { local: index.projects[root], project: shared, user: index };
  const [found, ...others] = (scope ? [checkScope(scope)] : SCOPES).filter(
    (each) => valueAt(holders[each], ["mcpServers", name]) !== undefined,
  );
  if (!found) {
    throw new BelayError(
      "NOT_FOUND",
      `No MCP server named ${name} is in the ${scope ?? "local, project or user"} scope`,
    );
  }
  if (others.length > 0) {
    throw new BelayError(
      "AMBIGUOUS_ID",
      `${name} is in the ${[found, ...others].join(" and ")} scopes; name the scope`,
    );
  }
  await changeServer(project, name, found, () => undefined);
  return found;
}

function checkScope(scope: McpScope): McpScope {
  if (SCOPES.includes(scope)) return scope;
  throw new BelayError("INVALID_INPUT", `${scope} is not a scope; use local, project or user`);
}

async function changeServer(
  { home, root }: ProjectScope,
  name: string,
  scope: McpScope,
  change: (current: unknown) => JsonObject | undefined,
): Promise<void> {
  if (checkScope(scope) === "project") {
    const file = projectFile(root);
    if (linkTarget(file) !== file && !(await isTrusted(home, root))) {
      throw new BelayError("UNSAFE_WORKSPACE", `${file} is a link; run \`belay trust\` to write it`);
    }
    await editJsoncFile(home, file, ["mcpServers", name], change);
    return;
  }
  await updateHomeIndex(home, (index) => {
    const holder = scope === "user" ? index : projectEntry(index, root);
    const config = change(valueAt(holder.mcpServers, [name]));
    if (config) holder.mcpServers = { ...holder.mcpServers, [name]: config };
    else delete holder.mcpServers?.[name];
  });
}
