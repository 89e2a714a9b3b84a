import type { AgentOptions } from "../../agent/index.js";
import { BelayError } from "../../errors.js";
import type { Home, HomeOptions, PermissionModeName, Project } from "../../index.js";
import type { App } from "../../tui/app.js";
import type { Cli } from "../cli.js";
import { note, paint, writeOut } from "../output.js";
import { shortId } from "../sessions/find.js";
import { checkpointProgress } from "../sessions/progress.js";
import { startAutoPush } from "../sync/auto-push.js";
import type { OutputFormat } from "./headless.js";
import { onStopSignal } from "./signals.js";

interface Options {
  print?: string;
  continue?: boolean;
  resume?: string;
  model?: string;
  provider?: string;
  baseUrl?: string;
  permissionMode?: PermissionModeName;
  outputFormat?: OutputFormat;
  maxTurns?: number;
}

export async function start(cli: Cli, _unknown: string[], options: Options): Promise<void> {
  const { print, outputFormat } = options;
  if (print !== undefined) {
    if (cli.json && (outputFormat ?? "json") !== "json")
      throw new BelayError("USAGE", `--json prints one document, so it cannot go with --output-format ${outputFormat}`);
    const { readPrompt, runHeadless } = await import("./headless.js");
    const prompt = await readPrompt(print);
    const opened = await open(cli, options, { onProgress: checkpointProgress() });
    if (await wantsTrust(opened.project))
      note("This project is not trusted, so its settings and MCP servers are left out; see `belay trust`");
    const format = cli.json ? "json" : (outputFormat ?? "text");
    return runHeadless(opened, prompt, format).finally(() => startAutoPush(opened.project));
  }
  if (cli.json || outputFormat)
    throw new BelayError("USAGE", `${cli.json ? "--json" : "--output-format"} needs a prompt: -p TEXT`);
  if (!process.stdin.isTTY || !process.stdout.isTTY)
    throw new BelayError(
      "USAGE",
      "The agent needs a terminal. Without one, give it a prompt with -p TEXT, or name a command (see --help)",
    );
  return runInTerminal(cli, options);
}

async function runInTerminal(cli: Cli, options: Options): Promise<void> {
  let app: App | undefined;
  const [{ App }, opened] = await Promise.all([
    import("../../tui/app.js"),
    open(cli, options, {
      notify: (message) => (app ? app.notify(message) : note(message)),
      onProgress: (progress) => app?.showProgress(progress),
    }),
  ]);
  if (await wantsTrust(opened.project)) await askForTrust(cli, opened.project);
  app = new App({ ...opened, afterWork: () => void startAutoPush(opened.project) });
  const stopListening = onStopSignal(() => app?.quit());
  const id = await app.run().finally(stopListening);
  app = undefined;
  await startAutoPush(opened.project);
  if (id) await writeOut(`${paint("dim", `To go on with this session: belay -r ${shortId(id)}`)}\n`);
}

async function open(cli: Cli, options: Options, listeners: HomeOptions): Promise<AgentOptions & { home: Home }> {
  const { model, provider, baseUrl, permissionMode: mode, maxTurns } = options;
  const flags = Object.entries({ model, provider, baseUrl }).filter(([, value]) => value !== undefined);
  const home = await cli.home({ ...listeners, settings: Object.fromEntries(flags) });
  const here = await cli.project();
  const session =
    options.continue || options.resume !== undefined ? await here.resumeSession(options.resume) : undefined;
  if (session && !session.projectExists)
    throw new BelayError(
      "NOT_FOUND",
      `The session's project, ${session.projectPath}, is gone. If it has moved, see \`belay projects move\``,
    );
  // A session goes on in its own project and under that project's rules, wherever it is resumed from.
  const project = session && session.projectPath !== here.path ? await home.project(session.projectPath) : here;
  return { home, project, session, mode, maxRequests: maxTurns || undefined };
}

/** Whether the project's files ask for anything that only trust grants. */
async function wantsTrust({ config }: Project): Promise<boolean> {
  if (await config.isTrusted()) return false;
  const { settings, mcpServers, skills } = await config.previewTrust();
  return settings.length + Object.keys(mcpServers).length + skills.length > 0;
}

/** The question of `belay trust`. After a no, the agent starts without what the files grant. */
async function askForTrust(cli: Cli, project: Project): Promise<void> {
  const { trust } = await import("../config/trust.js");
  const inProject: Cli = Object.create(cli, { project: { value: async () => project } });
  await trust(inProject, {}).catch((error) => {
    if (error.code !== "NOTHING_TO_DO") throw error;
  });
}
