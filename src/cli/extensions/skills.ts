import { oneLine, printable } from "../../text.js";
import type { Cli } from "../cli.js";
import { table } from "../output.js";

export async function skills(cli: Cli, name: string | undefined, words: string[]): Promise<void> {
  const { extensions } = await cli.project();
  if (name !== undefined) {
    const typed = words.map((word) => (/\s/.test(word) && words.length > 1 ? `"${word}"` : word)).join(" ");
    const skill = await extensions.invokeSkill(name, { arguments: typed });
    return cli.print(skill, () => printable(skill.prompt));
  }
  const all = await extensions.skills();
  const rows = all.map((skill) => [skill.name, skill.scope, oneLine(skill.description, 70)]);
  await cli.print(all, () => table(rows) || "No skills. Add one as .belay/skills/NAME/SKILL.md");
}
