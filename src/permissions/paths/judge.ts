import { relative } from "node:path";
import type { Rule } from "../rules/rule.js";
import { isBare } from "../rules/rule-set.js";
import { governingTool } from "../rules/tools.js";
import type { Places } from "../types.js";
import { ask, byRule, type Context, pass, quoted, refusedInPlan, type Verdict } from "../verdict.js";
import type { Location } from "./file-system.js";
import { escapeGlob } from "./glob.js";
import { isWithin, ruleSpelling } from "./names.js";
import { comparable } from "./pattern.js";
import { isProtected } from "./protected.js";

/** One use of a path, by a file tool or by a shell command that stands in for one. */
export interface Access {
  tool: string;
  location: Location;
}

function isWrite(tool: string): boolean {
  return governingTool(tool) === "Edit";
}

function describe({ tool, location }: Access): string {
  const [name = ""] = location.names;
  const [target = name] = location.targets;
  return `${isWrite(tool) ? "Writing" : "Reading"} ${quoted(name)}${target === name ? "" : ` (${quoted(target)})`}`;
}

/** The deny and ask rules about paths that bind a tool. What may not be read may not be overwritten either. */
export function pathRestrictions({ rules }: Context, tool: string): Rule[] {
  const own = rules.for(tool, governingTool(tool)).restricting;
  const unreadable = isWrite(tool) ? rules.for("Read").restricting.filter((rule) => rule.effect === "deny") : [];
  return unreadable.concat(own).filter((rule) => rule.path);
}

/** The first of the rules that covers the location under any of its names. */
export function restrictionOn({ names, isFile }: Location, rules: Rule[], places: Places): Rule | undefined {
  const paths = names.map((name) => comparable(name, places));
  return rules.find((rule) => paths.some((path) => rule.path?.matches(path, isFile)));
}

/** What stands against an access whatever is allowed: deny and ask rules, plan mode and protected paths. */
export function objectionTo(access: Access, context: Context): Verdict | undefined {
  const { tool, location } = access;
  const rule = restrictionOn(location, pathRestrictions(context, tool), context.places);
  if (isWrite(tool) && context.mode === "plan" && rule?.effect !== "deny") return refusedInPlan(describe(access));
  if (rule) return byRule(rule, describe(access));
  if (isWrite(tool) && location.names.some((name) => isProtected(name, context.places))) {
    return ask(`${describe(access)} needs approval: it is a protected path`, { source: "protected" });
  }
  return undefined;
}

/** The link and its target, which must both qualify. The project may be reached through a link, as under macOS's /tmp. */
function namesToApprove({ names, targets }: Location, { workingFolders }: Places): string[] {
  const [typed = ""] = names;
  // Links under /proc and /dev lead elsewhere in the process that will use them.
  const inProject = /^\/(proc|dev\/fd)\//.test(typed)
    ? undefined
    : names.find((name) => workingFolders.some((folder) => isWithin(folder, name)));
  return [...new Set([inProject ?? typed, ...targets])];
}

export function isInWorkingFolders(location: Location, places: Places): boolean {
  return namesToApprove(location, places).every((name) => places.workingFolders.some((top) => isWithin(top, name)));
}

/** Judges an access that nothing stands against: by allow rules, and then by the mode. */
export function approvalOf(access: Access, context: Context): Verdict[] {
  const { tool, location } = access;
  const { places, mode } = context;
  const { allowing } = context.rules.for(tool, governingTool(tool));
  const subject = describe(access);
  return namesToApprove(location, places).map((name) => {
    const path = comparable(name, places);
    const rule = allowing.find((candidate) => isBare(candidate) || candidate.path?.matches(path, location.isFile));
    if (rule) return byRule(rule, subject);
    const remedy = `${governingTool(tool)}(${patternFor(name, places)})`;
    if (!places.workingFolders.some((folder) => isWithin(folder, name))) {
      return ask(`${subject} needs approval: it is outside the working directories`, { remedy });
    }
    if (!isWrite(tool)) return pass(`${subject} is allowed: it is inside the working directories`);
    if (mode === "acceptEdits") return pass(`${subject} is allowed in acceptEdits mode`, "mode");
    return ask(`${subject} needs approval: no rule allows it`, { remedy });
  });
}

function patternFor(path: string, { root }: Places): string {
  const anchored = isWithin(root, path) ? relative(root, path) || "." : path;
  return `/${escapeGlob(ruleSpelling(anchored)).replace(/\s$/, "[$&]")}`;
}

export function unresolvable(path: string): Verdict {
  return ask(`${quoted(path)} is not a path that can be followed`, { isFirm: true });
}
