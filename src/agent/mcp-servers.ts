import type { Project } from "../index.js";
import { KEY_NAMES } from "./models/choose.js";
import type { Secrets } from "./secrets.js";
import type { McpConnection } from "./tools/mcp.js";
import type { Tool } from "./tools/tool.js";

/** The project's MCP servers. Each is started for the first prompt that needs it, and again if it has since died. */
export class McpServers {
  /** Null for a server that could not be started: it is reported once, and does not hold up every prompt. */
  private readonly connections = new Map<string, McpConnection | null>();

  constructor(
    private readonly project: Project,
    private readonly secrets: Secrets,
    private readonly notify: (message: string) => void,
  ) {}

  async tools(signal: AbortSignal): Promise<Tool[]> {
    const servers = await this.project.extensions.mcpServers();
    if (servers.length === 0) return [];
    const [{ connect }, env] = await Promise.all([import("./tools/mcp.js"), this.inheritedEnv()]);
    const connecting = servers.map(async (server) => {
      const key = JSON.stringify(server);
      const known = this.connections.get(key);
      if (known === null || known?.isOpen) return known?.tools ?? [];
      this.secrets.learnFromServer(server);
      try {
        const connection = await connect(server, env, signal);
        this.connections.set(key, connection);
        return connection.tools;
      } catch (error) {
        if (signal.aborted) return [];
        this.connections.set(key, null);
        this.notify((error as Error).message);
        return [];
      }
    });
    return (await Promise.all(connecting)).flat();
  }

  async close(): Promise<void> {
    await Promise.allSettled([...this.connections.values()].map((connection) => connection?.close()));
    this.connections.clear();
  }

  private async inheritedEnv(): Promise<Record<string, string>> {
    const { values } = await this.project.config.settings();
    const all = Object.entries({ ...this.project.env, ...values.env });
    return Object.fromEntries(
      all.flatMap(([name, value]) => (value === undefined || KEY_NAMES.includes(name) ? [] : [[name, value]])),
    );
  }
}
