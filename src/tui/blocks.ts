import { type Component, Markdown, truncateToWidth, visibleWidth, wrapTextWithAnsi } from "@mariozechner/pi-tui";
import { markdownTheme, safe } from "./theme.js";

/** The renderer gives up on a line that is wider than the screen. */
export function fit(line: string, width: number): string {
  return visibleWidth(line) > width ? truncateToWidth(line, width, "…") : line;
}

/** A part of the screen that is drawn again only when it or the width has changed. */
export class Block implements Component {
  private drawn: { width: number; lines: string[] } | undefined;

  constructor(private readonly draw: (width: number) => string[]) {}

  render(width: number): string[] {
    if (this.drawn?.width !== width) this.drawn = { width, lines: this.draw(width).map((line) => fit(line, width)) };
    return this.drawn.lines;
  }

  invalidate(): void {
    this.drawn = undefined;
  }
}

/** Wraps safe text to the right of a mark, such as a bullet. */
export function hanging(mark: string, text: string, width: number): string[] {
  return beside(mark, wrapTextWithAnsi(text, Math.max(1, width - visibleWidth(mark))));
}

export function markdown(mark: string, source: string, width: number): string[] {
  const room = Math.max(1, width - visibleWidth(mark));
  return beside(mark, new Markdown(safe(source.trim()), 0, 0, markdownTheme).render(room));
}

function beside(mark: string, lines: string[]): string[] {
  const indent = " ".repeat(visibleWidth(mark));
  return lines.map((line, index) => `${index === 0 ? mark : indent}${line}`.trimEnd());
}

/** Wraps safe lines, each under its own indentation. */
export function wrapped(lines: string[], width: number, margin = ""): string[] {
  return lines.flatMap((line) => {
    const text = line.trimStart();
    return hanging(margin + line.slice(0, line.length - text.length), text, width);
  });
}
