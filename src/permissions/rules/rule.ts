import { PathPattern } from "../paths/pattern.js";
import type { PermissionDecision, Places } from "../types.js";
import { parseDomain } from "./domain.js";
import { canonicalTool, FILE_TOOLS, knownTool, mainField } from "./tools.js";
import { LinePattern, parseWildcard, type Wildcard } from "./wildcard.js";

export const MAX_RULE_LENGTH = 10_000;

/** A rule as a settings file or a grant gives it. */
export interface WrittenRule {
  text: string;
  effect: PermissionDecision;
  source: string;
  /** The folder that a path with one leading slash starts from. */
  anchor: string;
}

export interface Rule extends WrittenRule {
  tool: Wildcard;
  /** What stands in the parentheses. Without one, the rule covers the whole tool. */
  specifier?: string;
  line?: LinePattern;
  path?: PathPattern;
  coversHost?: (host: string) => boolean;
  parameter?: { name: string; value: Wildcard };
}

const LINE_TOOLS = new Set(["Bash", "Agent", "Skill"]);

/** The rule, or what is wrong with it. */
export function parseRule(written: WrittenRule, places: Places): Rule | string {
  const { text, effect, source, anchor } = written;
  if (text.length > MAX_RULE_LENGTH) return `it is longer than ${MAX_RULE_LENGTH} characters`;
  const [, given, inside] = /^([\w*.:-]+)\s*(?:\((.*)\))?$/s.exec(text.trim()) ?? [];
  if (given === undefined) return "a rule is written Tool or Tool(specifier)";
  if (effect === "allow" && given.includes("*") && !/^mcp__[^*]+?__/.test(given)) {
    return "an allow rule takes * in a tool name only after mcp__<server>__";
  }
  const name = canonicalTool(given);
  const meant = knownTool(name);
  if (meant && meant !== name) return `the tool is spelled ${meant}`;
  const isServer = /^mcp__(?!.*(__|\*))/.test(name);
  const rule: Rule = { text, effect, source, anchor, tool: (isServer ? `${name}__*` : name).split("*") };
  const specifier = inside?.trim();
  if (specifier === "") return `the parentheses are empty; write ${given} to cover the whole tool`;
  if (specifier === undefined || specifier === "*") return rule;
  rule.specifier = specifier;
  return addSpecifier(rule, name, specifier, places) ?? rule;
}

/** Gives the rule its tests, or says why the specifier cannot work. */
function addSpecifier(rule: Rule, tool: string, specifier: string, places: Places): string | undefined {
  const [, name, value = ""] = /^([A-Za-z_-][\w-]*)\s*:(.*)$/s.exec(specifier) ?? [];
  if (tool === "WebFetch" && name === "domain") {
    rule.coversHost = parseDomain(value.trim());
    return rule.coversHost ? undefined : "domain: takes a host name, without a scheme, port or path";
  }
  if (tool === "WebFetch" && (name === undefined || name === "url" || value.startsWith("//"))) {
    return "write WebFetch(domain:example.com)";
  }
  if (name !== undefined && name === mainField(tool)) {
    // `Bash(command:*)` is a prefix rule for the shell's `command`.
    if (specifier !== "command:*") return `${name} cannot be named as a parameter; write ${tool}(${value.trim()})`;
  } else if (name !== undefined && rule.effect !== "allow") {
    rule.parameter = { name, value: parseWildcard(value.trim()) };
  }
  if (LINE_TOOLS.has(tool)) rule.line = new LinePattern(specifier);
  else if (FILE_TOOLS.has(tool)) {
    if (specifier.startsWith("!")) return "a rule cannot make exceptions with !";
    rule.path = new PathPattern(specifier, { anchor: rule.anchor, restricts: rule.effect !== "allow", places });
  } else if (!rule.parameter) return `${tool} takes only (parameter:value), and only in deny and ask rules`;
  return undefined;
}
