import { spawn } from "node:child_process";
import { constants } from "node:os";
import { isatty } from "node:tty";
import { BelayError, codeOf, explain } from "../../errors.js";
import type { Project, Session } from "../../index.js";
import { maskSecrets } from "../../settings/secrets.js";
import { knownSecrets } from "../../state/known-secrets.js";
import { plural, shellWord } from "../../text.js";
import type { Cli } from "../cli.js";
import { note } from "../output.js";
import { describeSkipped } from "./changes.js";
import { checkpointProgress } from "./progress.js";

const SOURCE = "run";

export async function run(cli: Cli, command: string[]): Promise<void> {
  await cli.home({ onProgress: checkpointProgress() });
  const project = await cli.project();
  for (const warning of (await project.config.settings()).warnings) note(warning);
  const session = await openRunSession(project);
  // The shell has already put the values of variables into the arguments.
  const secrets = await knownSecrets(project.scope.home, project.path);
  const prompt = await session.prompt(command.map((word) => shellWord(maskSecrets(word, secrets))).join(" "), {
    promptSource: SOURCE,
  });
  let stepId: string | undefined;
  let exitCode: number;
  try {
    stepId = await session.beginStep();
    exitCode = await execute(command, cli.json);
  } catch (error) {
    // The command never ran, so its turn must not be the one that the next rewind takes back.
    await (stepId ? session.endStep(stepId, { error }) : Promise.resolve())
      .then(() => session.switchBranch(prompt.parentUuid))
      .catch(() => {});
    throw error;
  }
  const { changes, skipped } = await session.endStep(stepId);
  const outcome = `${plural(changes.length, "path")} changed`;
  await session.append({
    type: "assistant",
    message: {
      id: `msg_${stepId}`,
      role: "assistant",
      content: [{ type: "text", text: `Exit code ${exitCode}; ${outcome}.` }],
    },
  });
  await session.close({ summary: `run: ${prompt.message?.content}` });

  if (cli.json) {
    await cli.print(
      {
        sessionId: session.id,
        uuid: prompt.uuid,
        exitCode,
        changes: changes.map(({ path, kind }) => ({ path, kind })),
        skipped,
      },
      () => "",
    );
  } else {
    if (changes.length > 0) note(`${outcome}. \`belay diff\` shows the changes, \`belay rewind\` takes them back`);
    for (const one of skipped.slice(0, 10)) note(`cannot be undone: ${describeSkipped(one)}`);
    if (skipped.length > 10) note(`and ${skipped.length - 10} more; \`belay rewind --dry-run\` lists them`);
  }
  process.exitCode = exitCode;
}

async function openRunSession(project: Project): Promise<Session> {
  const [last] = await project.listSessions({ limit: 1, filter: ({ source }) => source === SOURCE });
  try {
    if (last) return await project.resumeSession(last.id);
  } catch (error) {
    if (codeOf(error) !== "SESSION_BUSY" && codeOf(error) !== "SESSION_NOT_FOUND") throw error;
  }
  return project.startSession();
}

/** Resolves with the exit code as a shell would give it. Belay outlives the command, in order to record what it did. */
function execute([program = "", ...args]: string[], keepsStdoutFree: boolean): Promise<number> {
  return new Promise<number>((resolve, reject) => {
    if (!program) throw new BelayError("USAGE", "The command to run is empty");
    const child = spawn(program, args, { stdio: ["inherit", keepsStdoutFree ? 2 : "inherit", "inherit"] });
    for (const signal of ["SIGINT", "SIGQUIT", "SIGTERM", "SIGHUP"] as const) {
      // A terminal sends its keys' signals to the command itself.
      const isFromKeys = isatty(0) && (signal === "SIGINT" || signal === "SIGQUIT");
      process.on(signal, () => isFromKeys || child.kill(signal));
    }
    child.on("exit", (code, signal) => resolve(code ?? 128 + constants.signals[signal as NodeJS.Signals]));
    child.on("error", (error) => {
      const isMissing = codeOf(error) === "ENOENT";
      process.exitCode = isMissing ? 127 : 126;
      const hint = /\s/.test(program) ? `. For a line of shell, use: belay run -- sh -c ${shellWord(program)}` : "";
      reject(
        isMissing
          ? new BelayError("NOT_FOUND", `Command not found: ${program}${hint}`)
          : explain(error, `run ${program}`),
      );
    });
  });
}
