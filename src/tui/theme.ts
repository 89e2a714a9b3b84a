import type { EditorTheme, MarkdownTheme } from "@mariozechner/pi-tui";
import { printable } from "../index.js";
import type { Pen } from "../session/rewind/wording.js";

/** The terminal's own palette, so that any colour scheme stays readable. Each style has its own end, so they nest. */
const CODES = {
  bold: [1, 22],
  dim: [2, 22],
  italic: [3, 23],
  underline: [4, 24],
  strikethrough: [9, 29],
  red: [31, 39],
  green: [32, 39],
  yellow: [33, 39],
  magenta: [35, 39],
  cyan: [36, 39],
} as const;

export type Paint = (text: string) => string;

export const paint = Object.fromEntries(
  Object.entries(CODES).map(([name, [start, end]]) => [
    name,
    (text: string) => (process.env.NO_COLOR ? text : `\x1b[${start}m${text}\x1b[${end}m`),
  ]),
) as Record<keyof typeof CODES, Paint>;

/** Text from a model, a tool or a file, as it is safe to show. */
export function safe(text: string): string {
  return printable(text.replaceAll("\r\n", "\n")).replaceAll("\t", "   ");
}

export const pen: Pen = (text, tone) => {
  const line = safe(text).replaceAll("\n", "␊");
  return tone ? paint[tone](line) : line;
};

export const markdownTheme: MarkdownTheme = {
  ...paint,
  heading: paint.bold,
  link: paint.cyan,
  linkUrl: paint.dim,
  code: paint.cyan,
  codeBlock: (text) => text,
  codeBlockIndent: "",
  codeBlockBorder: paint.dim,
  quote: paint.italic,
  quoteBorder: paint.dim,
  hr: paint.dim,
  listBullet: paint.dim,
};

export const editorTheme: EditorTheme = {
  borderColor: paint.dim,
  selectList: {
    selectedPrefix: paint.cyan,
    selectedText: paint.cyan,
    description: paint.dim,
    scrollInfo: paint.dim,
    noMatch: paint.dim,
  },
};
