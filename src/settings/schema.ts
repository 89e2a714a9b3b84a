import * as z from "zod/mini";
import type { JsonObject, KeyPath } from "./json.js";

// Each schema's error completes "KEY must be ...".
const text = z.string("text");
const texts = z.array(text, "a list of texts");
const onOff = z.boolean("true or false");
const price = z.optional(z.number("a number, 0 or more").check(z.gte(0, "a number, 0 or more")));
const address = z.string("an http or https address").check(z.regex(/^https?:\/\/\S+$/, "an http or https address"));

function whole(least: number, most?: number): z.ZodMiniType {
  const error = most ? `a whole number from ${least} to ${most}` : `a whole number, ${least} or more`;
  return z.int(error).check(z.gte(least, error), ...(most ? [z.lte(most, error)] : []));
}

const NEVER_ZERO = "a whole number, 1 or more (36500 keeps everything for a century)";
const days = z.int(NEVER_ZERO).check(z.gte(1, NEVER_ZERO));

function oneOf(...names: [string, ...string[]]): z.ZodMiniType {
  return z.enum(names, names.map((name) => `"${name}"`).join(" or "));
}

function mapOf(value: z.ZodMiniType): z.ZodMiniType {
  return z.record(text, value, "an object");
}

function group(keys: Record<string, [schema: z.ZodMiniType, description: string]>): z.ZodMiniType {
  const shape = Object.entries(keys).map(([key, [schema, description]]) => [
    key,
    z.optional(schema).register(z.globalRegistry, { description }),
  ]);
  return z.looseObject(Object.fromEntries(shape), "an object");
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
});

const sync = group({
  url: [text, "Where sessions are synced to."],
  endpoint: [address, "The address of an S3-compatible server."],
  region: [text, "The bucket's region."],
  auto: [onOff, "Whether to sync without being asked."],
  project: [text, "The name that this project has on every machine."],
  keyFile: [text, "The file that holds the encryption key."],
});

const prices = z.looseObject(
  { input: price, output: price, cacheCreation: price, cacheCreation1h: price, cacheRead: price },
  "an object",
);

/** @internal */
export const settingsSchema = group({
  env: [mapOf(z.union([text, z.number(), onOff], "text")), "Environment variables for the agent and its commands."],
  model: [text, "The model that the agent uses."],
  provider: [oneOf("anthropic", "openai"), "The API that the model is reached through."],
  baseUrl: [address, "The model server's address."],
  maxTokens: [whole(1), "The most tokens in one reply."],
  contextWindow: [whole(1), "The tokens that the model can hold."],
  permissions: [permissions, "What tools may do."],
  enabledPlugins: [mapOf(onOff), "Whether each plugin, named plugin@marketplace, is on."],
  enabledMcpjsonServers: [texts, "Servers of the project's .mcp.json that are approved."],
  disabledMcpjsonServers: [texts, "Servers of the project's .mcp.json that never start."],
  cleanupPeriodDays: [days, "Days without activity until a session's file history and scratch data expire."],
  transcriptRetentionDays: [days, "Days without activity until a conversation is deleted. Unset: never."],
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

export interface WrongValue {
  path: (string | number)[];
  /** Completes "KEY must be ...". */
  expected: string;
}

export function findWrongValues(document: JsonObject): WrongValue[] {
  const issues = settingsSchema.safeParse(document).error?.issues ?? [];
  return issues.map(({ path, message }) => ({ path: path as WrongValue["path"], expected: message }));
}

/** Whether Belay reads this key. */
export function isKnownKey(path: KeyPath): boolean {
  let schema: z.ZodMiniType | undefined = settingsSchema;
  for (const name of path) {
    const { shape = {}, valueType } = schema.def as { shape?: Record<string, z.ZodMiniOptional>; valueType?: unknown };
    schema = (Object.hasOwn(shape, name) ? shape[name]?.def.innerType : valueType) as z.ZodMiniType | undefined;
    if (!schema) return false;
  }
  return true;
}
