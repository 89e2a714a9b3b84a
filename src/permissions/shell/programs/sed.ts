import { Arguments } from "../options.js";
import { isComputed, type Word } from "../word.js";
import { type Usage, uses } from "./usage.js";

/** A regular expression up to `end`. Seds disagree on an `end` within brackets, so none is taken. */
function patternUpTo(end: string): string {
  const member = String.raw`\[:[a-z]+:\]|[^\][^\\\n${end}]`;
  return String.raw`(?:\\.|\[\^?(?:${member})+\]|[^[\\\n${end}])*[${end}]`;
}

const ADDRESS = String.raw`(?:\d+|\$|/${patternUpTo("/")})`;
const SUBSTITUTION = [..."/|#,@"].map(
  (end) => String.raw`s[${end}]${patternUpTo(end)}(?:\\.|[^\\\n${end}])*[${end}][gpiI\d]*`,
);
/** One command that only prints, deletes or substitutes. `w`, `r` and `e` reach other files and programs. */
const PLAIN_COMMAND = new RegExp(
  String.raw` *(?:${ADDRESS}(?:,\+?${ADDRESS})?!? *)?(?:[pdq=]|${SUBSTITUTION.join("|")}) *(?:[;\n]|$)`,
  "gy",
);

const PLAIN_OPTION = /^(-[neErsuzi]|--quiet|--silent|--expression|--regexp-extended|--in-place)$/;

export function sedUsage(words: Word[]): Usage {
  // The empty word in macOS's `sed -i '' …` is the backup suffix.
  const given = words.filter((word, at) => word.value !== "" || words[at - 1]?.value !== "-i");
  const args = new Arguments(given, "-e -f --expression --file");
  const paths = [...args.operands];
  const scripts = args.has("-e -f --expression --file") ? args.valuesOf("-e --expression") : paths.splice(0, 1);
  const edits = args.has("-i -I --in-place");
  const isPlain =
    args.options.every(({ name, value }) => PLAIN_OPTION.test(name) && !(name === "--in-place" && value)) &&
    // Letters after `-i` are a suffix, not options.
    !words.some((word) => isComputed(word) || word.glob || /^-[a-zA-Z]*i./.test(word.value)) &&
    scripts.every(({ value }) => value.replace(PLAIN_COMMAND, "") === "");
  const files = [...uses(paths, edits ? "write" : "read"), ...uses(args.valuesOf("-f --file"), "read")];
  return { kind: isPlain ? (edits ? "edit" : "read") : "other", files };
}
