import { BelayError } from "../../errors.js";
import type { McpConfig, McpEntry, McpScope } from "../../home/extensions.js";
import type { Cli } from "../cli.js";
import { cell, table } from "../output.js";

interface AddOptions {
  scope?: McpScope;
  transport?: McpConfig["type"];
  env?: string[];
  header?: string[];
}

export async function list(cli: Cli): Promise<void> {
  const servers = (await (await cli.project()).extensions.mcpEntries()).map(masked);
  const rows = servers.map((server) => [server.name, server.scope, server.type, targetOf(server)]);
  await cli.print(servers, () => table(rows) || "No MCP servers. Add one with `belay mcp add`");
}

export async function get(cli: Cli, name: string): Promise<void> {
  const found = (await (await cli.project()).extensions.mcpEntries()).find((entry) => entry.name === name);
  if (!found)
    throw new BelayError("NOT_FOUND", `No MCP server named ${name} counts here; \`belay mcp list\` shows all`);
  const server = masked(found);
  const details =
    server.type === "stdio"
      ? [["command", targetOf(server)], ...Object.entries(server.env).map((pair) => ["env", pair.join("=")])]
      : [["url", server.url], ...Object.entries(server.headers).map((pair) => ["header", pair.join(": ")])];
  await cli.print(server, () =>
    table([["scope", server.scope], ["source", server.source], ["type", server.type], ...details]),
  );
}

export async function add(cli: Cli, name: string, target: string, args: string[], options: AddOptions): Promise<void> {
  const { scope = "local", transport: type = /^https?:\/\//i.test(target) ? "http" : "stdio" } = options;
  if (type === "stdio" ? options.header : (options.env ?? args[0])) {
    throw new BelayError("USAGE", "A stdio server takes arguments and --env; an HTTP server takes --header");
  }
  const config: McpConfig =
    type === "stdio"
      ? { type, command: target, args, env: pairs(options.env, "=", "--env takes NAME=value") }
      : { type, url: target, headers: pairs(options.header, ":", '--header takes "Name: value"') };
  await (await cli.project()).extensions.addMcpServer(name, config, { scope });
  await cli.print({ name, scope, type }, () => cell(`Added the ${type} server ${name} to the ${scope} scope`));
}

export async function remove(cli: Cli, name: string, options: { scope?: McpScope }): Promise<void> {
  const scope = await (await cli.project()).extensions.removeMcpServer(name, { scope: options.scope });
  await cli.print({ name, scope }, () => cell(`Removed ${name} from the ${scope} scope`));
}

function pairs(given: string[] | undefined, separator: "=" | ":", usage: string): Record<string, string> {
  const split = (pair: string): [string, string] => {
    const at = pair.indexOf(separator);
    if (at < 1) throw new BelayError("USAGE", usage);
    const value = pair.slice(at + 1);
    return [pair.slice(0, at).trim(), separator === ":" ? value.trim() : value];
  };
  return Object.fromEntries((given ?? []).map(split));
}

function targetOf(server: McpConfig): string {
  return server.type === "stdio" ? [server.command, ...server.args].join(" ") : server.url;
}

/** Listings get pasted into chats and issues. A value that only names a variable is safe to show. */
function masked(server: McpEntry): McpEntry {
  const hide = (values: Record<string, string>): Record<string, string> =>
    Object.fromEntries(
      Object.entries(values).map(([name, value]) => [name, /^(Bearer )?\$\{\w+\}$/.test(value) ? value : "***"]),
    );
  return server.type === "stdio" ? { ...server, env: hide(server.env) } : { ...server, headers: hide(server.headers) };
}
