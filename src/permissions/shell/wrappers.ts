import { posix } from "node:path";
import { Arguments, type OptionNames } from "./options.js";
import { isComputed, UNKNOWN_WORD, type Word } from "./word.js";

/** What a command runs in its turn. */
export interface Wrapped {
  commands?: Word[][];
  /** Shell source, as in `sh -c` and `eval`. */
  scripts?: Word[];
  /** It runs the shell source on its standard input. */
  readsScript?: boolean;
  /** The wrapper adds nothing that needs approval, so the command within is judged in its place. */
  isTransparent?: boolean;
  changesFolder?: boolean;
}

interface Wrapper {
  valued?: OptionNames;
  /** How many operands come before the command. */
  skips?: number;
  /** Transparent, unless it has one of these options. */
  transparentWithout?: OptionNames;
  script?: OptionNames;
  folder?: OptionNames;
}

const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    timeout: { valued: "-k -s --kill-after --signal", skips: 1, transparentWithout: "" },
    time: { valued: "-f -o --format --output", transparentWithout: "-o --output" },
    nice: { valued: "-n --adjustment", transparentWithout: "" },
    nohup: { transparentWithout: "" },
    stdbuf: { valued: "-i -o -e --input --output --error", transparentWithout: "" },
    command: { transparentWithout: "" },
    builtin: { transparentWithout: "" },
    noglob: { transparentWithout: "" },
    xargs: { valued: "-a -d -E -I -J -L -n -P -s --arg-file --delimiter --max-args --max-procs --max-chars" },
    env: { valued: "-u -C -P -S --unset --chdir --split-string", script: "-S --split-string", folder: "-C --chdir" },
    sudo: {
      valued: "-u -g -h -p -r -t -C -D -R -T -U --user --group --host --prompt --chdir",
      folder: "-D --chdir -i",
    },
    doas: { valued: "-u -C" },
    exec: { valued: "-a" },
    watch: { valued: "-n -q --interval" },
    flock: { valued: "-w -E --timeout --conflict-exit-code", skips: 1 },
    ionice: { valued: "-c -n --class --classdata" },
    chrt: { skips: 1 },
    taskset: { skips: 1 },
    strace: { valued: "-e -o -p -s" },
    caffeinate: { valued: "-t -w" },
    setsid: {},
    nocorrect: {},
    busybox: {},
    unbuffer: {},
  }),
);

const SHELLS = new Set(["sh", "bash", "zsh", "dash", "ash", "ksh", "fish"]);

export const FIND_RUNNERS = ["-exec", "-execdir", "-ok", "-okdir"];

export function programOf(words: Word[]): string {
  return posix.basename(words[0]?.value ?? "");
}

export function unwrap(words: Word[]): Wrapped | undefined {
  const program = programOf(words);
  const rest = words.slice(1);
  const wrapper = WRAPPERS.get(program);
  if (wrapper) return unwrapListed(words, wrapper);
  if (SHELLS.has(program)) return unwrapShell(rest);
  switch (program) {
    case "eval":
      return { scripts: [joined(new Arguments(rest, "", true).operands)] };
    case "trap":
      return { scripts: new Arguments(rest).operands.slice(0, 1) };
    case "alias":
      return { scripts: rest.map((word) => ({ ...word, value: word.value.replace(/^[^=]*=?/, "") })) };
    case "su":
      return { scripts: new Arguments(rest, "-c --command").valuesOf("-c --command") };
    case "source":
    case ".":
      return { readsScript: isStream(rest[0]) };
    case "find":
      return unwrapFind(rest);
    default:
      return undefined;
  }
}

function unwrapListed(words: Word[], wrapper: Wrapper): Wrapped | undefined {
  const program = programOf(words);
  const args = new Arguments(words.slice(1), wrapper.valued, true);
  if (program === "command" && args.has("-v -V")) return undefined;
  const command = args.operands.slice(wrapper.skips ?? 0);
  const changesFolder = args.has(wrapper.folder);
  if (args.has(wrapper.script)) return { scripts: [joined([...args.valuesOf(wrapper.script), ...command])] };
  if (program === "watch") return { scripts: [joined(command)] };
  if (program === "flock" && /^(-c|--command)$/.test(command[0]?.value ?? "")) return { scripts: command.slice(1) };
  if (program === "env" || program === "sudo") {
    const start = command.findIndex((word) => !/^(\w+=|-$)/.test(word.value));
    return { commands: start < 0 ? [] : [command.slice(start)], changesFolder };
  }
  if (command.length === 0) return undefined;
  // `./timeout` is some other program, and a computed option could hold a command of its own.
  const isPlain = words[0]?.value === program && words.slice(0, -command.length).every(isLiteral);
  if (program === "xargs") {
    const [marker] = args.valuesOf("-I -J");
    const filled = marker ? fillIn(command, marker.value) : [...command, UNKNOWN_WORD];
    return { commands: [filled], isTransparent: isPlain && args.options.length === 0 };
  }
  const isTransparent = isPlain && wrapper.transparentWithout !== undefined && !args.has(wrapper.transparentWithout);
  return { commands: [command], isTransparent };
}

function unwrapShell(rest: Word[]): Wrapped {
  const words = rest.map((word) => ({ ...word, value: word.value.replace(/^\+(?=\w+$)/, "-") }));
  const args = new Arguments(words, "-o -O --rcfile --init-file", true);
  if (args.has("-c")) return { scripts: args.operands.slice(0, 1) };
  if (args.has("--version --help -n")) return {};
  return { readsScript: args.has("-s") || isStream(args.operands[0]) };
}

function unwrapFind(rest: Word[]): Wrapped {
  const commands: Word[][] = [];
  let current: Word[] | undefined;
  for (const word of rest) {
    if (word.value === ";" || (word.value === "+" && current?.at(-1)?.value === "{}")) current = undefined;
    else if (current) current.push(word);
    else if (FIND_RUNNERS.includes(word.value)) {
      current = [];
      commands.push(current);
    }
  }
  const changesFolder = rest.some(({ value }) => value === "-execdir" || value === "-okdir");
  return { commands: commands.map((command) => fillIn(command, "{}")), changesFolder };
}

/** Marks the words in which a wrapper will replace `marker`. */
function fillIn(command: Word[], marker: string): Word[] {
  return command.map((word) => {
    const at = word.value.indexOf(marker);
    return at < 0 ? word : { ...word, knownStart: (word.knownStart ?? word.value).slice(0, at), path: undefined };
  });
}

function joined(words: Word[]): Word {
  const value = words.map((word) => word.value).join(" ");
  return { text: value, value, path: undefined, knownStart: words.some(isComputed) ? "" : undefined };
}

function isLiteral(word: Word): boolean {
  return !isComputed(word) && !word.glob;
}

function isStream(script: Word | undefined): boolean {
  return script === undefined || /^(-$|\/dev\/|<\()/.test(script.value);
}
