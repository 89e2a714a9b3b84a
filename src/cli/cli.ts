import { homedir } from "node:os";
import { join, resolve } from "node:path";
import type { Command } from "commander";
import { BelayError } from "../errors.js";
import type { Home, HomeOptions } from "../home/home.js";
import type { Project } from "../home/project.js";
import { note, writeOut } from "./output.js";

interface SharedOptions {
  json?: boolean;
  home?: string;
  from?: string;
  yes?: boolean;
}

export function homeDir(option: string | undefined): string {
  return resolve(option || process.env.BELAY_HOME || join(homedir(), ".belay"));
}

/** What a command's handler works with: the home, the project and the user. */
export class Cli {
  private opened: Promise<Home> | undefined;

  constructor(
    private readonly options: SharedOptions,
    readonly command: Command,
  ) {}

  get json(): boolean {
    return this.options.json === true;
  }

  /** Belay's home, or the one given with `--from`. Only the first call's `extra` counts. */
  home(extra: HomeOptions = {}): Promise<Home> {
    const own = homeDir(this.options.home);
    const { from } = this.options;
    const where = from ? { dir: from, readOnly: true, ownHome: own } : { dir: own };
    this.opened ??= import("../home/home.js").then(({ openHome }) =>
      openHome({ ...where, env: process.env, notify: note, ...extra }),
    );
    return this.opened;
  }

  /** The project around the working directory. */
  async project(): Promise<Project> {
    return (await this.home()).project(process.cwd());
  }

  /** Prints `value` with `--json`, else the text. The caller passes stored text through `printable`. */
  async print(value: unknown, text: () => string): Promise<void> {
    const output = this.json ? JSON.stringify(value) : text();
    if (output) await writeOut(`${output}\n`);
  }

  /** Resolves if `--yes` was given or the user agrees. The caller has shown what would happen. */
  async confirm(question: string): Promise<void> {
    if (this.options.yes) return;
    if (this.json || !process.stdin.isTTY || !process.stderr.isTTY) {
      throw new BelayError("CONFIRMATION_REQUIRED", "Nothing was changed. Add --yes to go ahead");
    }
    const { createInterface } = await import("node:readline");
    const terminal = createInterface({ input: process.stdin, output: process.stderr });
    const answer = await new Promise<string>((done) => {
      terminal.once("close", () => done("")).question(`${question} [y/N] `, done);
    });
    terminal.close();
    if (!/^y(es)?$/i.test(answer.trim())) throw new BelayError("NOTHING_TO_DO", "Nothing was changed");
  }

  async close(): Promise<void> {
    const home = await this.opened?.catch(() => undefined);
    await home?.close();
  }
}
