import ignore, { type Ignore } from "ignore";

const MOST_COMPILED = 512;
/** A longer line is no rule but a file of another kind, and would not compile. */
const LONGEST_RULE = 1024;
const compiled = new Map<string, Ignore>();

function compile(text: string): Ignore {
  let rules = compiled.get(text);
  if (!rules) {
    rules = ignore({ ignoreCase: false, allowRelativePaths: true }).add(
      text.split(/\r?\n/).filter((line) => line.length <= LONGEST_RULE),
    );
    if (compiled.size >= MOST_COMPILED) compiled.clear();
    compiled.set(text, rules);
  }
  return rules;
}

/** The gitignore rules in force in one folder: its own, then those of the folders above. */
export class IgnoreRules {
  constructor(
    private readonly text: string,
    private readonly folder = "",
    private readonly outer?: IgnoreRules,
  ) {}

  /** These rules, overridden by those of a `.gitignore` in `folder`. */
  with(text: string, folder: string): IgnoreRules {
    return text ? new IgnoreRules(text, folder, this) : this;
  }

  ignores(path: string, isFolder: boolean): boolean {
    if (this.text) {
      const below = this.folder ? path.slice(this.folder.length + 1) : path;
      const { ignored, unignored } = compile(this.text).test(isFolder ? `${below}/` : below);
      if (ignored || unignored) return ignored;
    }
    return this.outer?.ignores(path, isFolder) ?? false;
  }
}
