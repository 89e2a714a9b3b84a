import { BelayError } from "../../index.js";

export function withLineFeeds(text: string): string {
  return text.replaceAll("\r\n", "\n");
}

/** `text` with the line ending that most lines of `sample` have. */
export function withEndingsOf(sample: string, text: string): string {
  const pairs = sample.length - withLineFeeds(sample).length;
  return pairs * 2 > sample.split("\n").length - 1 ? withLineFeeds(text).replaceAll("\n", "\r\n") : text;
}

/** Replaces exact text, in which a line ending matches either kind. All around a match stays as it was. */
export function replaceText(text: string, wanted: string, replacement: string, everywhere: boolean): string {
  const needle = withLineFeeds(wanted);
  const pieces = withLineFeeds(text).split(needle);
  if (pieces.length === 1)
    throw new BelayError("NOT_FOUND", "old_string is not in the file. Read it again, and copy the text exactly");
  if (pieces.length > 2 && !everywhere) {
    throw new BelayError(
      "INVALID_INPUT",
      `old_string is in the file ${pieces.length - 1} times. Add the lines around it, or set replace_all`,
    );
  }
  let at = 0;
  const take = ({ length }: string): string => {
    const start = at;
    for (let taken = 0; taken < length; taken++) at += text.startsWith("\r\n", at) ? 2 : 1;
    return text.slice(start, at);
  };
  const likeTheFile = withEndingsOf(text, replacement);
  const replace = (match: string): string => (match.includes("\n") ? withEndingsOf(match, replacement) : likeTheFile);
  return pieces.map((piece, index) => (index === 0 ? "" : replace(take(needle))) + take(piece)).join("");
}
