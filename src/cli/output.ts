import { printable } from "../text.js";

const STYLES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33, cyan: 36 };

export type Style = keyof typeof STYLES;

export function paint(style: Style, text: string, stream: NodeJS.WriteStream = process.stdout): string {
  return stream.isTTY && !process.env.NO_COLOR ? `\x1b[${STYLES[style]}m${text}\x1b[0m` : text;
}

/** Waits for the reader, so that long output is never piled up in memory. */
export function writeOut(text: string | Uint8Array): Promise<void> {
  return new Promise((done) => process.stdout.write(text, () => done()));
}

/** One line for the user on stderr, which leaves stdout to the result. */
export function note(message: string): void {
  process.stderr.write(`belay: ${cell(message)}\n`);
}

/** Stored text as it is safe to show within one line. */
export function cell(text: string): string {
  return printable(text).replaceAll("\n", "␊").replaceAll("\t", "␉");
}

/** Rows as aligned columns. The last column is not padded, so it may hold text of any width. */
export function table(rows: string[][]): string {
  const cells = rows.map((row) => row.map(cell));
  const widths: number[] = [];
  for (const row of cells) {
    for (const [column, text] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, text.length);
  }
  const pad = (row: string[]): string[] => row.map((text, column) => text.padEnd(widths[column] ?? 0));
  return cells.map((row) => pad(row).join("  ").trimEnd()).join("\n");
}

export function formatBytes(bytes: number): string {
  const unit = Math.min(4, Math.floor(Math.log10(Math.max(bytes, 1)) / 3));
  return `${(bytes / 1000 ** unit).toFixed(unit === 0 ? 0 : 1)} ${["B", "kB", "MB", "GB", "TB"][unit]}`;
}

/** Local time to the minute. Written out by hand because `Intl` takes longer to load than a listing takes to run. */
export function formatTime(time: string | number): string {
  const date = new Date(time);
  if (Number.isNaN(date.getTime())) return "";
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 16).replace("T", " ");
}

const QUIET_START_MS = 400;

/** Shows how far long work has come. Short work shows nothing. */
export class ProgressLine {
  private nextAt = 0;
  private isShown = false;

  update(text: string): void {
    const now = Date.now();
    this.nextAt ||= now + QUIET_START_MS;
    if (now < this.nextAt) return;
    this.nextAt = now + (process.stderr.isTTY ? 100 : 2000);
    this.isShown = process.stderr.isTTY === true;
    if (this.isShown) process.stderr.write(`\r\x1b[K${text}`);
    else note(text);
  }

  clear(): void {
    if (this.isShown) process.stderr.write("\r\x1b[K");
    this.isShown = false;
    this.nextAt = 0;
  }
}
