import { resolve } from "node:path";
import { BelayError } from "../../errors.js";
import type { Plan, RewindOptions, Session } from "../../index.js";
import { ConflictError } from "../../session/rewind/types.js";
import type { Cli } from "../cli.js";
import { writeOut } from "../output.js";
import { preview } from "./changes.js";
import { sessionId } from "./find.js";
import { printJsonList } from "./json-list.js";
import { checkpointProgress } from "./progress.js";

interface Options extends Omit<RewindOptions, "scope"> {
  files?: boolean;
  chat?: boolean;
  yes?: boolean;
}

export function rewind(cli: Cli, id: string | undefined, options: Options): Promise<void> {
  const scope = options.files ? "files" : options.chat ? "chat" : "both";
  return restore(cli, id, options, "Rewind", (session, more) => session.rewind({ ...more, to: options.to, scope }));
}

export function redo(cli: Cli, id: string | undefined, options: Options): Promise<void> {
  return restore(cli, id, options, "Redo", (session, more) => session.redo(more));
}

async function restore(
  cli: Cli,
  id: string | undefined,
  options: Options,
  action: "Rewind" | "Redo",
  act: (session: Session, options: RewindOptions) => Promise<Plan>,
): Promise<void> {
  const home = await cli.home({ onProgress: checkpointProgress() });
  const session = await home.resumeSession(await sessionId(cli, id));
  // As printed, paths are relative to the project; one that starts with a dot and a slash is meant as a shell means it.
  const paths = (given?: string[]): string[] | undefined =>
    given?.map((path) => (/^\.\.?(\/|$)/.test(path) ? resolve(path) : path));
  const chosen = { only: paths(options.only), except: paths(options.except), force: options.force };
  const show = (plan: Plan): Promise<void> => (cli.json ? Promise.resolve() : writeOut(`${preview(plan, action)}\n`));

  let plan: Plan;
  if (options.yes && !options.dryRun) {
    plan = await act(session, chosen).catch(async (error) => {
      if (error instanceof ConflictError) await show(error.plan);
      throw error;
    });
    await show(plan);
  } else {
    plan = await act(session, { ...chosen, dryRun: true });
    await show(plan);
    if (plan.conflicts.length > 0 && !options.force) throw new ConflictError(plan);
    if (!options.dryRun) {
      await cli.confirm(`${action}?`).catch((error) => {
        throw error instanceof BelayError ? Object.assign(error, { plan }) : error;
      });
      plan = await act(session, { ...chosen, expect: plan.finishes ? undefined : plan.digest });
    }
  }
  await session.close({ summary: false });
  const { changes, ...rest } = plan;
  if (cli.json) await printJsonList(rest, "changes", changes);
  else if (!options.dryRun)
    await writeOut(action === "Rewind" ? "Rewound. `belay redo` brings it back.\n" : "Redone.\n");
}
