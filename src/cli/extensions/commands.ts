import { type Command, Option } from "commander";
import { addCommand, lazily, repeated } from "../command.js";

const skills = (): Promise<typeof import("./skills.js")> => import("./skills.js");
const plugins = (): Promise<typeof import("./plugins.js")> => import("./plugins.js");
const mcp = (): Promise<typeof import("./mcp.js")> => import("./mcp.js");

export function addExtensionCommands(program: Command): void {
  addCommand(program, {
    usage: "skills [name] [arguments...]",
    description: "list skills, or print one with its arguments filled in",
    example: "belay skills review src/cart.ts",
    reads: true,
  }).action(lazily(skills, "skills"));
  addPluginCommands(program);
  addMcpCommands(program);
}

/** A command with subcommands, which lists when none is given. */
function addGroup(
  parent: Command,
  spec: { usage: string; description: string; example: string },
  listing: { description: string; example: string; action: ReturnType<typeof lazily> },
): Command {
  const group = addCommand(parent, { ...spec, reads: true }).action(listing.action);
  addCommand(group, { usage: "list", ...listing, reads: true }).action(listing.action);
  return group;
}

function scopeOption(description: string, ...scopes: string[]): Option {
  return new Option("-s, --scope <scope>", description).choices(scopes);
}

function addPluginCommands(program: Command): void {
  const settingsScope = (fallback: string): Option =>
    scopeOption(`the settings to switch it in (default: ${fallback})`, "user", "machine", "project", "local");
  const plugin = addGroup(
    program,
    { usage: "plugin", description: "install and manage plugins", example: "belay plugin install review@team" },
    { description: "list installed plugins", example: "belay plugin list", action: lazily(plugins, "list") },
  ).alias("plugins");
  addCommand(plugin, {
    usage: "install <plugin>",
    description: "install a plugin from a marketplace, and enable it",
    example: "belay plugin install review@team",
  })
    .addOption(settingsScope("user"))
    .action(lazily(plugins, "install"));
  addCommand(plugin, {
    usage: "update [plugin]",
    description: "bring one plugin, or all, up to date",
    example: "belay plugin update review",
  }).action(lazily(plugins, "update"));
  for (const verb of ["enable", "disable"] as const) {
    addCommand(plugin, {
      usage: `${verb} <plugin>`,
      description: `${verb} a plugin's skills and MCP servers`,
      example: `belay plugin ${verb} review --scope local`,
    })
      .addOption(settingsScope("the one that now decides it"))
      .action(lazily(plugins, verb));
  }
  addCommand(plugin, {
    usage: "remove <plugin>",
    description: "remove a plugin and its data",
    example: "belay plugin remove review",
  })
    .alias("uninstall")
    .action(lazily(plugins, "remove"));
  addMarketplaceCommands(plugin);
}

function addMarketplaceCommands(plugin: Command): void {
  const example = "belay plugin marketplace add anthropics/skills";
  const marketplace = addGroup(
    plugin,
    { usage: "marketplace", description: "manage the places that plugins come from", example },
    {
      description: "list marketplaces and the plugins that they offer",
      example: "belay plugin marketplace list",
      action: lazily(plugins, "listMarketplaces"),
    },
  );
  addCommand(marketplace, {
    usage: "add <source>",
    description: "add a marketplace from a folder, a git URL or GitHub's owner/repository",
    example,
  }).action(lazily(plugins, "addMarketplace"));
  addCommand(marketplace, {
    usage: "update [name]",
    description: "fetch what one marketplace, or each, now offers",
    example: "belay plugin marketplace update team",
  }).action(lazily(plugins, "updateMarketplaces"));
  addCommand(marketplace, {
    usage: "remove <name>",
    description: "remove a marketplace and the plugins installed from it",
    example: "belay plugin marketplace remove team",
  }).action(lazily(plugins, "removeMarketplace"));
}

function addMcpCommands(program: Command): void {
  const example = "belay mcp add docs -e PORT=8080 -- node server.js --stdio";
  const scopes = ["local", "project", "user"];
  const group = addGroup(
    program,
    { usage: "mcp", description: "configure MCP servers", example },
    { description: "list the servers that count here", example: "belay mcp list", action: lazily(mcp, "list") },
  );
  addCommand(group, { usage: "add <name> <command-or-url> [arguments...]", description: "add a server", example })
    .addOption(scopeOption("where to keep it (default: local)", ...scopes))
    .addOption(new Option("-t, --transport <type>", "default: http for a URL").choices(["stdio", "http", "sse"]))
    .option("-e, --env <NAME=value>", "a variable for a stdio server; may be repeated", repeated)
    .option("-H, --header <Name: value>", "a header for an HTTP server; may be repeated", repeated)
    .action(lazily(mcp, "add"));
  addCommand(group, {
    usage: "get <name>",
    description: "show a server and the file that defines it",
    example: "belay mcp get docs",
    reads: true,
  }).action(lazily(mcp, "get"));
  addCommand(group, { usage: "remove <name>", description: "remove a server", example: "belay mcp remove docs" })
    .addOption(scopeOption("needed if several scopes have the name", ...scopes))
    .action(lazily(mcp, "remove"));
}
