import { truncate } from "../../text.js";

const ALIKE: Record<string, string> = { ς: "σ", ß: "ss", "‘": "'", "’": "'", "“": '"', "”": '"' };
/** Replacing in a text takes memory for each match, so a long one is folded in parts. */
const LONGEST_PART = 1 << 16;

/** Text as it is compared: without case, accents, or the width and composition of characters. */
export function fold(text: string): string {
  if (Buffer.byteLength(text) === text.length) return text.toLowerCase();
  let folded = "";
  for (let at = 0; at < text.length; ) {
    const part = partAt(text, at, LONGEST_PART);
    folded += foldAnyScript(part);
    at += part.length;
  }
  return folded;
}

/** Up to `length` units from `at`, and at least one whole character. */
function partAt(text: string, at: number, length: number): string {
  return truncate(text.slice(at, at + length + 1), length) || text.slice(at, at + 2);
}

function foldAnyScript(text: string): string {
  const lower = text.toWellFormed().normalize("NFKD").toLowerCase();
  return lower.replace(/[ςß‘’“”]|[\u0300-\u036f]/g, (character) => ALIKE[character] ?? "");
}

/** Where in `text` the character starts that gave the unit at `position` of `fold(text)`. */
export function unfoldedPosition(text: string, position: number): number {
  let at = 0;
  let left = position;
  for (const stride of [4096, 64, 1]) {
    while (at < text.length) {
      const part = partAt(text, at, stride);
      const { length } = fold(part);
      if (length > left) break;
      left -= length;
      at += part.length;
    }
  }
  return at;
}
