export type PermissionDecision = "allow" | "ask" | "deny";

export type PermissionMode = "default" | "acceptEdits" | "plan" | "dontAsk" | "bypassPermissions";

/** Every name that a mode goes by. `manual` and `auto` both stand for `default`. */
export type PermissionModeName = PermissionMode | "manual" | "auto";

export interface PermissionResult {
  decision: PermissionDecision;
  /** The rule that decided, as it was written. */
  rule: string | null;
  /** The rule's file, or one of "flags", "session", "mode", "protected" and "default". */
  source: string;
  /** One sentence, for the user or the model. */
  reason: string;
}

export interface PermissionRule {
  effect: PermissionDecision;
  rule: string;
  source: string;
  /** For a path rule: the absolute patterns that it stands for. */
  resolves: string[];
}

export interface PermissionWarning {
  /** The rule that it is about, if any. */
  rule: string | null;
  source: string;
  message: string;
}

export interface CheckOptions {
  /** Where the call runs, if the agent's shell has left the folder that the project was opened from. */
  cwd?: string;
}

/** The folders that rules and defaults refer to. All are real paths. */
export interface Places {
  root: string;
  /** The folder that the project was opened from. */
  cwd: string;
  userHome: string;
  /** The project and any additional directories. */
  workingFolders: string[];
  /** Protected whatever they are called, such as Belay's home. */
  protectedPaths: string[];
  /** Whether names that differ only in case are the same file. */
  ignoresCase: boolean;
}

export interface Grant {
  /** Takes back what this grant allowed for this process. A saved rule stays until `forget`. */
  revoke(): void;
}

/** A project's rules as they stood when they were loaded, with the mode and the grants of this process. */
export interface Permissions {
  /** Setting it throws if the name is unknown, or if settings disable that mode. */
  get mode(): PermissionMode;
  set mode(name: PermissionModeName);
  /** Deny, ask and allow rules, in the order in which they are judged. */
  readonly rules: PermissionRule[];
  /** Rules that were dropped or look mistaken, and settings that could not be used. */
  readonly warnings: PermissionWarning[];
  check(tool: string, input: unknown, options?: CheckOptions): PermissionResult;
  /** The rules that "always" would grant. None if the call passes already, or if no rule can make it pass. */
  suggest(tool: string, input: unknown, options?: CheckOptions): string[];
  /** Adds allow rules for this process or, with `save`, for the project from now on. */
  grant(rules: string[], options?: { save?: boolean }): Promise<Grant>;
  /** Removes saved grants. */
  forget(rules: string[]): Promise<void>;
  /** Whether the whole tool is denied, so that a model need not be offered it. */
  isHidden(tool: string): boolean;
  /** Whether a search may show this path: no deny or ask rule covers it. */
  canRead(path: string, options?: CheckOptions): boolean;
}
