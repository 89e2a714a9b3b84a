import { Arguments } from "../options.js";
import { isComputed, plainWord, type Word } from "../word.js";
import { FIND_RUNNERS, programOf } from "../wrappers.js";
import { editorUsage } from "./editors.js";
import { gitUsage } from "./git.js";
import { readerUsage } from "./readers.js";
import { sedUsage } from "./sed.js";
import { type Usage, uses } from "./usage.js";

const FIND_WRITERS = ["-fprint", "-fprint0", "-fprintf", "-fls"];

/** What a command does to files. Of a program that is not listed here, nothing is known. */
export function usageOf(words: Word[]): Usage {
  const program = programOf(words);
  const usage = usageByName(program, words.slice(1)) ?? { kind: "other", files: [] };
  // `./ls` could be any program. What it names still meets the deny rules.
  return words[0]?.value === program ? usage : { ...usage, kind: "other" };
}

function usageByName(program: string, rest: Word[]): Usage | undefined {
  const [first] = rest;
  const readsIf = (isSafe: boolean): Usage => ({ kind: isSafe ? "read" : "other", files: [] });
  const isFixed = (word: Word | undefined): boolean => word !== undefined && !isComputed(word) && !word.glob;
  switch (program) {
    case "echo":
    case "true":
    case "false":
    case ":":
      return readsIf(true);
    case "printf":
      // `-v` and `%n` set variables.
      return readsIf(isFixed(first) && !/^-|%[^a-zA-Z%]{0,40}[hlLjzt]*n/.test(first?.value ?? ""));
    case "test":
    case "[":
      // `-v` evaluates its operand.
      return readsIf(rest.every((word) => isFixed(word) && word.value !== "-v"));
    case "command":
      return readsIf(new Arguments(rest, "", true).has("-v -V"));
    case "cd": {
      const { operands } = new Arguments(rest);
      return { ...readsIf(operands.length === 1 && operands[0]?.value !== "-"), files: uses(operands, "list") };
    }
    case "watch":
    case "setsid":
    case "ionice":
    case "flock":
      return { kind: "other", files: [], needsExactRule: true };
    case "find":
      return findUsage(rest);
    case "git":
      return gitUsage(rest);
    case "sed":
      return sedUsage(rest);
    default:
      return readerUsage(program, rest) ?? editorUsage(program, rest);
  }
}

function findUsage(words: Word[]): Usage {
  const has = (...names: string[]): boolean => words.some(({ value }) => names.includes(value));
  const rest = words.filter(({ value }) => !/^(-[HLPEXdsx]|-O\d|--)$/.test(value));
  const expressionAt = rest.findIndex(({ value }) => /^(-|[(!]$)/.test(value));
  const starts = expressionAt < 0 ? rest : rest.slice(0, expressionAt);
  if (starts.length === 0) starts.push(plainWord("."));
  const outputs = words.filter((_, at) => FIND_WRITERS.includes(words[at - 1]?.value ?? ""));
  const needsExactRule = has("-delete", ...FIND_RUNNERS, ...FIND_WRITERS);
  const isPlain =
    !has("-L", "-follow", "-files0-from", "-f", "-D") && !words.some((word) => isComputed(word) || word.glob);
  return {
    kind: isPlain && !needsExactRule ? "read" : "other",
    files: [...(has("-delete") ? uses(starts, "write", "tree") : uses(starts, "list")), ...uses(outputs, "write")],
    needsExactRule,
  };
}
