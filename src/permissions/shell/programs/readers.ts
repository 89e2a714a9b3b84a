import { Arguments, type OptionNames } from "../options.js";
import { isComputed, isUnknown, plainWord, type Word } from "../word.js";
import { type Usage, uses } from "./usage.js";

interface Reader {
  /** What it does with its operands. Without this, they are only text. */
  action?: "list" | "read";
  /** An option that is left out here is harmless: its value is then judged as a path. */
  valued?: OptionNames;
  /** Options that write or run a program. */
  unsafe?: OptionNames;
  /** Options that make it read files which are not in sight. */
  indirect?: OptionNames;
  /** Options whose value is a file that it reads, or writes. */
  reads?: OptionNames;
  writes?: OptionNames;
  /** The first operand is a pattern, unless one of these is given. */
  patternUnless?: OptionNames;
  recursive?: OptionNames | true;
  followsLinks?: OptionNames | true;
  /** Whether these operands keep it read-only. */
  accepts?: (operands: string[]) => boolean;
}

const GREP: Reader = {
  action: "read",
  valued: "-e -f -m -A -B -C -d -D --regexp --file --include --exclude --exclude-dir --exclude-from",
  reads: "-f --file --exclude-from",
  patternUnless: "-e -f --regexp --file",
  recursive: "-r -R -d --recursive --dereference-recursive --directories",
  followsLinks: "-R -S --dereference-recursive",
};

function alike(names: string, reader: Reader): Record<string, Reader> {
  return Object.fromEntries(names.split(" ").map((name) => [name, reader]));
}

const READERS = new Map<string, Reader>(
  Object.entries({
    ...alike("pwd which type basename dirname uname whoami id nproc seq sleep tr exit", {}),
    ...alike("stat df realpath readlink", { action: "list" }),
    ...alike("cat head tail nl tac rev paste comm cmp od fold expand column cksum", { action: "read" }),
    ...alike("md5sum sha1sum sha256sum sha512sum shasum", { action: "read", indirect: "-c --check" }),
    ...alike("grep egrep fgrep", GREP),
    ls: { action: "list" },
    du: { action: "list", valued: "-X", indirect: "--files0-from", reads: "-X --exclude-from" },
    tree: { action: "list", unsafe: "-o -R -l --fromfile --fromtabfile --hintro --houtro --gitfile --infofile" },
    wc: { action: "read", indirect: "--files0-from" },
    cut: { action: "read", valued: "-d -f -c -b" },
    file: { action: "read", unsafe: "-C -f -m -M -z -Z --compile --files-from --magic-file --uncompress" },
    date: { valued: "-d --date", unsafe: "-s -f --set --file", accepts: (all) => all.every((one) => one[0] === "+") },
    uniq: { action: "read", valued: "-f -s -w", accepts: (operands) => operands.length < 2 },
    sort: {
      action: "read",
      valued: "-k -t -o -S -T --output",
      unsafe: "-o -T --output --compress-program --files0-from --temporary-directory --random-source",
      writes: "-o --output",
    },
    diff: {
      action: "read",
      valued: "-I -x -X",
      unsafe: "-l --paginate",
      reads: "-X --exclude-from --from-file --to-file",
      recursive: true,
      followsLinks: true,
    },
    rg: {
      action: "read",
      valued: "-e -f -g -t -T -m -r -A -B -C -E -M -j -d --regexp --file --glob --iglob --type --ignore-file",
      unsafe: "-z --pre --hostname-bin --search-zip",
      reads: "-f --file --ignore-file",
      patternUnless: "-e -f --regexp --file --files",
      recursive: true,
      followsLinks: "-L --follow",
    },
    jq: {
      action: "read",
      unsafe: "-f -L --from-file --library-path --run-tests",
      patternUnless: "-f --from-file",
      accepts: (operands) => !operands.some((operand) => /\b(import|include|modulemeta)\b/.test(operand)),
    },
  } satisfies Record<string, Reader>),
);

/** Programs that show or copy the files they name, and can do more besides. */
const OTHER_READERS = new Set(
  "awk gawk less more bat xxd hexdump strings base64 base32 iconv zcat gzip tar zip rsync scp source .".split(" "),
);

export function readerUsage(program: string, words: Word[]): Usage | undefined {
  if (OTHER_READERS.has(program)) return { kind: "other", files: uses(new Arguments(words).operands, "read") };
  const reader = READERS.get(program);
  if (!reader) return undefined;
  const args = new Arguments(words, reader.valued);
  const isOn = (names: OptionNames | true | undefined): boolean => names === true || args.has(names);
  const reach = isOn(reader.recursive) ? (isOn(reader.followsLinks) ? "linked tree" : "tree") : undefined;
  const hasPattern = reader.patternUnless !== undefined && !args.has(reader.patternUnless);
  // A glob in the pattern's place may become a pattern and several files.
  const paths = args.operands.slice(hasPattern && !args.operands[0]?.glob ? 1 : 0);
  if (paths.length === 0 && (reach || reader.action === "list")) paths.push(plainWord("."));
  const files = [
    ...(reader.action ? uses(paths, reader.action, reach) : []),
    ...uses(args.valuesOf(reader.reads), "read", reach),
    ...uses(args.valuesOf(reader.writes), "write"),
  ];
  const judged = new Set(paths);
  const isGuarded = reader.unsafe !== undefined || reader.accepts !== undefined;
  // A computed word could be any option, and so could a file name that a glob brings in.
  const isDoubtful = (word: Word): boolean =>
    (isUnknown(word) && (isGuarded || reader.action !== undefined)) ||
    (word.glob !== undefined && (isGuarded || (reader.action !== undefined && !judged.has(word))));
  const isSafe =
    !args.has(reader.unsafe) &&
    !args.has(reader.indirect) &&
    (reader.accepts?.(args.operands.map(({ value }) => value)) ?? true);
  return { kind: isSafe && !words.some((word) => isDoubtful(word) && !isFilter(word)) ? "read" : "other", files };
}

/** `--include=*.ts` stays that option whatever the glob matches. */
function isFilter(word: Word): boolean {
  return !isComputed(word) && /^--(include|exclude|exclude-dir|glob)=/.test(word.value);
}
