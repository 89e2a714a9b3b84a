import * as z from "zod/mini";
import { isObject } from "../../settings/json.js";
import { checkShape } from "../shape.js";

export interface StdioConfig {
  type: "stdio";
  command: string;
  args: string[];
  env: Record<string, string>;
}

export interface HttpConfig {
  type: "http" | "sse";
  url: string;
  headers: Record<string, string>;
}

export type McpConfig = StdioConfig | HttpConfig;

/** The type may be left out: a `url` means HTTP. */
export type NewMcpConfig = (Partial<StdioConfig> & { command: string }) | (Partial<HttpConfig> & { url: string });

// A port or a switch is often typed without quotes, and can mean only one thing.
const scalar = z.pipe(z.union([z.string(), z.number(), z.boolean()], "text"), z.transform(String));
const scalars = z.nullish(z.record(z.string(), scalar, "an object"));

const stdioShape = z.object(
  {
    type: z.optional(z.literal("stdio", '"stdio", "http" or "sse"')),
    command: z.string("text").check(z.minLength(1, "text")),
    args: z.nullish(z.array(scalar, "a list")),
    env: scalars,
  },
  "an object",
);

const httpShape = z.object({
  type: z.optional(z.enum(["http", "streamable-http", "sse"], '"stdio", "http" or "sse"')),
  url: z.string("an http or https address").check(z.regex(/^(https?:\/\/\S|\$\{)/i, "an http or https address")),
  headers: scalars,
});

export function checkConfig(given: unknown, where: string): McpConfig {
  if (isObject(given) && (given.type === undefined ? "url" in given && !given.command : given.type !== "stdio")) {
    const { type, url, headers } = checkShape(httpShape, given, where);
    return { type: type === "sse" ? type : "http", url, headers: headers ?? {} };
  }
  const { command, args, env } = checkShape(stdioShape, given, where);
  return { type: "stdio", command, args: args ?? [], env: env ?? {} };
}

/** Fills in `${NAME}` and `${NAME:-default}`. A name with no value stays as it is, and is reported. */
export function expandConfig(
  config: McpConfig,
  variables: Record<string, string | undefined>,
  onUnset: (name: string) => void,
): McpConfig {
  const expand = (text: string): string =>
    text.replace(/\$\{([A-Za-z_]\w*)(?::-([^{}]*))?\}/g, (whole, name: string, fallback: string | undefined) => {
      const value = Object.hasOwn(variables, name) ? variables[name] : undefined;
      if (fallback !== undefined) return value || fallback;
      if (value === undefined) onUnset(name);
      return value ?? whole;
    });
  const expandAll = (values: Record<string, string>): Record<string, string> =>
    Object.fromEntries(Object.entries(values).map(([name, value]) => [name, expand(value)]));
  return config.type === "stdio"
    ? { type: "stdio", command: expand(config.command), args: config.args.map(expand), env: expandAll(config.env) }
    : { type: config.type, url: expand(config.url), headers: expandAll(config.headers) };
}
