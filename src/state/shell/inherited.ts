import { INHERITED_PREFIX, isBashOwn, quote } from "./driver.js";

const SECRET_NAME = /KEY|TOKEN|SECRET|PASS|PWD$|CREDENTIAL|AUTH(?!OR(_|$))|COOKIE|PRIVATE/i;
/** Their values turn up in unrelated text, which must not change when they do. */
const HARMLESS_NAME = /^(TERM.*|COLORTERM|LANG.*|LC_.*|TZ|USER|LOGNAME|OLDPWD)$/;
const SHORTEST = { secret: 6, ownValue: 8, anyValue: 12 };

/** By its name, or as an address with a password. */
export function isSecret(name: string, value: string): boolean {
  const isMarked = SECRET_NAME.test(name) || /:\/\/[^\s/:@]*:[^\s/@]+@/.test(value);
  return isMarked && value.length >= SHORTEST.secret && !HARMLESS_NAME.test(name);
}

function mayBeSecret(name: string, value: string): boolean {
  if (isSecret(name, value)) return true;
  return value.length >= SHORTEST.anyValue && !value.startsWith("/") && !HARMLESS_NAME.test(name);
}

/** The variables that a shell starts with. Their values stay out of snapshots, which refer to them by name. */
export class Inherited {
  /** Values hold one character a byte, as in ShellState. */
  readonly values = new Map<string, string>();
  private readonly secrets: [name: string, value: string][];

  constructor(private readonly env: Record<string, string | undefined>) {
    for (const name of Object.keys(env).sort()) {
      const value = env[name];
      if (value === undefined || !/^[A-Za-z_]\w*$/.test(name) || isBashOwn(name)) continue;
      this.values.set(name, Buffer.from(value).toString("latin1"));
    }
    // Longest first, so that a value which holds another is replaced whole.
    this.secrets = [...this.values]
      .filter((entry) => mayBeSecret(...entry))
      .sort(([, a], [, b]) => b.length - a.length);
  }

  hasFunction(name: string): boolean {
    return `BASH_FUNC_${name}%%` in this.env;
  }

  /**
   * The line of bash that `write` composes from quoted words, to restore `name`. In a word, each secret and the value
   * that `name` itself inherited (as in `PATH=$PATH:bin`) become references. Without them, the line only warns.
   */
  statement(name: string, write: (word: (text: string) => string) => string): string {
    const own = this.values.get(name) ?? "";
    const hidden = own.length < SHORTEST.ownValue ? this.secrets : [[name, own] as const, ...this.secrets];
    const needed = new Set<string>();
    const word = (text: string, from = 0): string => {
      const index = hidden.findIndex(([, value], at) => at >= from && text.includes(value));
      const [source, value] = hidden[index] ?? [];
      if (source === undefined || value === undefined) return quote(text);
      needed.add(source);
      const parts = text.split(value).map((part) => part && word(part, index + 1));
      return parts.join(`"$${INHERITED_PREFIX}${source}"`);
    };
    const line = write((text) => word(text));
    if (needed.size === 0) return line;
    const allAreSet = [...needed].map((source) => `\${${INHERITED_PREFIX}${source}+set}`).join(" && ");
    const warning = `belay: ${name} was not restored: it needs ${[...needed].join(" and ")} from the environment`;
    return `if [[ ${allAreSet} ]]; then ${line}; else builtin echo ${quote(warning)} >&2; fi`;
  }
}
