import { resolve } from "node:path";
import { BelayError } from "../errors.js";
import { canRead, check, isHidden, suggest } from "./check.js";
import { MODE_NAMES, modeNamed } from "./modes.js";
import { adviceOn } from "./rules/advice.js";
import { parseRule, type Rule, type WrittenRule } from "./rules/rule.js";
import { RuleSet } from "./rules/rule-set.js";
import type {
  CheckOptions,
  Grant,
  PermissionMode,
  PermissionModeName,
  PermissionResult,
  PermissionRule,
  Permissions,
  PermissionWarning,
  Places,
} from "./types.js";
import { type Context, quoted } from "./verdict.js";

/** Where a project's saved grants are kept. */
export interface GrantStore {
  file: string;
  rules: string[];
  /** Stores what `change` makes of the rules, and resolves to that. */
  update(change: (rules: string[]) => string[]): Promise<string[]>;
}

export interface PolicySource {
  rules: WrittenRule[];
  saved: GrantStore;
  places: Places;
  mode: PermissionModeName;
  /** The file that disables bypassPermissions, if one does. */
  bypassDisabledBy: string | undefined;
  warnings: PermissionWarning[];
}

export class Policy implements Permissions {
  /** Keyed by file and message, so that a rule which is granted again is reported once. */
  private readonly problems = new Map<string, PermissionWarning>();
  private readonly fromSettings: Rule[];
  private readonly temporary = new Set<Rule[]>();
  private saved: Rule[];
  private ruleSet: RuleSet;
  private current: PermissionMode = "default";

  constructor(private readonly source: PolicySource) {
    for (const warning of source.warnings) this.warn(warning);
    this.fromSettings = this.parse(source.rules);
    this.saved = this.parse(this.granted(source.saved.rules, source.saved.file));
    this.ruleSet = this.combine();
    if (source.mode === "bypassPermissions" && source.bypassDisabledBy) {
      const message = "The bypassPermissions mode is disabled, so the default mode is used";
      this.warn({ rule: null, source: source.bypassDisabledBy, message });
    } else {
      this.mode = source.mode;
    }
  }

  get mode(): PermissionMode {
    return this.current;
  }

  set mode(name: PermissionModeName) {
    const mode = modeNamed(name);
    if (!mode) throw new BelayError("INVALID_INPUT", `${name} is not a mode; choose from ${MODE_NAMES.join(", ")}`);
    if (mode === "bypassPermissions" && this.source.bypassDisabledBy) {
      throw new BelayError("INVALID_SETTINGS", `The ${mode} mode is disabled by ${this.source.bypassDisabledBy}`);
    }
    this.current = mode;
  }

  get rules(): PermissionRule[] {
    return ["deny", "ask", "allow"]
      .flatMap((effect) => this.ruleSet.all.filter((rule) => rule.effect === effect))
      .map(({ effect, text, source, path }) => ({ effect, rule: text, source, resolves: path?.resolves ?? [] }));
  }

  get warnings(): PermissionWarning[] {
    const advice = this.fromSettings.flatMap((rule) => {
      const text = adviceOn(rule, this.source.places);
      return text ? [{ rule: rule.text, source: rule.source, message: `${quoted(rule.text)} ${text}` }] : [];
    });
    return [...this.problems.values(), ...advice];
  }

  check(tool: string, input: unknown, options?: CheckOptions): PermissionResult {
    return check(tool, input, this.context(options));
  }

  suggest(tool: string, input: unknown, options?: CheckOptions): string[] {
    return suggest(tool, input, this.context(options));
  }

  isHidden(tool: string): boolean {
    return isHidden(tool, this.ruleSet);
  }

  canRead(path: string, options?: CheckOptions): boolean {
    return canRead(path, this.context(options));
  }

  async grant(texts: string[], { save = false } = {}): Promise<Grant> {
    if (save) {
      for (const written of this.granted(texts, "")) {
        const rule = parseRule(written, this.source.places);
        if (typeof rule === "string")
          throw new BelayError("INVALID_INPUT", `Cannot save ${quoted(written.text)}: ${rule}`);
      }
      await this.updateSaved((earlier) => [...new Set([...earlier, ...texts])]);
      return { revoke: () => {} };
    }
    const rules = this.parse(this.granted(texts, "session"));
    this.temporary.add(rules);
    this.ruleSet = this.combine();
    return {
      revoke: () => {
        this.temporary.delete(rules);
        this.ruleSet = this.combine();
      },
    };
  }

  forget(texts: string[]): Promise<void> {
    return this.updateSaved((earlier) => {
      const unknown = texts.find((text) => !earlier.includes(text));
      if (unknown !== undefined)
        throw new BelayError("NOT_FOUND", `${quoted(unknown)} is not a saved grant of this project`);
      return earlier.filter((text) => !texts.includes(text));
    });
  }

  private async updateSaved(change: (rules: string[]) => string[]): Promise<void> {
    const { saved } = this.source;
    this.saved = this.parse(this.granted(await saved.update(change), saved.file));
    this.ruleSet = this.combine();
  }

  private granted(texts: string[], source: string): WrittenRule[] {
    return texts.map((text) => ({ text, effect: "allow", source, anchor: this.source.places.root }));
  }

  /** Drops a malformed rule with a warning. */
  private parse(written: WrittenRule[]): Rule[] {
    return written.flatMap((one) => {
      const rule = parseRule(one, this.source.places);
      if (typeof rule !== "string") return rule;
      const message = `The ${one.effect} rule ${quoted(one.text)} is ignored: ${rule}`;
      this.warn({ rule: one.text, source: one.source, message });
      return [];
    });
  }

  private warn(warning: PermissionWarning): void {
    this.problems.set(`${warning.source}\n${warning.message}`, warning);
  }

  private combine(): RuleSet {
    return new RuleSet([this.fromSettings, this.saved, ...this.temporary].flat());
  }

  private context({ cwd = "." }: CheckOptions = {}): Context {
    const { places } = this.source;
    return { rules: this.ruleSet, places, mode: this.current, cwd: resolve(places.cwd, cwd) };
  }
}
