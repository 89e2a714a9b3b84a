import { Arguments, type OptionNames } from "../options.js";
import { isComputed, plainWord, UNKNOWN_WORD, type Word } from "../word.js";
import { type Usage, uses } from "./usage.js";

const VALUED_GLOBALS = "-C -c --git-dir --work-tree --namespace --super-prefix --config-env --attr-source";
const PLAIN_GLOBAL = /^(-P|--no-pager|--no-optional-locks|--literal-pathspecs|--version)$/;

/** Subcommands that print file contents, and those that print only names and history. */
const SHOWING = new Set("diff log show blame annotate grep cat-file diff-tree whatchanged".split(" "));
const LISTING = new Set(
  `status shortlog describe rev-parse rev-list ls-files ls-tree merge-base show-ref for-each-ref name-rev
   count-objects check-ignore cherry version`.split(/\s+/),
);

/** Options of those subcommands that write a file, start a program or read outside the repository. */
const UNSAFE: OptionNames =
  "-O --output --open-files-in-pager --ext-diff --textconv --filters --no-index --contents --exclude-from " +
  "--ignore-revs-file --pathspec-from-file --show-signature --batch --batch-command --help";

const LIST_OPTION =
  /^(-[alrvn\d]|--(list|all|remotes|verbose|show-current|(no-)?(contains|merged|color)|points-at|sort|format))$/;

/** The words from the subcommand on, for deny and ask rules. An alias that is defined on the spot could be anything. */
export function withoutGlobalOptions(words: Word[]): Word[] {
  const args = new Arguments(words, VALUED_GLOBALS, true);
  const definesAlias = args.valuesOf("-c --config-env").some(({ value }) => /^alias\./i.test(value));
  return definesAlias ? [UNKNOWN_WORD] : args.operands;
}

export function gitUsage(words: Word[]): Usage {
  const globals = new Arguments(words, VALUED_GLOBALS, true);
  const [first, ...rest] = globals.operands;
  const subcommand = first?.value ?? "version";
  const args = new Arguments(rest, subcommand === "grep" ? "-e -f -m -A -B -C" : "-L --grep --author --output");
  const isPlain =
    globals.options.every(({ name }) => PLAIN_GLOBAL.test(name)) &&
    !words.some((word) => isComputed(word) || word.glob);
  const kind = isPlain && onlyReads(subcommand, args) ? "read" : "other";
  if (!SHOWING.has(subcommand)) return { kind, files: [] };
  if (subcommand === "grep") {
    const paths = args.operands.slice(args.has("-e -f") ? 0 : 1);
    // An operand may be a revision or a pathspec, so the whole folder counts as well.
    return { kind, files: uses([plainWord("."), ...paths, ...args.valuesOf("-f")], "read", "tree") };
  }
  // `HEAD:path` and `-L1,5:path` name a file after their last colon.
  const paths = [...args.operands, ...args.valuesOf("-L")]
    .filter((word) => !isComputed(word))
    .map((word) => (word.value.includes(":") ? plainWord(word.value.slice(word.value.lastIndexOf(":") + 1)) : word));
  return { kind, files: [...uses(paths, "read"), ...uses(args.valuesOf("--output"), "write")] };
}

function onlyReads(subcommand: string, args: Arguments): boolean {
  if (args.has(UNSAFE) || (/^(blame|annotate)$/.test(subcommand) && args.has("-S"))) return false;
  if (SHOWING.has(subcommand) || LISTING.has(subcommand)) return true;
  const action = args.operands[0]?.value;
  switch (subcommand) {
    case "branch":
    case "tag":
      return (
        args.options.every(({ name }) => LIST_OPTION.test(name)) &&
        (action === undefined ||
          args.has("--list --contains --merged --no-merged --points-at") ||
          (subcommand === "tag" && args.has("-l")))
      );
    case "remote":
      return action === undefined || action === "get-url";
    case "reflog":
      return action === undefined || action === "show";
    case "stash":
      // With an option first, as in `git stash -m list`, it saves a stash.
      return (action === "list" || action === "show") && args.startsWithOperand;
    case "worktree":
      return action === "list";
    case "config":
      return (
        args.options.every(({ name }) => /^(-l|--(get|get-all|get-regexp|list|local|show-origin))$/.test(name)) &&
        ((args.has("-l --list --get --get-all --get-regexp") && !args.startsWithOperand) ||
          (args.operands.length === 1 && action?.includes(".") === true))
      );
    default:
      return false;
  }
}
