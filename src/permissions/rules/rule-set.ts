import type { Rule } from "./rule.js";
import { matchesWildcard } from "./wildcard.js";

export interface ToolRules {
  /** Deny rules and then ask rules, so that the first match is the one that decides. */
  restricting: Rule[];
  allowing: Rule[];
}

/** Rules, looked up by the tools that they name. */
export class RuleSet {
  private readonly byTools = new Map<string, ToolRules>();

  constructor(readonly all: Rule[]) {}

  for(...tools: string[]): ToolRules {
    const key = tools.join(" ");
    let found = this.byTools.get(key);
    if (!found) {
      const named = this.all.filter((rule) => tools.some((tool) => matchesWildcard(rule.tool, tool)));
      const having = (effect: string): Rule[] => named.filter((rule) => rule.effect === effect);
      found = { restricting: [...having("deny"), ...having("ask")], allowing: having("allow") };
      this.byTools.set(key, found);
    }
    return found;
  }
}

export function isBare(rule: Rule): boolean {
  return rule.specifier === undefined;
}
