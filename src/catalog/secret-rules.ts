import { rules } from "@secretlint/secretlint-rule-preset-recommend";

export interface Secret {
  /** UTF-16 offsets into the text; `end` is exclusive. */
  start: number;
  end: number;
  /** What it looks like, such as "github", "private key" or "password". Never a part of the secret. */
  kind: string;
}

/**
 * Left out of the preset: comments in the text must not silence a rule, "aws" reports a range that leaves the end of
 * the key showing, and the others are covered below in a way that also finds cut keys and any scheme.
 */
const REPLACED = ["filter-comments", "aws", "privatekey", "basicauth", "database-connection-string"];

const PROVIDERS = rules
  .map((rule) => ({ rule, kind: rule.meta.id.replace("@secretlint/secretlint-rule-", "") }))
  .filter(({ kind }) => !REPLACED.includes(kind));

/** The secret is the first group. A token may follow an escaped newline, as it does inside JSON. */
const SHAPES: [kind: string, shape: RegExp][] = [
  [
    "private key",
    /(-----BEGIN [A-Z ]{0,24}PRIVATE KEY(?: BLOCK)?-----(?:(?!-----)[^"'`]){32,16384}(?:-----END [A-Z ]{11,40}-----)?)/dg,
  ],
  ["aws", /(?<![A-Z0-9])((?:AKIA|ASIA)[A-Z0-9]{16})\b/dg],
  [
    "api key",
    /(?:\b|\\[nt])((?:sk-|[sr]k_(?:live|test)_|whsec_|gh[pousr]_|github_pat_|glpat-|xox[a-z]-|AIza|ya29\.|pypi-Ag)(?=[\w-]{0,80}[\dA-Z])[\w-]{16,1024})/dg,
  ],
  ["token", /(?<![\w-])(eyJ[\w-]{8,2048}\.eyJ[\w-]{8,8192}\.[\w-]{8,2048})/dg],
  ["token", /\b(?:Bearer|Basic) ((?=[\w.~+/-]{0,80}[\d=])[\w.~+/=-]{12,4096})/dg],
  ["password", /:\/\/[^\s:/?#@"]{0,128}:((?![$<{*%])[^\s/?#"]{3,256})@/dg],
  ["token", /[?&](?:sig|signature|key|X-Amz-Signature)=([\w%.~+/-]{16,1024})/dgi],
];

/** A name that speaks of a secret, and the value given to it: `DB_PASSWORD=x`, `"apiKey": "x"`, `--token=x`. */
const ASSIGNMENT =
  /(?<word>pass(?:word|wd|phrase)|[_.-](?:pass|pwd)|secret|token|credentials?|(?:api|access|private|secret|signing|encryption|master|account)[_-]?key)(?:[_-]?(?:base|value|\d))?\\?["']?(?<sign>[ \t]{0,32}(?::=|=>|[:=])[ \t]{0,32})(?:\\?"(?<double>(?:[^"\\\n]|\\[^"\n]){4,1024})\\?"|'(?<single>[^'\n]{4,1024})'|(?<bare>[^\s"'`\\=][^\s"'`\\]{3,4096}))/dgi;

const PLACEHOLDER =
  /^(?:\$[{(]|\$[A-Z_]+$|\$[a-z_]+$|[<[{]|%\w+%$|(.)\1+$|your[ _-]|(?:true|false|null|none|undefined|string|password|secret|token|include|same-origin|omit)[,;)]*$)/i;

/** Shorter values are switches and numbers, which would match all over a text. */
const SHORTEST_KNOWN = 8;

/** In order, with overlapping matches merged. Of two that start together, the earlier rule has the more exact kind. */
export function secretsInText(text: string, known: string[]): Secret[] {
  const found = [...providerKeys(text), ...shapes(text), ...assignments(text), ...occurrences(text, known)];
  const merged: Secret[] = [];
  for (const secret of found.sort((a, b) => a.start - b.start)) {
    const last = merged.at(-1);
    if (last && secret.start < last.end) last.end = Math.max(last.end, secret.end);
    else merged.push(secret);
  }
  return merged;
}

/** The rules are run without secretlint's engine, which keeps timing marks of every call for the life of the process. */
function providerKeys(content: string): Secret[] {
  const found: Secret[] = [];
  for (const { rule, kind } of PROVIDERS) {
    const context = {
      createTranslator: () => () => undefined,
      report: ({ range: [start, end] }: { range: [number, number] }) => found.push({ start, end, kind }),
    };
    rule.create(context as never, {}).file?.({ content, ext: ".txt", filePath: "text.txt" } as never);
  }
  return found;
}

function* shapes(text: string): Generator<Secret> {
  for (const [kind, shape] of SHAPES) {
    for (const match of text.matchAll(shape)) {
      const [start, end] = match.indices?.[1] ?? [0, 0];
      yield { start, end, kind };
    }
  }
}

function* assignments(text: string): Generator<Secret> {
  const pattern = new RegExp(ASSIGNMENT);
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const { word = "", sign, double, single, bare } = match.groups ?? {};
    const value = double ?? single ?? bare ?? "";
    const ranges = match.indices?.groups ?? {};
    const [start, end] = (ranges.double ?? ranges.single ?? ranges.bare) as [number, number];
    const isPassword = /pass|pwd/i.test(word);
    const isVariable = sign === "=" && word === word.toUpperCase();
    const isLiteral = bare === undefined ? isPassword || looksRandom(value) : !isCode(value) && looksRandom(value);
    if (!PLACEHOLDER.test(value) && (isLiteral || (isVariable && !/^[\w.]+[([]|^\d{1,5}$/.test(value)))) {
      yield { start, end, kind: isPassword ? "password" : "token" };
    } else {
      // What was taken for a value may hold an assignment of its own.
      pattern.lastIndex = start;
    }
  }
}

function looksRandom(value: string): boolean {
  return value.length >= 6 && !value.includes(" ") && (/\d/.test(value) ? /\D/.test(value) : value.length >= 24);
}

/** An expression such as `config.token2`, `getToken(id)` or `token1;`. */
function isCode(value: string): boolean {
  return /^[a-z_$][\w$]*(?:[([<]|\??\.[a-z_][\w.?]{0,40}(?:[([,;)!]|$)|[,;)]+$)/i.test(value);
}

function* occurrences(text: string, known: string[]): Generator<Secret> {
  const values = known.filter(({ length }) => length >= SHORTEST_KNOWN);
  for (const value of new Set(values.flatMap((plain) => [plain, JSON.stringify(plain).slice(1, -1)]))) {
    for (let start = text.indexOf(value); start >= 0; start = text.indexOf(value, start + value.length)) {
      yield { start, end: start + value.length, kind: "configured value" };
    }
  }
}
