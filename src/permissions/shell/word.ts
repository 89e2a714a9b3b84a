import type { CommandArgument, WordPart } from "unbash";
import { escapeGlob, unescapeGlob } from "../paths/glob.js";
import { expandHome } from "../paths/names.js";

/** One argument of a command, as far as it can be known before the command runs. */
export interface Word {
  /** As typed. */
  text: string;
  /** Without its quotes. Variables and substitutions stay as typed. */
  value: string;
  /** If the shell will compute part of the value: the text before that part. */
  knownStart?: string;
  /** The path that it names, with `~`, `$HOME` and `$PWD` filled in. Undefined if that is not known. */
  path: string | undefined;
  /** Set if it holds an unquoted glob. */
  glob?: string;
}

const MAX_BRACE_RESULTS = 64;

/** What `xargs` or `find -exec` adds to a command. */
export const UNKNOWN_WORD: Word = { text: "", value: "", knownStart: "", path: undefined };

export function plainWord(value: string): Word {
  return { text: value, value, path: value };
}

export function isComputed(word: Word): boolean {
  return word.knownStart !== undefined;
}

/** Computed, and from more than `$HOME` or `$PWD`. */
export function isUnknown(word: Word): boolean {
  return isComputed(word) && word.path === undefined;
}

/** The words that one typed word becomes: several if it holds braces such as `{a,b}`. */
export function readWords(node: CommandArgument, userHome: string): Word[] {
  if (node.type === "Assignment") return [plainWord(node.text)];
  const parts = node.parts ?? [{ type: "SingleQuoted", value: node.value } as WordPart];
  let spellings: WordPart[][] = [[]];
  for (const part of parts) {
    const choices = braceChoices(part);
    if (choices && choices.length * spellings.length <= MAX_BRACE_RESULTS) {
      spellings = spellings.flatMap((start) => choices.map((choice) => [...start, choice]));
    } else {
      for (const spelling of spellings) spelling.push(part);
    }
  }
  return spellings.map((spelling) => assemble(spelling, spellings.length === 1 ? node.text : undefined, userHome));
}

function braceChoices(part: WordPart): WordPart[] | undefined {
  if (part.type !== "BraceExpansion" || !/^\{[\w./,@:=+-]*\}$/.test(part.text) || !part.text.includes(",")) return;
  return part.text
    .slice(1, -1)
    .split(",")
    .map((value) => ({ ...part, type: "Literal", text: value, value }));
}

function assemble(parts: WordPart[], typed: string | undefined, userHome: string): Word {
  const text = typed ?? parts.map((part) => part.text).join("");
  const word: Word = { text, value: "", path: undefined };
  let pattern = "";
  let isPathKnown = !/^~[^/]/.test(text);
  let isGlob = false;
  const pieces = parts.flatMap((part) => (part.type === "DoubleQuoted" ? [...part.parts] : [part]));
  for (const part of pieces) {
    if (part.type === "Literal" || part.type === "SingleQuoted" || part.type === "AnsiCQuoted") {
      word.value += part.value;
      pattern += escapeGlob(part.value);
    } else if (part.type === "Glob" && !/[$`'"]|\[[:=.]./.test(part.text)) {
      word.value += part.text;
      pattern += part.text;
      isGlob = true;
    } else {
      const place = pattern === "" ? placeOf(part, userHome) : undefined;
      word.knownStart ??= word.value;
      word.value += part.text;
      pattern += escapeGlob(place ?? "");
      isPathKnown &&= place !== undefined;
    }
  }
  if (!isPathKnown) return word;
  if (/^~(\/|$)/.test(text)) pattern = expandHome(pattern, escapeGlob(userHome));
  word.path = unescapeGlob(pattern);
  if (isGlob) word.glob = pattern;
  return word;
}

function placeOf(part: WordPart, userHome: string): string | undefined {
  // The pipe of a process substitution is no file, and the command behind it is judged by itself.
  if (part.type === "ProcessSubstitution") return "/dev/null";
  if (/^\$(HOME|\{HOME\})$/.test(part.text)) return userHome;
  return /^(\$PWD|\$\{PWD\}|\$\(pwd\)|`pwd`)$/.test(part.text) ? "." : undefined;
}
