import { BelayError } from "../../errors.js";

export interface FrontMatter {
  /** Keys are lower case, with hyphens for underscores. */
  fields: Map<string, string | string[]>;
  body: string;
}

const OPENING = /^\s*---[ \t]*\n/;
const CLOSING = /^(?:---+|\.\.\.)[ \t]*$/m;
const FIELD = /^["']?([A-Za-z][\w-]*)["']?[ \t]*:(?!\/\/)(.*)$/s;
/** Quotes, a block, a list or a mapping. */
const YAML_SYNTAX = /^\s*(?:["'|>[{]|- )/;
const MAX_LENGTH = 100_000;

/**
 * Splits a Markdown file into its fields and its body. People write `description: Use when: x`, which is not YAML,
 * so each field is read by itself, and one that YAML refuses is taken as it was typed.
 */
export async function parseFrontMatter(saved: string, file: string): Promise<FrontMatter> {
  const text = saved.replace(/\r\n?/g, "\n");
  const fields: FrontMatter["fields"] = new Map();
  const opening = OPENING.exec(text);
  if (!opening) return { fields, body: text.trim() };
  const rest = text.slice(opening[0].length);
  const closing = CLOSING.exec(rest);
  if (!closing) throw new BelayError("INVALID_INPUT", `${file}: the front matter has no closing --- line`);
  if (closing.index > MAX_LENGTH) throw new BelayError("LIMIT_EXCEEDED", `${file}: the front matter is over 100 kB`);
  for (const [key, source] of splitFields(rest.slice(0, closing.index))) {
    // A hint such as `[file]` only looks like a list.
    const isHint = key === "argument-hint" && source.trimStart().startsWith("[");
    fields.set(key, (YAML_SYNTAX.test(source) && !isHint ? await yamlValue(source) : undefined) ?? plainValue(source));
  }
  return { fields, body: rest.slice(closing.index + closing[0].length).trim() };
}

/** Each top-level key, with the source of its value. */
function splitFields(block: string): [key: string, source: string][] {
  const indent = /^([ \t]*)[^\s#]/m.exec(block)?.[1] ?? "";
  const fields: [string, string][] = [];
  for (const indented of block.split("\n")) {
    const line = indented.startsWith(indent) ? indented.slice(indent.length) : indented;
    const [, key, value = ""] = FIELD.exec(line) ?? [];
    const last = fields.at(-1);
    if (key) fields.push([key.toLowerCase().replaceAll("_", "-"), /^\s*#(\s|$)/.test(value) ? "" : value]);
    else if (last && !line.startsWith("#")) last[1] += `\n${line.replace(/^\t+/, (tabs) => "  ".repeat(tabs.length))}`;
  }
  return fields;
}

async function yamlValue(source: string): Promise<string | string[] | undefined> {
  // Bundled, this CommonJS package has only a default export.
  const { default: yaml } = await import("yaml");
  const document = yaml.parseDocument(`value: ${source}`, { schema: "failsafe" });
  if (document.errors.length > 0) return undefined;
  const node = document.get("value", true);
  if (yaml.isScalar(node)) return String(node.value);
  return yaml.isSeq(node) && node.items.every(yaml.isScalar) ? node.items.map(String) : undefined;
}

/** `# note` is a comment, but `#12` is text. */
function plainValue(source: string): string {
  return source
    .split("\n")
    .map((line) => line.replace(/\s#(\s.*)?$/, "").trim())
    .filter(Boolean)
    .join(" ");
}
