import { fold, unfoldedPosition } from "./fold.js";

const BEFORE_MATCH = 50;
const AFTER_MATCH = 100;
const SPACES = /[ \t-\r]+/;
/** Folding splits these off a Korean syllable or a voiced kana. A match that stops before one is of another character. */
const REST_OF_CHARACTER = /[\u11a8-\u11ff]|\u3099|\u309a/;

/** UTF-16 offsets; `end` is exclusive. */
export type Range = [start: number, end: number];

/** What the user typed. No character is an operator. */
export class Query {
  /** Folded. Each must occur, with any white space in place of its spaces. None for an empty query. */
  readonly phrases: string[];
  private readonly parts: string[][];

  constructor(text: string, isAnyOrder: boolean) {
    const typed = fold(text).trim();
    const parts = (/^"([^"]*[^"\s][^"]*)"$/.exec(typed)?.[1] ?? typed).split(SPACES).filter(Boolean);
    this.parts = isAnyOrder || parts.length === 0 ? [...new Set(parts)].map((part) => [part]) : [parts];
    this.phrases = this.parts.map((phrase) => phrase.join(" "));
  }

  /** One line around the first match in `text`, and the matches in that line. Undefined if there is none. */
  excerpt(text: string): { snippet: string; highlights: Range[] } | undefined {
    const folded = fold(text);
    const matches = this.parts.map((parts) => findPhrase(folded, parts, 0));
    if (!matches[0] || matches.includes(undefined)) return undefined;
    const [start, end] = unfolded(text, matches[0]);
    const [from, to] = [Math.max(0, start - BEFORE_MATCH), end + AFTER_MATCH];
    const around = text.slice(from, to).replace(/^[\udc00-\udfff]|[\ud800-\udbff]$/g, "");
    const line = `${from > 0 ? "…" : ""}${around.split(SPACES).join(" ").trim()}${to < text.length ? "…" : ""}`;
    // Copied, since a slice would keep the whole text in memory.
    const snippet = Buffer.from(line).toString();
    return { snippet, highlights: this.rangesIn(snippet) };
  }

  /** In order, and without overlaps. */
  private rangesIn(text: string): Range[] {
    const folded = fold(text);
    const ranges: Range[] = [];
    for (const parts of this.parts) {
      for (let found = findPhrase(folded, parts, 0); found; found = findPhrase(folded, parts, found[1])) {
        const range = unfolded(text, found);
        if (ranges.every(([start, end]) => range[1] <= start || range[0] >= end)) ranges.push(range);
      }
    }
    return ranges.sort(([a], [b]) => a - b);
  }
}

function findPhrase(folded: string, parts: string[], from: number): Range | undefined {
  const first = parts[0] as string;
  for (let start = folded.indexOf(first, from); start >= 0; start = folded.indexOf(first, start + 1)) {
    let end = start + first.length;
    const follows = (part: string, index: number): boolean => {
      if (index === 0) return true;
      const gap = end;
      while (SPACES.test(folded.charAt(end))) end++;
      const isThere = end > gap && folded.startsWith(part, end);
      end += part.length;
      return isThere;
    };
    if (parts.every(follows) && !REST_OF_CHARACTER.test(folded.charAt(end))) return [start, end];
  }
  return undefined;
}

function unfolded(text: string, [start, end]: Range): Range {
  const from = unfoldedPosition(text, start);
  return [from, Math.max(from + 1, unfoldedPosition(text, end))];
}
