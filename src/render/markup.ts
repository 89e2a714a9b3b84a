import { printable } from "../text.js";

/** HTML that is safe to put in a page. Only `html` and the renderers of code and Markdown make it. */
export class Markup {
  constructor(readonly source: string) {}
}

type Value = Markup | string | number | false | undefined | Value[];

/** A template whose values are escaped unless they are `Markup`. Attributes must be in double quotes. */
export function html(pieces: TemplateStringsArray, ...values: Value[]): Markup {
  return new Markup(pieces.reduce((source, piece, index) => source + sourceOf(values[index - 1]) + piece));
}

/** Stored text with its control characters made visible, so that none can hide or reorder what is shown. */
export function visible(text: string): string {
  return printable(text.replaceAll("\r\n", "\n"));
}

function sourceOf(value: Value): string {
  if (value instanceof Markup) return value.source;
  if (Array.isArray(value)) return value.map(sourceOf).join("");
  if (value === false || value === undefined) return "";
  return visible(String(value))
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replaceAll('"', "&quot;");
}
