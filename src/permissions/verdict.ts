import { oneLine } from "../text.js";
import type { Rule } from "./rules/rule.js";
import type { RuleSet } from "./rules/rule-set.js";
import type { PermissionMode, PermissionResult, Places } from "./types.js";

/** All that a judgement depends on, apart from the call itself. */
export interface Context {
  rules: RuleSet;
  places: Places;
  mode: PermissionMode;
  /** Where this call runs. */
  cwd: string;
}

export interface Verdict extends PermissionResult {
  /** An "ask" that even bypassPermissions keeps. */
  isFirm?: boolean;
  /** An allow rule that would settle this "ask". */
  remedy?: string;
}

const VERBS = { allow: "is allowed by", ask: "needs approval under", deny: "is denied by" };

export function quoted(text: string): string {
  return `\`${oneLine(text, 160)}\``;
}

export function byRule(rule: Rule, subject: string): Verdict {
  const reason = `${subject} ${VERBS[rule.effect]} ${rule.text}`;
  return { decision: rule.effect, rule: rule.text, source: rule.source, reason, isFirm: true };
}

/** The call might break a deny or ask rule, but that will only be known when it runs. */
export function mightBreak(rule: Rule, doubt: string): Verdict {
  const reason = `${doubt}, so ${rule.text} might apply`;
  return { decision: "ask", rule: rule.text, source: rule.source, reason, isFirm: true };
}

export function pass(reason: string, source = "default"): Verdict {
  return { decision: "allow", rule: null, source, reason };
}

export function ask(reason: string, details: Partial<Verdict> = {}): Verdict {
  return { decision: "ask", rule: null, source: "default", reason, ...details };
}

export function refusedInPlan(subject: string): Verdict {
  return { decision: "deny", rule: null, source: "mode", reason: `${subject} is denied: plan mode changes no files` };
}

function weight({ decision, rule, source, isFirm }: Verdict): number {
  const specificity = rule ? 2 : source === "default" ? 0 : 1;
  return specificity + { allow: 0, ask: isFirm ? 6 : 3, deny: 9 }[decision];
}

/** The verdict that decides a call: the strictest, and among equals the first that names a rule. */
export function strictest(verdicts: Verdict[]): Verdict {
  return verdicts.reduce((worst, verdict) => (weight(verdict) > weight(worst) ? verdict : worst));
}
