import { posix } from "node:path";
import { Arguments, tailOf } from "../options.js";
import { plainWord, type Word } from "../word.js";
import { type FileUse, type Usage, uses } from "./usage.js";

const RECURSIVE = "-r -R -a --recursive --archive";
const TARGET = "-t --target-directory";

/** The options under which each of these changes nothing but the paths that it names. */
const PLAIN_OPTIONS: Record<string, RegExp> = {
  mkdir: /^(-[pv]|--parents|--verbose)$/,
  touch: /^-[acm]$/,
  tee: /^(-a|--append)$/,
  rm: /^(-[rRfdv]|--recursive|--force|--verbose)$/,
  rmdir: /^-v$/,
  cp: /^(-[rRafnpuv]|--recursive|--force|--verbose)$/,
  mv: /^(-[fnuv]|--force|--verbose)$/,
};

export function editorUsage(program: string, words: Word[]): Usage | undefined {
  const args = new Arguments(words, /^(cp|mv|ln|install)$/.test(program) ? TARGET : "");
  const files = filesOf(program, args);
  if (!files) return undefined;
  // `cp -r other/. .` writes names that are not in sight.
  const merges = program === "cp" && args.has(RECURSIVE) && args.operands.slice(0, -1).some(isContents);
  const plain = PLAIN_OPTIONS[program];
  return { kind: plain && !merges && args.options.every(({ name }) => plain.test(name)) ? "edit" : "other", files };
}

function isContents({ value }: Word): boolean {
  return /(^|\/)\.\.?\/*$/.test(value);
}

function filesOf(program: string, args: Arguments): FileUse[] | undefined {
  const { operands } = args;
  const reach = args.has(RECURSIVE) ? "tree" : undefined;
  switch (program) {
    case "mkdir":
    case "touch":
    case "tee":
    case "truncate":
    case "shred":
    case "unlink":
      return uses(operands, "write");
    case "rm":
    case "rmdir":
      return uses(operands, "remove", reach);
    case "chmod":
    case "chown":
    case "chgrp":
      // The mode is no operand in `chmod -x file`.
      return uses(operands.slice(operands.length > 1 ? 1 : 0), "write", reach);
    case "cp":
    case "install":
      return transfer(args, "read", reach);
    case "mv":
      return transfer(args, "remove", "tree");
    case "ln":
      return transfer(args, "list");
    case "dd": {
      const given = (key: string): Word[] =>
        operands.filter(({ value }) => value.startsWith(key)).map((word) => tailOf(word, key.length));
      return [...uses(given("if="), "read"), ...uses(given("of="), "write")];
    }
    default:
      return undefined;
  }
}

/** The destination may be a folder, in which each source keeps its name. */
function transfer(args: Arguments, action: FileUse["action"], reach?: FileUse["reach"]): FileUse[] {
  const sources = [...args.operands];
  const destination = args.valuesOf(TARGET)[0] ?? sources.pop();
  if (!destination) return [];
  const { path: folder } = destination;
  const landings = sources.flatMap(({ path }) =>
    folder === undefined || path === undefined ? [] : [plainWord(`${folder}/${posix.basename(path)}`)],
  );
  return [...uses(sources, action, reach), ...uses([destination], "write"), ...uses(landings, "write", reach)];
}
