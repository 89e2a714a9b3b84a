import type { Secret } from "./secret-rules.js";

export type { Secret };

/**
 * Where `text` holds keys, tokens and passwords, or one of the `known` values. The ranges are in order and do not
 * overlap. Time grows in step with the text.
 */
export async function findSecrets(text: string, known: string[] = []): Promise<Secret[]> {
  return (await import("./secret-rules.js")).secretsInText(text, known);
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
