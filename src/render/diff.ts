import { findHunks, splitLines } from "../files/text/hunks.js";
import { highlight, languageOf } from "./code.js";
import { html, type Markup } from "./markup.js";

interface Side {
  number: number | undefined;
  text: string;
}

const HUNK_START = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;

/** The lines of a patch from its first hunk on. */
export function hunkLines(patch: string): string[] {
  const start = patch.indexOf("\n@@ -");
  return start < 0 ? [] : patch.slice(start + 1, -1).split("\n");
}

/** A replacement within a file, whose line numbers are not known. */
export function replacement(before: string, after: string, path: string): Markup {
  const [old, current] = [splitLines(`${before}\n`), splitLines(`${after}\n`)];
  const marked = (mark: string, lines: string[]): string[] => lines.map((line) => mark + line.slice(0, -1));
  let at = 0;
  const lines = findHunks(old, current).flatMap(({ oldStart, oldEnd, newStart, newEnd }) => {
    const same = marked(" ", old.slice(at, oldStart));
    at = oldEnd;
    return [...same, ...marked("-", old.slice(oldStart, oldEnd)), ...marked("+", current.slice(newStart, newEnd))];
  });
  return sideBySide([...lines, ...marked(" ", old.slice(at))], path);
}

/** The lines of a unified diff in two columns. The style sheet folds them into one where there is no room. */
export function sideBySide(lines: string[], path: string): Markup {
  const language = languageOf(path);
  const cell = (kind: string, { number, text }: Side): Markup =>
    html`<div class="${kind}" data-line="${number}"><code>${highlight(text, language)}</code></div>`;
  const rows: Markup[] = [];
  let [removed, added]: [Side[], Side[]] = [[], []];
  let [oldNumber, newNumber]: (number | undefined)[] = [];
  const endChange = (): void => {
    if (removed.length + added.length === 0) return;
    const [left, right] = [removed.map((side) => cell("removed", side)), added.map((side) => cell("added", side))];
    rows.push(html`<div class="pair change">${left}${right}</div>`);
    [removed, added] = [[], []];
  };
  let last: Side | undefined;
  for (const line of lines) {
    const text = line.slice(1).replace(/\r$/, "");
    const [, oldStart, newStart] = HUNK_START.exec(line) ?? [];
    if (line.startsWith("-")) {
      last = { number: oldNumber && oldNumber++, text };
      removed.push(last);
    } else if (line.startsWith("+")) {
      last = { number: newNumber && newNumber++, text };
      added.push(last);
    } else if (line.startsWith("\\")) {
      if (last) last.text += " ⊘ no newline";
    } else if (oldStart) {
      endChange();
      [oldNumber, newNumber] = [Number(oldStart), Number(newStart)];
      if (newNumber > 1) rows.push(html`<div class="hunk">${line}</div>`);
    } else if (line.startsWith(" ")) {
      endChange();
      const [left, right] = [oldNumber && oldNumber++, newNumber && newNumber++];
      rows.push(
        html`<div class="pair">${cell("same", { number: left, text })}${cell("same", { number: right, text })}</div>`,
      );
    }
  }
  endChange();
  return html`<div class="diff">${rows}</div>`;
}
