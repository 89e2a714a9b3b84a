// Plain JSON Schema, checked by validate.ts. Every hook call is a new process, and loading a schema library
// takes longer than all the rest of reading settings.

export interface Schema {
  type: string | string[];
  description?: string;
  enum?: string[];
  pattern?: string;
  minimum?: number;
  maximum?: number;
  items?: Schema;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema;
  /** Completes "KEY must be ...". */
  expected: string;
}

const text: Schema = { type: "string", expected: "text" };
const texts: Schema = { type: "array", items: text, expected: 'a list of texts, such as ["a", "b"]' };
const onOff: Schema = { type: "boolean", expected: "true or false" };
const price: Schema = { type: "number", minimum: 0, expected: "a number, 0 or more" };
const address: Schema = { type: "string", pattern: "^https?://\\S+$", expected: "an http or https address" };
const variable: Schema = {
  type: ["string", "number", "boolean"],
  pattern: "^[^\\u0000]*$",
  expected: "text with no NUL",
};
const days: Schema = { ...whole(1), expected: "a whole number, 1 or more (36500 keeps everything for a century)" };

function whole(minimum: number, maximum?: number): Schema {
  const expected = maximum ? `a whole number from ${minimum} to ${maximum}` : `a whole number, ${minimum} or more`;
  return { type: "integer", minimum, ...(maximum && { maximum }), expected };
}

function oneOf(...names: string[]): Schema {
  return { type: "string", enum: names, expected: names.map((name) => `"${name}"`).join(" or ") };
}

function mapOf(value: Schema): Schema {
  return { type: "object", additionalProperties: value, expected: "an object" };
}

function group(keys: Record<string, [schema: Schema, description: string]>): Schema {
  const described = Object.entries(keys).map(([key, [schema, description]]) => [key, { description, ...schema }]);
  return { type: "object", properties: Object.fromEntries(described), expected: "an object" };
}

const permissions = group({
  allow: [texts, "Rules for tool calls that need no approval, such as Bash(npm test)."],
  ask: [texts, "Rules for tool calls that always need approval."],
  deny: [texts, "Rules for tool calls that are refused. No other rule or layer overrides them."],
  additionalDirectories: [texts, "Folders that count as part of the workspace."],
  defaultMode: [
    oneOf("default", "manual", "auto", "acceptEdits", "plan", "dontAsk", "bypassPermissions"),
    "The permission mode that a session starts in.",
  ],
  disableBypassPermissionsMode: [oneOf("disable"), "Forbids the bypassPermissions mode, from any layer."],
});

const checkpoint = group({
  maxFileSize: [whole(1, 2_000_000_000), "Files of more bytes than this are left out of checkpoints."],
  maxFiles: [whole(1), "The most files that a workspace may hold."],
  maxBytes: [whole(1), "The most bytes that a workspace may hold."],
  exclude: [texts, "Paths left out of checkpoints, in the syntax of .gitignore."],
  watch: [onOff, "Whether a running process watches the workspace instead of walking it at each step."],
  allowHome: [onOff, "Whether the home directory, or /, may be checkpointed as a whole."],
});

const sync = group({
  url: [text, "Where sessions are synced to."],
  endpoint: [address, "The address of an S3-compatible server."],
  region: [text, "The bucket's region."],
  auto: [onOff, "Whether to sync without being asked."],
  project: [text, "The name that this project has on every machine."],
  keyFile: [text, "The file that holds the encryption key."],
});

const prices = group({
  input: [price, "Input tokens."],
  output: [price, "Output tokens."],
  cacheCreation: [price, "Tokens written to the five-minute cache."],
  cacheCreation1h: [price, "Tokens written to the one-hour cache."],
  cacheRead: [price, "Tokens read from the cache."],
});

export const SETTINGS_SCHEMA = group({
  env: [mapOf(variable), "Environment variables for the agent and its commands."],
  model: [text, "The model that the agent uses."],
  provider: [oneOf("anthropic", "openai"), "The API that the model is reached through."],
  baseUrl: [address, "The model server's address."],
  maxTokens: [whole(1), "The most tokens in one reply."],
  contextWindow: [whole(1), "The tokens that the model can hold."],
  permissions: [permissions, "What tools may do."],
  enabledPlugins: [mapOf(onOff), "Whether each plugin, named plugin@marketplace, is on."],
  disabledMcpjsonServers: [texts, "Servers of the project's .mcp.json that never start."],
  cleanupPeriodDays: [days, "Days without activity until a session's file history and scratch data expire."],
  transcriptRetentionDays: [days, "Days without activity until a conversation is deleted. Unset: never."],
  maxFileHistoryBytes: [whole(1), "A cap on each project's file history: past it, the oldest sessions' expires."],
  checkpoint: [checkpoint, "What undo covers."],
  prices: [mapOf(prices), "USD per million tokens, by model name."],
  sync: [sync, "Sync between machines."],
  flags: [
    group({
      url: [address, "An address that answers with a JSON object of feature flags."],
      ttlSeconds: [whole(0), "How long fetched flags are used before they are fetched again."],
    }),
    "Feature flags.",
  ],
  telemetry: [
    group({ enabled: [onOff, "Whether uses of features are counted. Counts are never sent."] }),
    "Local counts.",
  ],
});
