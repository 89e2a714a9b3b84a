import { locate } from "./paths/file-system.js";
import { approvalOf, objectionTo, restrictionOn, unresolvable } from "./paths/judge.js";
import { expandHome, joinAsTyped } from "./paths/names.js";
import { hostOf } from "./rules/domain.js";
import { parseRule, type Rule } from "./rules/rule.js";
import { isBare, RuleSet } from "./rules/rule-set.js";
import { canonicalTool, FILE_TOOLS, governingTool, HARMLESS_TOOLS, WEB_TOOLS } from "./rules/tools.js";
import { escapeWildcard, matchesWildcard } from "./rules/wildcard.js";
import { exactRule } from "./shell/command-rules.js";
import { judgeShell } from "./shell/judge.js";
import type { PermissionResult } from "./types.js";
import { ask, byRule, type Context, pass, quoted, strictest, type Verdict } from "./verdict.js";

type Input = Record<string, unknown>;

const MAX_SUGGESTIONS = 5;

export function check(tool: string, input: unknown, context: Context): PermissionResult {
  const { decision, rule, source, reason, isFirm } = strictest(judge(tool, input, context));
  if (decision === "ask" && context.mode === "dontAsk") {
    return { decision: "deny", rule, source: rule ? source : "mode", reason: `${reason}, and dontAsk mode never asks` };
  }
  if (decision === "ask" && context.mode === "bypassPermissions" && !isFirm) {
    return pass("The call is allowed in bypassPermissions mode", "mode");
  }
  return { decision, rule, source, reason };
}

/** Allow rules under which this call would pass. None if it passes already, or if no rule can make it. */
export function suggest(tool: string, input: unknown, context: Context): string[] {
  const open = judge(tool, input, context).filter(({ decision }) => decision !== "allow");
  if (open.length === 0) return [];
  const { command } = fieldsOf(input);
  const proposals = [[...new Set(open.flatMap(({ remedy }) => remedy ?? []))]];
  if (tool === "Bash" && typeof command === "string") proposals.push([exactRule(command)]);
  const { places } = context;
  const works = (texts: string[]): boolean => {
    const added = texts.map((text) => parseRule({ text, effect: "allow", source: "", anchor: places.root }, places));
    if (!added.every((rule) => typeof rule !== "string")) return false;
    const rules = new RuleSet([...context.rules.all, ...added]);
    return strictest(judge(tool, input, { ...context, rules })).decision === "allow";
  };
  return proposals.find((texts) => texts.length <= MAX_SUGGESTIONS && works(texts)) ?? [];
}

export function isHidden(name: string, rules: RuleSet): boolean {
  return rulesNaming(canonicalTool(name), rules).some((rule) => rule.effect === "deny" && isBare(rule));
}

export function canRead(path: string, context: Context): boolean {
  const rules = context.rules.for("Read", "Grep", "Glob").restricting;
  if (rules.length === 0) return true;
  const location = locate(joinAsTyped(context.cwd, path));
  return location !== undefined && !restrictionOn(location, rules, context.places);
}

function rulesNaming(tool: string, rules: RuleSet): Rule[] {
  return rules.for(tool, governingTool(tool)).restricting;
}

function fieldsOf(input: unknown): Input {
  return typeof input === "object" && input !== null ? (input as Input) : {};
}

function judge(name: string, given: unknown, context: Context): Verdict[] {
  const tool = canonicalTool(name);
  const input = fieldsOf(given);
  const general = rulesNaming(tool, context.rules).find((rule) => isBare(rule) || matchesParameter(rule, input));
  const verdicts = general ? [byRule(general, `This ${name} call`)] : [];
  if (general?.effect === "deny") return verdicts;
  if (FILE_TOOLS.has(tool)) return [...verdicts, ...judgeFileTool(tool, input, context)];
  if (tool !== "Bash") return [...verdicts, judgeOtherTool(tool, input, context)];
  return verdicts.concat(typeof input.command === "string" ? judgeShell(input.command, context) : [lacks("command")]);
}

function matchesParameter({ parameter }: Rule, input: Input): boolean {
  if (!parameter) return false;
  const value = input[parameter.name];
  return /^(string|number|boolean)$/.test(typeof value) && matchesWildcard(parameter.value, String(value));
}

function lacks(field: string): Verdict {
  return ask(`The call cannot be checked: it has no usable "${field}"`, { isFirm: true });
}

function judgeFileTool(tool: string, input: Input, context: Context): Verdict[] {
  const { field = "", action } = FILE_TOOLS.get(tool) ?? {};
  const given = action === "search" ? input[field] || "." : input[field];
  if (typeof given !== "string" || given === "") return [lacks(field)];
  const { userHome } = context.places;
  let path = joinAsTyped(context.cwd, expandHome(given, userHome));
  if (tool === "Glob" && typeof input.pattern === "string") {
    // The pattern's leading folders, such as `/etc/` or `../`, move the search.
    const [fixed = ""] = input.pattern.split(/[*?[{(]/, 1);
    const rest = input.pattern.slice(fixed.lastIndexOf("/") + 1);
    if (/(^|[/{,])\.\.([/},]|$)|[{,][/~]/.test(rest)) return [ask(`${quoted(input.pattern)} may search anywhere`)];
    path = joinAsTyped(path, expandHome(fixed.slice(0, fixed.lastIndexOf("/") + 1), userHome));
  }
  const location = locate(path);
  if (!location) return [unresolvable(given)];
  const objection = objectionTo({ tool, location }, context);
  return objection ? [objection] : approvalOf({ tool, location }, context);
}

/** The skill with its arguments, or the kind of subagent. */
function lineOf(tool: string, input: Input): string {
  const fields =
    tool === "Skill" ? [input.skill ?? input.name, input.args] : [input.subagent_type ?? "general-purpose"];
  return fields
    .filter((field) => typeof field === "string")
    .join(" ")
    .trim()
    .replace(/^\//, "");
}

function judgeOtherTool(tool: string, input: Input, { rules, mode }: Context): Verdict {
  const host = tool === "WebFetch" ? hostOf(input.url) : undefined;
  if (tool === "WebFetch" && host === undefined) return lacks("url");
  const line = tool === "Skill" || tool === "Agent" ? lineOf(tool, input) : undefined;
  const detail = host ?? line;
  const subject = detail ? `${tool} ${quoted(detail)}` : tool;
  const covers = (rule: Rule, text = detail ?? ""): boolean =>
    (rule.coversHost?.(text) ?? rule.line?.matches(text)) === true;
  const { restricting, allowing } = rules.for(tool);

  // Adding arguments is no way round a rule against a skill.
  const restriction = restricting.find((rule) => covers(rule) || covers(rule, line?.split(/\s/, 1)[0]));
  if (restriction) return byRule(restriction, subject);
  if (mode === "plan" && !HARMLESS_TOOLS.has(tool) && !WEB_TOOLS.has(tool)) {
    return ask(`${subject} needs approval in plan mode`, { source: "mode" });
  }
  const rule = allowing.find((candidate) => isBare(candidate) || covers(candidate));
  if (rule) return byRule(rule, subject);
  // Once settings name the skills that are allowed, the others ask.
  const isUnlisted = tool === "Skill" && allowing.some(({ source }) => source !== "session");
  if (HARMLESS_TOOLS.has(tool) && !isUnlisted) return pass(`${subject} needs no approval`);
  const specifier = host ? `(domain:${host})` : line ? `(${escapeWildcard(line.split(/\s/, 1)[0] ?? "")} *)` : "";
  return ask(`${subject} needs approval: no rule allows it`, { remedy: tool + specifier });
}
