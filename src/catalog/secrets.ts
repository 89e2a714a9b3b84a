import type { Secret } from "./secret-rules.js";

export type { Secret };

/** Shorter values are switches and numbers, which would match all over a text. */
const SHORTEST_KNOWN = 8;

/**
 * Where `text` holds keys, tokens and passwords, or one of the `known` values. The ranges are in order and do not
 * overlap. Time grows in step with the text.
 */
export async function findSecrets(text: string, known: string[] = []): Promise<Secret[]> {
  const { secretsByRule } = await import("./secret-rules.js");
  const found = [...secretsByRule(text), ...occurrences(text, known)].sort((a, b) => a.start - b.start);
  const merged: Secret[] = [];
  for (const secret of found) {
    const last = merged.at(-1);
    if (last && secret.start < last.end) last.end = Math.max(last.end, secret.end);
    else merged.push(secret);
  }
  return merged;
}

/** `text` with `[redacted: KIND]` in place of each secret. */
export async function redact(text: string, known: string[] = []): Promise<string> {
  let redacted = "";
  let position = 0;
  for (const { start, end, kind } of await findSecrets(text, known)) {
    redacted += `${text.slice(position, start)}[redacted: ${kind}]`;
    position = end;
  }
  return redacted + text.slice(position);
}

function* occurrences(text: string, known: string[]): Generator<Secret> {
  const values = known.filter(({ length }) => length >= SHORTEST_KNOWN);
  for (const value of new Set(values.flatMap((plain) => [plain, JSON.stringify(plain).slice(1, -1)]))) {
    for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length)) {
      yield { start, end: start + value.length, kind: "configured value" };
    }
  }
}
