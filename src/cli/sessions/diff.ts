import { printable } from "../../text.js";
import type { Cli } from "../cli.js";
import { note, paint, type Style, writeOut } from "../output.js";
import { describeSkipped, listChanges } from "./changes.js";
import { sessionId } from "./find.js";
import { printJsonList } from "./json-list.js";

export async function diff(cli: Cli, id: string | undefined, options: { to?: string; stat?: boolean }): Promise<void> {
  const review = await (await cli.home()).review(await sessionId(cli, id));
  const { changes, skipped } = await review.diff({ to: options.to });
  if (cli.json) return printJsonList({ skipped }, "changes", changes);
  if (options.stat) {
    await cli.print(undefined, () =>
      listChanges(changes, { added: "added", modified: "modified", deleted: "deleted" }, Number.POSITIVE_INFINITY).join(
        "\n",
      ),
    );
  } else {
    // Only a terminal needs guarding from the files' text; anywhere else the patch must be exact.
    for (const { patch } of changes) await writeOut(process.stdout.isTTY ? forTerminal(patch) : patch);
  }
  for (const one of skipped) note(`changed but not saved: ${describeSkipped(one)}`);
  if (changes.length + skipped.length === 0 && process.stdout.isTTY) note("no changes");
}

function forTerminal(patch: string): string {
  let isHeader = true;
  const styleOf = (line: string): Style | undefined => {
    if (line.startsWith("diff --git ") || line.startsWith("@@")) isHeader = line.startsWith("diff");
    return isHeader ? "bold" : ({ "@": "cyan", "+": "green", "-": "red" } as const)[line[0] as "@"];
  };
  return printable(patch.replace(/^GIT binary patch\n[\s\S]*?\n\n[\s\S]*?\n\n/gm, "Binary files differ\n")).replace(
    /^.+$/gm,
    (line) => {
      const style = styleOf(line);
      return style ? paint(style, line) : line;
    },
  );
}
