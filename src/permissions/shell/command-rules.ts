import { nameTest } from "../paths/glob.js";
import type { Rule } from "../rules/rule.js";
import { escapeWildcard } from "../rules/wildcard.js";
import { byRule, mightBreak, quoted, type Verdict } from "../verdict.js";
import type { Invocation } from "./parts.js";
import { withoutGlobalOptions } from "./programs/git.js";
import { isUnknown, plainWord, UNKNOWN_WORD, type Word } from "./word.js";
import { programOf } from "./wrappers.js";

/** Programs whose first argument says what they do, so that a prefix rule stays narrow. */
const WITH_SUBCOMMANDS = /^(git|npm|pnpm|yarn|bun|cargo|go|make|just|gradle|mvn|dotnet|pip3?|swift|mix)$/;
/** Subcommands that run whatever follows, or that are too easy to regret. */
const OPEN_ENDED = /^(run|run-script|exec|x|dlx|config|push|reset|clean|rebase|bisect|submodule|publish)$/;

function line(words: Word[], spell: (word: Word) => string): string {
  return words
    .filter((word) => word !== UNKNOWN_WORD)
    .map(spell)
    .join(" ");
}

export function asTyped(words: Word[]): string {
  return line(words, (word) => word.text);
}

/** Quotes go only where they make no difference: `"npm test"` is one word, and not `npm test`. */
function tidied(words: Word[]): string {
  return line(words, (word) => (/^[^\s$`*?~]+$/.test(word.value) ? word.value : word.text));
}

/** The deny or ask rule that a command meets under any of its spellings. */
export function restrictionOnCommand({ words, lead }: Invocation, rules: Rule[]): Verdict | undefined {
  if (rules.length === 0) return undefined;
  const [name = UNKNOWN_WORD, ...rest] = words;
  const isNamed = !isOpen(name);
  const program = isNamed ? plainWord(programOf(words)) : UNKNOWN_WORD;
  const forms = [words, [program, ...rest]];
  if (program.value === "git") forms.push([program, ...withoutGlobalOptions(rest)]);
  const spellings = forms.flatMap((form) => [asTyped(form), line(form, (word) => word.value)]);
  const lines = [...new Set([...spellings, asTyped([...lead, ...words])])];
  const subject = quoted(asTyped(words));
  const met = rules.find((rule) => lines.some((text) => rule.line?.matches(text)));
  if (met) return byRule(met, subject);
  const tests = forms.flatMap((form) => mightBecome(form) ?? []);
  const possible = rules.find(({ line: pattern }) => pattern && tests.some((test) => test(pattern.head)));
  return possible && mightBreak(possible, `Part of ${subject} is only known when it runs`);
}

function isOpen(word: Word): boolean {
  return isUnknown(word) || word.glob !== undefined;
}

/** A test for whether the shell could fill in the words so that they start with some text. Undefined if they are fixed. */
function mightBecome(words: Word[]): ((head: string) => boolean) | undefined {
  const at = words.findIndex(isOpen);
  const open = words[at];
  if (!open) return undefined;
  const before = words
    .slice(0, at)
    .map((word) => `${word.value} `)
    .join("");
  if (open.glob === undefined) return (head) => head.startsWith(before + open.knownStart);
  const fits = nameTest(open.glob);
  return (head) => head.startsWith(before) && fits(head.slice(before.length).split(" ", 1)[0] ?? "");
}

export function ruleAllowing(invocation: Invocation, rules: Rule[], needsExactRule: boolean): Rule | undefined {
  const { words, lead, setsUnsafeVariable } = invocation;
  const alone = setsUnsafeVariable ? [] : [...new Set([asTyped(words), tidied(words)])];
  const leadText = asTyped(lead);
  return rules.find(({ line: pattern }) => {
    if (!pattern || (needsExactRule && !pattern.isExact)) return false;
    if (alone.some((text) => pattern.matches(text))) return true;
    // A rule may spell out the assignments and wrappers, if it goes on to name the program.
    const spellsLead =
      lead.length > 0 && pattern.head.startsWith(leadText) && pattern.head.length > leadText.length + 1;
    return spellsLead && pattern.matches(`${leadText} ${asTyped(words)}`);
  });
}

export function exactRule(command: string): string {
  return `Bash(${escapeWildcard(command.trim())})`;
}

/** The rule to save for a command: its subcommand with any arguments where that is narrow, else just this command. */
export function ruleFor({ words, lead, setsUnsafeVariable }: Invocation, needsExactRule: boolean): string {
  if (setsUnsafeVariable) return exactRule(asTyped([...lead, ...words]));
  const [program = "", subcommand = "", script = ""] = words.map((word) => word.text);
  const isName = (text: string): boolean => /^[a-z][\w:-]*$/.test(text);
  if (!needsExactRule && WITH_SUBCOMMANDS.test(program) && isName(subcommand)) {
    if (!OPEN_ENDED.test(subcommand)) return `Bash(${program} ${subcommand} *)`;
    if (subcommand === "run" && isName(script)) return `Bash(${program} run ${script} *)`;
  }
  return exactRule(asTyped(words));
}
