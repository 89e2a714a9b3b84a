import { dirname, join } from "node:path";
import { exists, realPath } from "../paths/file-system.js";
import { approvalOf, isInWorkingFolders } from "../paths/judge.js";
import { isWithin } from "../paths/names.js";
import type { Rule } from "../rules/rule.js";
import { isBare, type ToolRules } from "../rules/rule-set.js";
import { ask, byRule, type Context, mightBreak, pass, quoted, type Verdict } from "../verdict.js";
import { asTyped, restrictionOnCommand, ruleAllowing, ruleFor } from "./command-rules.js";
import { FileJudge } from "./files.js";
import type { Invocation, Redirection, Script } from "./parts.js";
import { usageOf } from "./programs/index.js";
import { readScript } from "./script.js";
import { programOf } from "./wrappers.js";

/** A longer command is too much to take in at a glance, so only a rule for the whole tool approves it. */
export const MAX_APPROVED_LENGTH = 10_000;

/** A verdict for each part of a command line. */
export function judgeShell(command: string, context: Context): Verdict[] {
  return new ShellJudge(command.trim(), context).judge();
}

class ShellJudge {
  private readonly script: Script;
  private readonly rules: ToolRules;
  private readonly files: FileJudge;
  /** The rule that allows every command, and the one that spells out this very line. */
  private readonly wholeTool: Rule | undefined;
  private readonly wholeLine: Rule | undefined;

  constructor(
    private readonly command: string,
    private readonly context: Context,
  ) {
    this.script = readScript(command, context.cwd, context.places.userHome);
    const { restricting, allowing } = context.rules.for("Bash");
    // No rule can promise that a command leaves the files alone, which plan mode does.
    this.rules = { restricting, allowing: context.mode === "plan" ? [] : allowing };
    this.files = new FileJudge(context);
    this.wholeTool = this.rules.allowing.find(isBare);
    this.wholeLine = this.rules.allowing.find(({ line }) => line?.isExact && line.head === command);
  }

  judge(): Verdict[] {
    const { invocations, redirections } = this.script;
    const verdicts = [
      ...invocations.flatMap((invocation) => this.judgeInvocation(invocation)),
      ...redirections.flatMap((redirection) => this.judgeRedirection(redirection)),
      ...this.judgeLine(),
    ];
    return verdicts.length > 0 ? verdicts : [pass("The command runs nothing")];
  }

  private judgeLine(): Verdict[] {
    const { flaw, hazards, phrases } = this.script;
    const { restricting } = this.rules;
    const verdicts: Verdict[] = [];
    const lines = [this.command, ...phrases];
    const spanning = restricting.find(
      ({ line, specifier = "" }) => (flaw || /[|&;<>]/.test(specifier)) && lines.some((text) => line?.matches(text)),
    );
    if (spanning) verdicts.push(byRule(spanning, quoted(this.command)));
    if (flaw) verdicts.push(ask(`The command cannot be checked: ${flaw}`, { isFirm: true }));
    if (this.command.length > MAX_APPROVED_LENGTH && !this.wholeTool) {
      verdicts.push(ask(`The command needs approval: it is longer than ${MAX_APPROVED_LENGTH} characters`));
    }
    const blanket = this.wholeLine ?? this.wholeTool;
    const guard = restricting.find((rule) => rule.line);
    for (const { description, hidesCommands } of hazards) {
      if (hidesCommands && guard) verdicts.push(mightBreak(guard, description));
      else if (blanket) verdicts.push(byRule(blanket, quoted(this.command)));
      else if (!hidesCommands) verdicts.push(ask(`The command needs approval: ${description}`));
    }
    return verdicts;
  }

  private judgeInvocation(invocation: Invocation): Verdict[] {
    const { words, lead, folders, setsUnsafeVariable } = invocation;
    const usage = usageOf(words);
    const { objections, accesses, isComplete } = this.files.examine(usage.files, folders);
    const restriction = restrictionOnCommand(invocation, this.rules.restricting);
    if (restriction) objections.unshift(restriction);
    if (invocation.isInner) return objections;

    const subject = quoted(asTyped([...lead, ...words]));
    // Git runs what a repository's own configuration tells it to.
    const isGit = programOf(words) === "git";
    const isAway = isGit && !folders.every((folder) => this.isGitHome(folder));
    const isAbroad = isAway && !folders.every((folder) => this.isWorkingFolder(folder));
    const needsExactRule = usage.needsExactRule === true || isAbroad;
    const rule = ruleAllowing(invocation, this.rules.allowing, needsExactRule) ?? this.wholeLine ?? this.wholeTool;
    if (rule) return [...objections, byRule(rule, subject)];

    const isUnderstood = isComplete && !setsUnsafeVariable && !isAway;
    const isEdit = usage.kind === "edit" && this.context.mode === "acceptEdits";
    if (isUnderstood && (usage.kind === "read" || isEdit)) {
      const own = isEdit ? pass(`${subject} is allowed in acceptEdits mode`, "mode") : pass(`${subject} only reads`);
      return [...objections, own, ...accesses.flatMap((access) => approvalOf(access, this.context))];
    }
    let why = "no rule allows it";
    if (isAway) why = "git may run in another repository, whose configuration can start programs";
    if (usage.needsExactRule) why = "only an exact rule can allow it";
    if (this.context.mode === "plan") why = "it may change files, and this is plan mode";
    return [...objections, ask(`${subject} needs approval: ${why}`, { remedy: ruleFor(invocation, needsExactRule) })];
  }

  private judgeRedirection({ target, writes, folders, isInner }: Redirection): Verdict[] {
    const use = { word: target, action: writes ? "write" : "read" } as const;
    const { objections, accesses, isComplete } = this.files.examine([use], folders);
    if (isInner) return objections;
    const subject = `The redirection ${writes ? "to" : "from"} ${quoted(target.text)}`;
    if (this.wholeLine) return [...objections, byRule(this.wholeLine, subject)];
    const isUnclear = writes && (target.glob !== undefined || target.text.startsWith("~"));
    if (!isComplete || isUnclear || /^\/dev\/(tcp|udp)\//.test(target.value)) {
      return [...objections, ask(`${subject} needs approval: it is not a plain file name`)];
    }
    const approvals = accesses.flatMap((access) =>
      this.wholeTool && isInWorkingFolders(access.location, this.context.places)
        ? byRule(this.wholeTool, subject)
        : approvalOf(access, this.context),
    );
    return [...objections, ...approvals];
  }

  private isWorkingFolder(folder: string | undefined): boolean {
    return folder !== undefined && this.context.places.workingFolders.some((top) => isWithin(top, realPath(folder)));
  }

  /** The folder that the call started in, provided that it belongs to the project's own repository. */
  private isGitHome(folder: string | undefined): boolean {
    const { cwd, places } = this.context;
    const real = folder && realPath(folder);
    if (real !== realPath(cwd) || !isWithin(places.root, real)) return false;
    for (let above = real; above !== places.root; above = dirname(above)) {
      if (exists(join(above, ".git")) || exists(join(above, "HEAD"))) return false;
    }
    return true;
  }
}
