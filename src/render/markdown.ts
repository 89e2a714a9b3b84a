import { createContext, Script } from "node:vm";
import { Marked, type Token } from "marked";
import { codeOf } from "../errors.js";
import { codeBlock } from "./code.js";
import { html, Markup, visible } from "./markup.js";

const LONGEST_MARKDOWN = 50_000;
/** On some texts the lexer takes far more than linear time. A script's time limit is the one way to stop it. */
const LEXER_LIMIT_MS = 500;
const LEXING = { script: new Script("lex()"), context: createContext() };
/** A reference that is used many times, or a wide table of short rows, multiplies the text. */
const MOST_GROWTH = 100;

const parser = new Marked({
  breaks: true,
  // HTML in a transcript is not recognised at all, and so is escaped like any other text.
  tokenizer: { html: () => undefined, tag: () => undefined },
  renderer: {
    code: ({ text, lang }) => codeBlock(text, lang?.split(/\s/)[0]).source,
    link({ href, tokens }) {
      return link(href, new Markup(this.parser.parseInline(tokens))).source;
    },
    image: ({ href, text }) => link(href, html`[image: ${text || href}]`).source,
    checkbox: ({ checked }) => (checked ? "☑" : "☐"),
  },
});

function link(href: string, label: Markup): Markup {
  if (!/^(https?:\/\/|mailto:)/i.test(href)) return html`<span class="dead-link" title="${href}">${label}</span>`;
  return html`<a href="${href}" title="${href}" target="_blank" rel="noopener noreferrer">${label}</a>`;
}

/** Nothing in the result runs or loads: an image becomes a link, and only links to the web or to mail are kept. */
export function markdown(text: string): Markup {
  const source = text.length <= LONGEST_MARKDOWN ? parsed(visible(text)) : undefined;
  if (source === undefined || source.length > MOST_GROWTH * text.length) return plainText(text);
  return html`<div class="prose">${new Markup(source)}</div>`;
}

/** Undefined for a text that is too tangled or nested too deeply. */
function parsed(text: string): string | undefined {
  const { script, context } = LEXING;
  context.lex = (): Token[] => parser.lexer(text);
  try {
    return parser.parser(script.runInContext(context, { timeout: LEXER_LIMIT_MS }));
  } catch (error) {
    if (error instanceof RangeError || codeOf(error) === "ERR_SCRIPT_EXECUTION_TIMEOUT") return undefined;
    throw error;
  }
}

export function plainText(text: string): Markup {
  return html`<div class="plain">${text}</div>`;
}
