import { oneLine, printable } from "../../text.js";
import type { Cli } from "../cli.js";
import { formatTime, table } from "../output.js";

const MARKS = { pending: "[ ]", in_progress: "[>]", completed: "[x]" };

export async function todos(cli: Cli, idOrPrefix: string | undefined): Promise<void> {
  const { id } = await (await cli.project()).findSession(idOrPrefix);
  const list = await (await cli.home()).state.todos(id);
  const rows = list.map(({ status, priority, content }) => [MARKS[status], priority, content]);
  await cli.print(list, () => table(rows) || "No todos");
}

export async function plans(cli: Cli, name: string | undefined): Promise<void> {
  const { state } = await cli.home();
  if (name !== undefined) {
    const plan = await state.plan(name);
    return cli.print(plan, () => printable(plan.text.replaceAll("\r\n", "\n").trimEnd()));
  }
  const all = await state.plans();
  await cli.print(
    all,
    () => table(all.map((plan) => [plan.name, formatTime(plan.updatedAt), plan.title])) || "No plans",
  );
}

export async function history(
  cli: Cli,
  search: string | undefined,
  { all, limit }: { all?: boolean; limit: number },
): Promise<void> {
  const project = all ? undefined : (await cli.project()).path;
  const prompts = await (await cli.home()).state.history({ project, search, limit });
  await cli.print(prompts, () => {
    const rows = prompts.map((prompt) => [
      formatTime(prompt.timestamp),
      ...(all ? [String(prompt.project ?? "")] : []),
      oneLine(prompt.text, 100),
    ]);
    return table(rows) || (all ? "No prompts" : "No prompts in this project. --all looks in every project");
  });
}
