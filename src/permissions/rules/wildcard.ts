/** Text in which `*` stands for anything, held as the pieces between the stars. */
export type Wildcard = string[];

/** `\*` is a star itself, and `\(` and `\)` are parentheses. Any other backslash is kept. */
export function parseWildcard(text: string): Wildcard {
  return text.split(/(?<!\\)\*/).map((piece) => piece.replace(/\\([*()])/g, "$1"));
}

export function escapeWildcard(text: string): string {
  return text.replace(/\*|(?<=\\)[()]/g, "\\$&");
}

/** Taking the earliest place for each piece is always right, so nothing is tried twice. */
export function matchesWildcard(pieces: Wildcard, text: string): boolean {
  const head = pieces[0] ?? "";
  if (pieces.length === 1) return text === head;
  if (!text.startsWith(head)) return false;
  let position = head.length;
  for (let index = 1; index < pieces.length - 1; index++) {
    const piece = pieces[index] ?? "";
    const found = text.indexOf(piece, position);
    if (found < 0) return false;
    position = found + piece.length;
  }
  const tail = pieces.at(-1) ?? "";
  return text.length - tail.length >= position && text.endsWith(tail);
}

/** A pattern for a command line, or for a skill and its arguments. */
export class LinePattern {
  /** The text before the first wildcard. */
  readonly head: string;
  readonly isExact: boolean;
  private readonly pieces: Wildcard;
  /** A final ` *` also covers the line without arguments. */
  private readonly withoutArguments: Wildcard | undefined;

  constructor(specifier: string) {
    // Between plain words, a tab or a pasted no-break space means a space. Elsewhere it may be part of the command.
    const spaced = /['"\\;|&<>(#\n]/.test(specifier) ? specifier : specifier.replace(/\s+/g, " ");
    const text = spaced.replace(/ ?:\*$/, " *");
    this.pieces = parseWildcard(text);
    this.withoutArguments = text.endsWith(" *") ? parseWildcard(text.slice(0, -2)) : undefined;
    this.head = (this.withoutArguments ?? this.pieces)[0] ?? "";
    this.isExact = this.pieces.length === 1;
  }

  matches(line: string): boolean {
    if (!line.startsWith(this.head)) return false;
    if (matchesWildcard(this.pieces, line)) return true;
    return this.withoutArguments !== undefined && matchesWildcard(this.withoutArguments, line);
  }
}
