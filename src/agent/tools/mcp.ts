import { createHash } from "node:crypto";
import {
  type CallToolResult,
  Client,
  type Tool as McpTool,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  type Transport,
} from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { BelayError, type McpServer, oneLine, VERSION } from "../../index.js";
import type { ToolOutput } from "../events.js";
import { rootCause } from "../root-cause.js";
import { sameOriginFetch } from "../same-origin-fetch.js";
import type { Tool } from "./tool.js";

const TIMEOUT_MS = { start: 30_000, call: 600_000 };
const LONGEST_NAME = 64;
const KEPT_STDERR = 4000;

export interface McpConnection {
  tools: Tool[];
  isOpen: boolean;
  close(): Promise<void>;
}

/** Throws one line that names the server. `env` is what a local server inherits. */
export async function connect(
  server: McpServer,
  env: Record<string, string>,
  signal: AbortSignal,
): Promise<McpConnection> {
  const client = new Client({ name: "belay", version: VERSION });
  const transport = transportOf(server, env);
  let stderr = "";
  if (transport instanceof StdioClientTransport) {
    transport.stderr?.on("data", (chunk) => {
      stderr = (stderr + chunk).slice(-KEPT_STDERR);
    });
  }
  const connection: McpConnection = { tools: [], isOpen: true, close: () => client.close() };
  client.onclose = () => {
    connection.isOpen = false;
  };
  try {
    const options = { signal, timeout: TIMEOUT_MS.start };
    await client.connect(transport, options);
    const { tools } = client.getServerCapabilities()?.tools
      ? await client.listTools(undefined, options)
      : { tools: [] };
    connection.tools = tools.map((tool) => toTool(server.name, tool, client));
    return connection;
  } catch (error) {
    await transport.close().catch(() => {});
    const lines = stderr.trim().split("\n");
    const lastWords = lines.find((line) => /error\b/i.test(line)) ?? lines.at(-1);
    const cause = oneLine([rootCause(error), lastWords].filter(Boolean).join(": "), 300);
    throw new BelayError(
      "REMOTE_ERROR",
      `The MCP server ${server.name} is not available (${cause}), so its tools are left out`,
    );
  }
}

function transportOf(server: McpServer, env: Record<string, string>): Transport {
  if (server.type === "stdio") {
    const { command, args, cwd } = server;
    return new StdioClientTransport({ command, args, cwd, env: { ...env, ...server.env }, stderr: "pipe" });
  }
  const Remote = server.type === "sse" ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Remote(new URL(server.url), { requestInit: { headers: server.headers }, fetch: sameOriginFetch });
}

function toTool(server: string, { name, description = "", inputSchema }: McpTool, client: Client): Tool {
  return {
    name: toolName(server, name),
    description,
    inputSchema,
    prepare: async (input, { session, signal }) => ({
      input,
      // Nothing tells what a server changes, so the whole workspace is saved.
      run: () =>
        session.step(() =>
          client.callTool({ name, arguments: input }, { signal, timeout: TIMEOUT_MS.call }).then(toOutput, (error) => {
            throw new BelayError("REMOTE_ERROR", `The MCP server ${server} failed: ${oneLine(rootCause(error), 500)}`);
          }),
        ),
    }),
  };
}

/** In the characters and the length that both APIs accept. */
function toolName(server: string, tool: string): string {
  const name = `mcp__${server}__${tool}`.replace(/[^\w-]/g, "_");
  if (name.length <= LONGEST_NAME) return name;
  return `${name.slice(0, LONGEST_NAME - 9)}_${createHash("sha256").update(name).digest("hex").slice(0, 8)}`;
}

function toOutput({ content, structuredContent, isError }: CallToolResult): ToolOutput {
  const texts: string[] = [];
  const images = [];
  for (const part of content) {
    if (part.type === "text") texts.push(part.text);
    else if (part.type === "resource" && "text" in part.resource) texts.push(part.resource.text);
    else if (part.type === "resource_link") texts.push(part.uri);
    else if (part.type === "image" && /^image\/(png|jpeg|gif|webp)$/.test(part.mimeType))
      images.push({ type: "image", source: { type: "base64", media_type: part.mimeType, data: part.data } });
    else texts.push(`[Content of type ${part.type}, which cannot be shown]`);
  }
  return { text: texts.join("\n") || (JSON.stringify(structuredContent) ?? ""), images, isError };
}
