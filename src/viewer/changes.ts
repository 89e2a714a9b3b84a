import { BelayError } from "../errors.js";
import { type Diff, type FileChange, plural, truncate } from "../index.js";
import { hunkLines, sideBySide } from "../render/diff.js";
import { html, type Markup } from "../render/markup.js";
import type { Changes, ShownChange } from "./protocol.js";

const MOST_LISTED = 500;
const MOST_LINES_OF_FILE = 2000;
const MOST_LINES = 10_000;
const LONGEST_LINE = 2000;

/** The paths alone, which takes no reading of their content. */
export function listChanges({ changes, skipped }: Diff): Changes {
  const listed = changes.slice(0, MOST_LISTED).map(({ path, kind, type }) => ({ path, kind, type }));
  return { changes: listed, total: changes.length, skipped };
}

/** With a side-by-side view of each file, until a page would grow too heavy. */
export function showChanges(diff: Diff): Changes {
  const listing = listChanges(diff);
  let linesLeft = MOST_LINES;
  const show = (change: FileChange): Pick<ShownChange, "lines" | "html"> => {
    if (linesLeft <= 0) return { html: aside("There is too much to show here. `belay diff` prints all of it.").source };
    const all = change.isBinary ? [] : hunkLines(change.patch);
    if (all.length === 0) return { html: aside(withoutLines(change)).source };
    const lines = all
      .slice(0, MOST_LINES_OF_FILE)
      .map((line) => (line.length > LONGEST_LINE ? `${truncate(line, LONGEST_LINE)}…` : line));
    linesLeft -= lines.length;
    const rest = all.length > lines.length && aside(`${plural(all.length - lines.length, "more line")} not shown.`);
    return {
      lines: { added: change.linesAdded, removed: change.linesRemoved },
      html: html`${sideBySide(lines, change.path)}${rest}`.source,
    };
  };
  const changes = listing.changes.map((listed, index) => {
    try {
      return { ...listed, ...show(diff.changes[index] as FileChange) };
    } catch (error) {
      if (!(error instanceof BelayError)) throw error;
      return { ...listed, html: aside(error.message).source };
    }
  });
  return { ...listing, changes };
}

function withoutLines({ type, kind, isBinary }: FileChange): string {
  if (type === "folder") return "A folder.";
  if (isBinary) return "A binary file, or text that is not UTF-8.";
  return kind === "modified" ? "Only its permissions differ." : "An empty file.";
}

function aside(text: string): Markup {
  return html`<p class="aside">${text}</p>`;
}
