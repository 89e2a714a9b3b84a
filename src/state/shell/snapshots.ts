import { createHash } from "node:crypto";
import { isAbsolute, join, relative, resolve } from "node:path";
import { readIfExists } from "../../disk/read.js";
import { replaceFile } from "../../disk/write.js";
import { BelayError } from "../../errors.js";
import type { HomeScope } from "../../scope.js";
import { shellFolders } from "../paths.js";
import { quote, type ShellState, type Variable } from "./driver.js";
import type { Inherited } from "./inherited.js";

export interface Snapshot {
  cwd: string;
  /** Scripts that restore the rest, in the order to load them. */
  files: string[];
}

const CWD_COMMENT = "# cwd: ";
/** Bash invents a value for these when it inherits none. */
const DEFAULTED = new Set(["PATH", "SHELL", "TERM"]);

/**
 * One session's snapshots. Each is two scripts named by their hashes, which joined are its id. Functions are large
 * and seldom change, so they lie apart from the variables and many snapshots share them.
 */
export class Snapshots {
  private readonly folders: { variables: string; definitions: string };

  constructor(
    home: HomeScope,
    sessionId: string,
    /** A working directory inside it is stored relative to it, and so follows a project that moves. */
    private readonly root: string,
  ) {
    this.folders = shellFolders(home, sessionId);
  }

  /** Undefined if a file has expired or no longer matches its name. */
  load(id: string): Snapshot | undefined {
    const [, first, second] = /^([0-9a-f]{16})-([0-9a-f]{16})$/.exec(id) ?? [];
    if (!first || !second) throw new BelayError("INVALID_INPUT", `${JSON.stringify(id)} is not a shell snapshot's id`);
    const variables = readIntact(this.folders.variables, first);
    if (!variables || !readIntact(this.folders.definitions, second)) return undefined;
    return {
      cwd: resolve(this.root, JSON.parse(variables.toString("utf8", CWD_COMMENT.length, variables.indexOf("\n")))),
      files: [scriptPath(this.folders.variables, first), scriptPath(this.folders.definitions, second)],
    };
  }

  /** Stores what differs from a new shell, durably, and returns the id. */
  save(state: ShellState, inherited: Inherited): string {
    const inside = relative(Buffer.from(this.root).toString("latin1"), state.cwd);
    const cwd = /^\.\.(\/|$)/.test(inside) || isAbsolute(inside) ? state.cwd : inside || ".";
    const variables = [CWD_COMMENT + JSON.stringify(cwd), ...variableLines(state.variables, inherited)];
    return `${store(this.folders.variables, variables)}-${store(this.folders.definitions, definitionLines(state, inherited))}`;
  }
}

function variableLines(variables: Variable[], inherited: Inherited): string[] {
  const present = new Set(variables.map(({ name }) => name));
  const removed = [...inherited.values.keys()].filter((name) => !present.has(name));
  const changed = variables.filter(({ name, flags, elements }) =>
    inherited.values.has(name)
      ? flags !== "x" || elements[0]?.[1] !== inherited.values.get(name)
      : flags !== "" || !DEFAULTED.has(name),
  );
  // By code unit, because bash sorts by locale.
  changed.sort((a, b) => (a.name < b.name ? -1 : 1));
  return [
    ...removed.map((name) => `unset -v ${name}`),
    ...changed.map((variable) => variableLine(variable, inherited)),
  ];
}

function variableLine({ name, flags, elements }: Variable, inherited: Inherited): string {
  return inherited.statement(name, (word) => {
    const keyed = elements.map(([key, value]) => `[${flags.includes("A") ? word(key) : key}]=${word(value)}`);
    const value = /a/i.test(flags) ? `(${keyed.join(" ")})` : word(elements[0]?.[1] ?? "");
    return `unset -v ${name}; declare -${flags || "-"} ${name}=${value}`;
  });
}

function definitionLines({ functions, aliases, options }: ShellState, inherited: Inherited): string[] {
  return [
    // A function written under extglob does not parse without it.
    "builtin shopt -s extglob",
    ...functions
      .filter(([name]) => !inherited.hasFunction(name))
      .map(([name, source]) => inherited.statement(name, (word) => `builtin eval -- ${word(source)}`)),
    ...aliases.map(([name, text]) =>
      inherited.statement(name, (word) => `builtin alias -- ${quote(name)}=${word(text)}`),
    ),
    "builtin shopt -u extglob",
    ...options.map((option) => `builtin shopt -s ${option}`),
  ];
}

function hashOf(script: Buffer): string {
  return createHash("sha256").update(script).digest("hex").slice(0, 16);
}

function scriptPath(folder: string, hash: string): string {
  return join(folder, `${hash}.sh`);
}

function readIntact(folder: string, hash: string): Buffer | undefined {
  const script = readIfExists(scriptPath(folder, hash));
  return script && hashOf(script) === hash ? script : undefined;
}

function store(folder: string, lines: string[]): string {
  const script = Buffer.from(`${lines.join("\n")}\n`, "latin1");
  const hash = hashOf(script);
  if (!readIntact(folder, hash)) replaceFile(scriptPath(folder, hash), script);
  return hash;
}
