import { isObject } from "./json.js";

export const MASK = "********";

/** Shorter values are switches and numbers, which would match all over a text. */
const SHORTEST_SECRET = 8;

const SECRET_NAME =
  /secret|passw(or)?d|passphrase|credential|(api|access|private)[_-]?key|(key|token|auth|authorization|cookie|headers|dsn|webhook(_url)?|(^|[_.-])(pass|pat)|[_.-]pwd)$|(key|token)[_-]/i;

/** Each keeps its first group and hides the rest. */
const SECRET_SHAPES = [
  /(:\/\/)[^\s/?#"]+(?=@)/g,
  /([?&](?:[\w-]{0,30}(?:key|token|secret|signature|password)|sig)=)[^\s&"]+/gi,
  /\b((?:Bearer|Basic) )[\w.~+/=-]{8,}/g,
  /\b()(?:sk-|[sr]k_live_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|npm_|hf_|AKIA|ASIA|AIza|eyJ)[\w.-]{16,}/g,
];

/** Whether a variable, header or setting of this name is likely to hold a secret. */
export function isSecretName(name: string): boolean {
  return SECRET_NAME.test(name);
}

/** Hides the given values, and whatever has the shape of a key or is the password in an address. */
export function maskSecrets(text: string, secrets: string[] = []): string {
  const spellings = secrets.flatMap((secret) => [secret, JSON.stringify(secret).slice(1, -1)]);
  const longestFirst = spellings.filter(({ length }) => length >= SHORTEST_SECRET).sort((a, b) => b.length - a.length);
  const known = longestFirst.reduce((masked, secret) => masked.replaceAll(secret, MASK), text);
  return SECRET_SHAPES.reduce((masked, shape) => masked.replace(shape, `$1${MASK}`), known);
}

/** The texts, at any depth, that stand under a secret's name or in an `env` or `headers` object. */
export function secretsIn(value: unknown, isSecret = false): string[] {
  if (typeof value === "string") return isSecret ? [value] : [];
  if (Array.isArray(value)) return value.flatMap((item) => secretsIn(item, isSecret));
  if (!isObject(value)) return [];
  return Object.entries(value).flatMap(([name, inner]) =>
    secretsIn(inner, isSecret || name === "env" || isSecretName(name)),
  );
}
