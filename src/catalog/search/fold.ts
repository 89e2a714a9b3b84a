import { truncate } from "../../text.js";

const ALIKE: Record<string, string> = { ς: "σ", ß: "ss", "‘": "'", "’": "'", "“": '"', "”": '"' };

/** Text as it is compared: without case, accents, or the width and composition of characters. */
export function fold(text: string): string {
  if (Buffer.byteLength(text) === text.length) return text.toLowerCase();
  const lower = text.toWellFormed().normalize("NFKD").toLowerCase();
  return lower.replace(/[ςß‘’“”]|[\u0300-\u036f]/g, (character) => ALIKE[character] ?? "");
}

/** Where in `text` the character starts that gave the unit at `position` of `fold(text)`. */
export function unfoldedPosition(text: string, position: number): number {
  let at = 0;
  let left = position;
  for (const stride of [4096, 64, 1]) {
    while (at < text.length) {
      const part = truncate(text.slice(at, at + stride + 1), stride) || text.slice(at, at + 2);
      const { length } = fold(part);
      if (length > left) break;
      left -= length;
      at += part.length;
    }
  }
  return at;
}
