import { existsSync, statSync } from "node:fs";
import { ifExists } from "../../disk/read.js";
import { BelayError } from "../../errors.js";
import { type ProjectScope, requireWritable } from "../../scope.js";
import { type BashJob, type BashOutcome, runBash } from "./bash-process.js";
import { BoundedText } from "./bounded-text.js";
import { driverArguments, parseReport, quote } from "./driver.js";
import { Inherited, isSecret } from "./inherited.js";
import { Snapshots } from "./snapshots.js";

export interface RunOptions {
  /** In milliseconds. Two minutes by default. */
  timeout?: number;
  signal?: AbortSignal;
  /** Receives all output as it comes. */
  onOutput?: (text: string, stream: "stdout" | "stderr") => void;
  /** How many characters of each output the result keeps, from its start and end. A million by default. */
  maxOutput?: number;
}

export interface ShellResult {
  /** 128 plus the signal's number if one ended the shell. */
  exitCode: number;
  stdout: string;
  stderr: string;
  /** Both, in the order that they arrived. */
  output: string;
  /** Why Belay ended the command, if it did. */
  stopped: "timeout" | "aborted" | undefined;
  /** Where the next command starts. */
  cwd: string;
  /** The state after the command: the id that was given if nothing changed, or if the shell could not report. */
  snapshot: string | undefined;
}

const RC_TIMEOUT_MS = 10_000;

/** Runs bash commands for one session. Each starts in a new process, from the snapshot that an earlier one left. */
export class Shell {
  private readonly snapshots: Snapshots;
  private readonly inherited: Inherited;
  private readonly env: Record<string, string | undefined>;

  constructor(
    private readonly scope: ProjectScope,
    sessionId: string,
    env: Record<string, string | undefined>,
  ) {
    requireWritable(scope.home);
    this.snapshots = new Snapshots(scope.home, sessionId, scope.root);
    // OLDPWD belongs to the shell that started Belay.
    this.env = { ...env, OLDPWD: undefined };
    this.inherited = new Inherited(this.env);
  }

  /** The folder that a command would start in, which its relative paths are judged against. */
  cwd(snapshot: string | undefined): string {
    return (snapshot && this.snapshots.load(snapshot)?.cwd) || this.scope.cwd;
  }

  /** A first snapshot, from a start-up file such as ~/.bashrc. Undefined if that is missing or never finishes. */
  async snapshotOf(rcFile: string, signal?: AbortSignal): Promise<string | undefined> {
    if (!existsSync(rcFile)) return undefined;
    const { cwd, home } = this.scope;
    const command = `builtin source ${quote(rcFile)}; builtin cd -- ${quote(cwd)}; builtin unset OLDPWD`;
    // Interactive, since most such files return at once in any other shell.
    const job = { cwd, timeout: RC_TIMEOUT_MS, signal, onOutput: () => {} };
    const { report, stopped } = await this.spawn(command, { flags: ["+m", "-i"], files: [] }, job);
    const state = stopped ? undefined : parseReport(report);
    if (!state) {
      if (stopped !== "aborted") home.notify(`${rcFile} did not run to its end, so commands start without it`);
      return undefined;
    }
    // Keys that such a file sets are the user's environment too, so they are saved as if they had been inherited.
    const env = { ...this.env };
    for (const variable of state.variables) {
      const value = variable.elements[0]?.[1] ?? "";
      if (/a/i.test(variable.flags) || !isSecret(variable.name, value)) continue;
      env[variable.name] = Buffer.from(value, "latin1").toString();
      variable.flags = "x";
    }
    return this.snapshots.save(state, new Inherited(env));
  }

  async run(command: string, options: RunOptions & { snapshot?: string | undefined } = {}): Promise<ShellResult> {
    const { snapshot, timeout = 120_000, maxOutput = 1_000_000, signal } = options;
    if (command.includes("\0")) throw new BelayError("INVALID_INPUT", "A shell command cannot hold a NUL character");
    if (!(timeout > 0)) throw new BelayError("INVALID_INPUT", "A timeout must be more than 0 milliseconds");
    const before = snapshot === undefined ? undefined : this.snapshots.load(snapshot);
    const { cwd: wanted = this.scope.cwd, files = [] } = before ?? {};
    const cwd = ifExists(() => statSync(wanted))?.isDirectory() ? wanted : this.scope.root;
    // A command written for one folder or one set of variables could do harm with another, so it is refused once.
    const loss =
      snapshot && !before ? "The shell's saved state has expired or is damaged" : `${wanted} no longer exists`;
    const refusal = `belay: ${loss}, so the command was not run. The shell is now in ${cwd}`;
    const canRun = cwd === wanted && (snapshot === undefined || before !== undefined);

    const kept = { stdout: new BoundedText(maxOutput), stderr: new BoundedText(maxOutput) };
    const both = new BoundedText(maxOutput);
    const onOutput: BashJob["onOutput"] = (text, stream) => {
      kept[stream].add(text);
      both.add(text);
      options.onOutput?.(text, stream);
    };
    const { exitCode, stopped, report } = await this.spawn(
      canRun ? command : `builtin echo ${quote(refusal)} >&2; exit 1`,
      { flags: [], files },
      { cwd, timeout, signal, onOutput },
    );
    const state = parseReport(report);
    return {
      exitCode,
      stdout: kept.stdout.toString(),
      stderr: kept.stderr.toString(),
      output: both.toString(),
      stopped,
      cwd: state ? Buffer.from(state.cwd, "latin1").toString() : cwd,
      snapshot: state ? this.snapshots.save(state, this.inherited) : snapshot,
    };
  }

  private spawn(
    command: string,
    { flags, files }: { flags: string[]; files: string[] },
    job: Pick<BashJob, "cwd" | "timeout" | "signal" | "onOutput">,
  ): Promise<BashOutcome> {
    const args = ["--noprofile", "--norc", ...flags, ...driverArguments([...this.inherited.values.keys()], files)];
    return runBash({ ...job, args, env: { ...this.env, PWD: job.cwd }, input: `${command}\0` });
  }
}
