import { type Diff, plural, truncate } from "../index.js";
import { changeLines, skippedText } from "../session/rewind/wording.js";
import { hanging } from "./blocks.js";
import { paint, pen } from "./theme.js";

const MOST = { files: 100, lines: 400, lineLength: 2000 };

/** The hunks of one file's patch, with line numbers. */
export function hunkLines(patch: string, width: number, most = Number.POSITIVE_INFINITY): string[] {
  const rows = patch.slice(Math.max(0, patch.search(/^@@ /m))).split("\n");
  const shown: string[] = [];
  let [before, after] = [0, 0];
  for (const [index, row] of rows.entries()) {
    if (index > most) return [...shown, paint.dim(`       … ${plural(rows.length - index, "more line")}`)];
    const header = /^@@ -(\d+)\S* \+(\d+)/.exec(row);
    if (header) {
      [before, after] = [Number(header[1]), Number(header[2])];
      if (index > 0) shown.push(paint.dim("     ⋮"));
    } else if (before + after > 0 && /^[-+ ]/.test(row)) {
      const sign = row[0];
      const tone = sign === "+" ? "green" : sign === "-" ? "red" : undefined;
      const gutter = `${paint.dim(String(sign === "-" ? before : after).padStart(6))} ${pen(`${sign} `, tone)}`;
      const text = truncate(row.slice(1).replace(/\r$/, ""), MOST.lineLength);
      const rest =
        row.length - 2 > text.length ? paint.dim(` … ${plural(row.length - 1 - text.length, "more character")}`) : "";
      shown.push(...hanging(gutter, pen(text, tone) + rest, width));
      if (sign !== "+") before++;
      if (sign !== "-") after++;
    }
  }
  return shown;
}

export function diffLines({ changes, skipped }: Diff, width: number): string[] {
  const verbs = { added: "added", modified: "modified", deleted: "deleted" };
  const headings = changeLines(changes, verbs, pen, MOST.files);
  return [
    ...headings.flatMap((heading, index) => {
      const change = index < MOST.files ? changes[index] : undefined;
      return [heading, ...(change && !change.isBinary ? hunkLines(change.patch, width, MOST.lines) : [])];
    }),
    ...skipped.flatMap((one) => hanging("  ", pen(`changed but not saved: ${skippedText(one)}`, "yellow"), width)),
  ];
}
