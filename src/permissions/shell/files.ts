import { dirname, isAbsolute } from "node:path";
import { Explorer, type Location, locate, MAX_ENTRIES } from "../paths/file-system.js";
import {
  type Access,
  isInWorkingFolders,
  objectionTo,
  pathRestrictions,
  restrictionOn,
  unresolvable,
} from "../paths/judge.js";
import { isWithin, joinAsTyped } from "../paths/names.js";
import { comparable } from "../paths/pattern.js";
import { isVital } from "../paths/protected.js";
import { isBare } from "../rules/rule-set.js";
import { governingTool } from "../rules/tools.js";
import { ask, byRule, type Context, mightBreak, quoted, refusedInPlan, type Verdict } from "../verdict.js";
import type { Folders } from "./folders.js";
import type { FileUse } from "./programs/usage.js";

const NOT_A_FILE = /^\/dev\/(null|stdin|stdout|stderr|fd\/[012])$/;
export const MAX_PATHS = 5000;

export interface FileFindings {
  /** What stands against the uses, whatever is allowed. */
  objections: Verdict[];
  /** The accesses that nothing stands against. */
  accesses: Access[];
  /** Whether the paths are all known. */
  isComplete: boolean;
}

/** Works out which files the parts of one command line touch, and what stands against that. */
export class FileJudge {
  private readonly explorer = new Explorer();
  private pathsLeft = MAX_PATHS;

  constructor(private readonly context: Context) {}

  examine(files: FileUse[], folders: Folders): FileFindings {
    const findings: FileFindings = { objections: [], accesses: [], isComplete: true };
    for (const use of files) {
      const { path } = use.word;
      if (path !== undefined && NOT_A_FILE.test(path)) continue;
      const tool = use.action === "write" || use.action === "remove" ? "Write" : "Read";
      const whole = this.context.rules.for(tool, governingTool(tool)).restricting.find(isBare);
      if (whole && use.action !== "list") findings.objections.push(byRule(whole, `Using ${quoted(use.word.text)}`));
      for (const folder of path !== undefined && isAbsolute(path) ? ["/"] : folders) {
        const paths = this.pathsOf(use, folder);
        if (paths) for (const one of paths) this.examinePath(use, tool, one, findings);
        else this.examineUnknown(use, tool, findings);
        if (use.action === "remove" && folder !== undefined) this.examineEmptying(use, folder, findings);
      }
    }
    return findings;
  }

  private pathsOf({ word }: FileUse, folder: string | undefined): string[] | undefined {
    if (word.path === undefined || folder === undefined || this.pathsLeft < 0) return undefined;
    const matches = word.glob ? this.explorer.expand(word.glob, folder) : [];
    this.pathsLeft -= matches.length + 1;
    // A program would take a file named `-r` for an option.
    const isDoubtful = word.glob && (this.explorer.isExhausted || matches.some((match) => match.startsWith("-")));
    if (isDoubtful || this.pathsLeft < 0) return undefined;
    return (matches.length > 0 ? matches : [word.path]).map((path) => joinAsTyped(folder, path));
  }

  private examinePath(use: FileUse, tool: string, path: string, findings: FileFindings): void {
    const location = locate(path);
    if (!location) {
      findings.objections.push(unresolvable(path));
      return;
    }
    const { places, cwd } = this.context;
    if (use.action === "remove" && location.names.some((name) => isVital(name, places, cwd))) {
      findings.objections.push(vital(`Removing ${quoted(location.names[0] ?? path)}`));
    }
    const access = { tool, location };
    const objections = [objectionTo(access, this.context), this.objectionBelow(use, access, findings)];
    for (const objection of objections) if (objection) findings.objections.push(objection);
    if (!objections.some(Boolean)) findings.accesses.push(access);
  }

  /** `rm -r ~/*` does as much harm as `rm -r ~`. */
  private examineEmptying({ word, reach }: FileUse, folder: string, findings: FileFindings): void {
    if (!reach || word.path === undefined || !/(^|\/)\*+\/?$/.test(word.glob ?? "")) return;
    const { places, cwd } = this.context;
    const names = locate(joinAsTyped(folder, dirname(word.path)))?.names ?? [];
    if (names.some((name) => isVital(name, places, cwd)))
      findings.objections.push(vital(`Removing ${quoted(word.text)}`));
  }

  private examineUnknown({ word, action, reach }: FileUse, tool: string, findings: FileFindings): void {
    findings.isComplete = false;
    if (action === "list") return;
    const doubt = `Which files ${word.text ? quoted(word.text) : "the input"} names is only known when the command runs`;
    const [rule] = pathRestrictions(this.context, tool);
    if (tool === "Write" && this.context.mode === "plan")
      findings.objections.push(refusedInPlan(`Writing ${quoted(word.text)}`));
    else if (rule) findings.objections.push(mightBreak(rule, doubt));
    else if (action === "remove" && reach) findings.objections.push(ask(doubt, { source: "protected" }));
  }

  /** A recursive command also touches what lies below the folder that it names. */
  private objectionBelow({ reach }: FileUse, { tool, location }: Access, findings: FileFindings): Verdict | undefined {
    if (!reach || location.isFile) return undefined;
    const { places } = this.context;
    const [top = ""] = location.names;
    const followsLinks = reach === "linked tree";
    const tops = location.names.map((name) => comparable(name, places));
    const rules = pathRestrictions(this.context, tool).filter(
      (rule) => followsLinks || tops.some((folder) => rule.path?.mayMatchBelow(folder)),
    );
    const target = location.targets.at(-1) ?? top;
    for (const { path, entry } of rules.length > 0 || followsLinks ? this.explorer.descend(target, followsLinks) : []) {
      const linked = followsLinks && entry.isSymbolicLink() ? locate(path) : undefined;
      const names = [path, top + path.slice(target.length), ...(linked?.names ?? [])];
      const below: Location = { names, targets: [], isFile: entry.isFile() };
      const rule = restrictionOn(below, rules, places);
      if (rule) return mightBreak(rule, `${quoted(top)} holds ${quoted(path)}`);
      if (linked && !isInWorkingFolders(linked, places)) findings.accesses.push({ tool, location: linked });
    }
    if (this.explorer.isExhausted) {
      if (rules[0]) return mightBreak(rules[0], `${quoted(top)} holds more than ${MAX_ENTRIES} entries`);
      findings.isComplete &&= !followsLinks;
    }
    const held = tool === "Write" && places.protectedPaths.find((path) => isWithin(target, path));
    return held ? ask(`${quoted(top)} holds the protected path ${quoted(held)}`, { source: "protected" }) : undefined;
  }
}

function vital(subject: string): Verdict {
  const reason = `${subject} always needs approval: it is a top-level, home or working folder`;
  return ask(reason, { source: "protected", isFirm: true });
}
