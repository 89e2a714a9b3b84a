import type { Context } from "../extensions/context.js";
import type { NewMcpConfig } from "../extensions/mcp/config.js";
import type { McpEntry, McpScope, McpServer } from "../extensions/mcp/servers.js";
import type { PluginInfo } from "../extensions/plugins/active.js";
import type { PluginUpdate } from "../extensions/plugins/install.js";
import type { MarketplaceInfo } from "../extensions/plugins/marketplaces.js";
import type { InvokedSkill, SkillCall } from "../extensions/skills/invoke.js";
import type { Skill } from "../extensions/skills/skill.js";
import type { ProjectScope } from "../scope.js";
import type { FileScope } from "../settings/types.js";

export type { HttpConfig, McpConfig, NewMcpConfig, StdioConfig } from "../extensions/mcp/config.js";
export type {
  InvokedSkill,
  MarketplaceInfo,
  McpEntry,
  McpScope,
  McpServer,
  PluginInfo,
  PluginUpdate,
  Skill,
  SkillCall,
};

/** Skills, plugins and MCP servers, as one project sees them. A broken one is left out and reported to `notify`. */
export class ProjectExtensions {
  constructor(readonly scope: ProjectScope) {}

  /** Sorted by name. */
  async skills(): Promise<Skill[]> {
    return (await import("../extensions/skills/discover.js")).listSkills(await this.context());
  }

  async invokeSkill(name: string, call?: SkillCall): Promise<InvokedSkill> {
    return (await import("../extensions/skills/invoke.js")).invokeSkill(await this.context(), name, call);
  }

  /** The servers to connect to, with variables filled in. */
  async mcpServers(): Promise<McpServer[]> {
    return (await import("../extensions/mcp/servers.js")).resolveServers(await this.context());
  }

  /** The same servers, as they were written. */
  async mcpEntries(): Promise<McpEntry[]> {
    return (await import("../extensions/mcp/servers.js")).listServers(await this.context());
  }

  /** To the local scope unless told otherwise. */
  async addMcpServer(name: string, config: NewMcpConfig, options: { scope?: McpScope } = {}): Promise<void> {
    await (await import("../extensions/mcp/edit.js")).addServer(this.scope, name, config, options.scope);
  }

  /** Resolves to the scope that it was in. */
  async removeMcpServer(name: string, options: { scope?: McpScope } = {}): Promise<McpScope> {
    return (await import("../extensions/mcp/edit.js")).removeServer(this.scope, name, options.scope);
  }

  async marketplaces(): Promise<MarketplaceInfo[]> {
    return (await import("../extensions/plugins/marketplaces.js")).listMarketplaces(this.scope.home);
  }

  /** From a folder, a git URL or GitHub's `owner/repository`. The last two may end in `#ref`. */
  async addMarketplace(source: string): Promise<MarketplaceInfo> {
    return (await import("../extensions/plugins/marketplaces.js")).addMarketplace(this.scope, source);
  }

  async updateMarketplaces(name?: string): Promise<MarketplaceInfo[]> {
    return (await import("../extensions/plugins/marketplaces.js")).updateMarketplaces(this.scope.home, name);
  }

  /** Removes its plugins too, and resolves to their ids. */
  async removeMarketplace(name: string): Promise<string[]> {
    return (await import("../extensions/plugins/install.js")).removeMarketplace(this.scope, name);
  }

  async plugins(): Promise<PluginInfo[]> {
    return (await import("../extensions/plugins/install.js")).listPlugins(this.scope);
  }

  /** `name` is `plugin@marketplace`, or the plugin alone where that is unique. It is enabled in `scope`'s settings. */
  async installPlugin(name: string, options: { scope?: FileScope } = {}): Promise<PluginInfo> {
    return (await import("../extensions/plugins/install.js")).installPlugin(this.scope, name, options.scope);
  }

  async updatePlugins(name?: string): Promise<PluginUpdate[]> {
    return (await import("../extensions/plugins/install.js")).updatePlugins(this.scope, name);
  }

  /** In the scope that now decides it, else the user's, unless told otherwise. */
  async setPluginEnabled(name: string, enabled: boolean, options: { scope?: FileScope } = {}): Promise<PluginInfo> {
    return (await import("../extensions/plugins/install.js")).switchPlugin(this.scope, name, enabled, options.scope);
  }

  /** Resolves to its id. */
  async removePlugin(name: string): Promise<string> {
    return (await import("../extensions/plugins/install.js")).removePlugin(this.scope, name);
  }

  private async context(): Promise<Context> {
    return (await import("../extensions/context.js")).loadContext(this.scope);
  }
}
