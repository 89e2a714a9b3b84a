// The bash program that runs around a command, and the reading of what it reports. It keeps to bash 3.2, which macOS has.

/** A shell after a command. Strings hold one character a byte, since a variable need not be UTF-8. */
export interface ShellState {
  cwd: string;
  variables: Variable[];
  /** Each function's name and the source that defines it. */
  functions: [name: string, source: string][];
  aliases: [name: string, text: string][];
  /** The `shopt` options that are on. */
  options: string[];
}

export interface Variable {
  name: string;
  /** Letters of `declare`, such as "x" for exported. */
  flags: string;
  /** A plain variable has one, with the key "0". */
  elements: [key: string, value: string][];
}

/** Followed by an inherited variable's name, this holds its value from before any snapshot or command changed it. */
export const INHERITED_PREFIX = "__belay_inherited_";

/** Far above the descriptors that scripts choose, so that `exec 3>file` cannot send the report to a file. */
const CHANNEL = 199;
const CARRIED_OPTIONS = "dotglob extglob globstar nocaseglob nocasematch nullglob";
const EVERY_NAME = [..."ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz_"].map((c) => `"\${!${c}@}"`).join(" ");
const BASH_OWN_NAMES = [
  "__belay_*|_|BASH|BASH_*|BASHOPTS|BASHPID|SHELLOPTS|SHLVL|PWD|DIRSTACK|FUNCNAME|LINENO|PIPESTATUS|IFS|OPTERR|OPTIND",
  "RANDOM|SRANDOM|SECONDS|EPOCHREALTIME|EPOCHSECONDS|PPID|UID|EUID|GROUPS|HOSTNAME|HOSTTYPE|MACHTYPE|OSTYPE",
  "PS0|PS1|PS2|PS3|PS4|PROMPT_COMMAND|COLUMNS|LINES|COMP_WORDBREAKS|MAILCHECK",
  "HISTCMD|HISTFILE|HISTFILESIZE|HISTSIZE|HISTCONTROL",
].join("|");

export function isBashOwn(name: string): boolean {
  return BASH_OWN.test(name);
}

const BASH_OWN = new RegExp(`^(${BASH_OWN_NAMES.replaceAll("*", ".*")})$`);

/** Writes NUL-ended fields. It runs in a subshell, so that the command's own EXIT trap finds everything as it was. */
const REPORT = `
__belay_report() {
  [[ $BASH_SUBSHELL == 0 && ! \${__belay_reported-} ]] || return 0
  __belay_reported=1
  (
    builtin trap - ERR DEBUG RETURN
    builtin set -f +aeuxv +o posix
    builtin printf 'cwd\\0%s\\0' "$PWD"
    for __belay_name in ${CARRIED_OPTIONS}; do
      builtin shopt -q $__belay_name && builtin printf 'option\\0%s\\0' $__belay_name
    done
    builtin shopt -u nocasematch
    IFS=$'\\n'
    __belay_caller=
    for __belay_name in "\${FUNCNAME[@]}"; do
      case $__belay_name in __belay_report | exit) ;; *) __belay_caller=$__belay_name ;; esac
    done
    for __belay_name in ${EVERY_NAME}; do
      case $__belay_name in ${BASH_OWN_NAMES}) continue ;; esac
      # After an exit from within a function, its locals hide the real variables. Mark the global, and unset down to it.
      if [[ $__belay_caller ]] && builtin declare -gt $__belay_name; then
        while [[ $(builtin declare -p $__belay_name) =~ ^declare\\ -[^t\\ ]*\\  ]]; do builtin unset -v $__belay_name || break; done
      fi
      __belay_keys=() __belay_values=()
      builtin eval "__belay_keys=(\\"\\\${!$__belay_name[@]}\\") __belay_values=(\\"\\\${$__belay_name[@]}\\")"
      builtin printf 'variable\\0%s\\0' $__belay_name
      builtin declare -p $__belay_name
      builtin printf '%s\\0' '' \${#__belay_keys[@]} "\${__belay_keys[@]}" \${#__belay_values[@]} "\${__belay_values[@]}"
    done
    for __belay_line in $(builtin declare -F); do
      __belay_name=\${__belay_line##* }
      case $__belay_name in __belay_* | exit) continue ;; esac
      builtin printf 'function\\0%s\\0' "$__belay_line"
      builtin declare -f -- "$__belay_name"
      builtin printf '\\0'
    done
    builtin printf 'aliases\\0'
    builtin alias -p
    builtin printf '\\0end\\0'
  ) >&${CHANNEL} || builtin true
}`;

/**
 * Reads the command from descriptor 3, loads the snapshot files, runs the command, and reports on
 * the same descriptor. `inherited` holds names only: no value is put where `ps` would show it.
 */
export function driverArguments(inherited: string[], files: string[]): string[] {
  // On one line, so that bash's messages count lines from the command's first.
  const main = 'eval "$1"; builtin eval "$__belay_command"; { exit; } 2>/dev/null';
  return ["-c", main, "bash", setUp(inherited), ...files];
}

function setUp(inherited: string[]): string {
  return `{
shift
exec ${CHANNEL}<&3 3<&-
IFS= read -r -d '' __belay_command <&${CHANNEL} || exit 1
# These helpers outlive the SIGTERM that ends the command. The first ends the group if Belay dies. The others make
# the outputs real pipes, because /dev/stderr cannot be opened on the sockets that Node provides.
trap '' TERM
( (read -r _ <&${CHANNEL}; kill -KILL 0) >/dev/null 2>&1 255>&- & ) # An interactive bash keeps stderr on 255 too.
exec > >(command -p cat <&0 2>&- &) 2> >(command -p cat <&0 >&2 &)
trap - TERM
${REPORT}
${inherited.map((name) => `${INHERITED_PREFIX}${name}=$${name}`).join("\n")}
for __belay_file; do builtin source "$__belay_file"; done
builtin set --
builtin shopt -s expand_aliases
# A command may set an EXIT trap of its own, so the two other ways out report too.
exit() { { builtin local __belay_status=$?; __belay_report; } 2>/dev/null; builtin exit "\${1-$__belay_status}"; }
builtin trap '{ [[ $- != *e* ]] || __belay_report; } 2>/dev/null' ERR
builtin trap '{ __belay_report; } 2>/dev/null' EXIT
}`;
}

/** Undefined unless the report is whole: the shell may have been killed, or replaced by `exec`. */
export function parseReport(report: Buffer): ShellState | undefined {
  const fields = report.toString("latin1").split("\0");
  let at = 0;
  const next = (): string => fields[at++] ?? "";
  const nextList = (): string[] => Array.from({ length: Number(next()) || 0 }, next);
  const state: ShellState = { cwd: "", variables: [], functions: [], aliases: [], options: [] };
  while (at < fields.length) {
    const kind = next();
    if (kind === "end") return state;
    if (kind === "cwd") state.cwd = next();
    else if (kind === "option") state.options.push(next());
    else if (kind === "aliases") state.aliases = parseAliases(next());
    else if (kind === "function") state.functions.push(parseFunction(next(), next()));
    else if (kind === "variable") state.variables.push(...parseVariable(next(), next(), nextList(), nextList()));
    else break;
  }
  return undefined;
}

function parseVariable(name: string, declaration: string, keys: string[], values: string[]): Variable[] {
  const letters = /^declare -(\w*)/.exec(declaration)?.[1] ?? "";
  const isReference = letters.includes("n");
  if (isReference || (values.length === 0 && !/a/i.test(letters))) return [];
  const elements = values.map((value, index): [string, string] => [keys[index] ?? "0", value]);
  // Bash lists an associative array in an order that depends on its history.
  if (letters.includes("A")) elements.sort(([a], [b]) => (a < b ? -1 : 1));
  return [{ name, flags: letters.replace(/[^aAix]/g, ""), elements }];
}

function parseFunction(declaration: string, source: string): [string, string] {
  const [, flags = "", name = ""] = declaration.split(" ");
  return [name, flags.includes("x") ? `${source}builtin export -f -- ${quote(name)}` : source];
}

function parseAliases(listing: string): [string, string][] {
  return [...listing.matchAll(/^alias (?:-- )?([^=]+)=((?:'[^']*'|\\')+)$/gm)].map(([, name = "", text = ""]) => [
    name,
    text.replace(/'([^']*)'|\\(')/g, "$1$2"),
  ]);
}

/** Text as one word of bash. */
export function quote(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}
