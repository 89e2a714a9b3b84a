import { Marked } from "marked";
import { codeBlock } from "./code.js";
import { html, Markup, visible } from "./markup.js";

/** The parser takes quadratic time on some texts, so a longer one stays plain. */
const LONGEST_MARKDOWN = 50_000;
const MOST_MARKS_IN_PARAGRAPH = 1000;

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
  const isDense = (paragraph: string): boolean => (paragraph.match(/[*_~[`>]/g)?.length ?? 0) > MOST_MARKS_IN_PARAGRAPH;
  if (text.length > LONGEST_MARKDOWN || text.split("\n\n").some(isDense)) return plainText(text);
  return html`<div class="prose">${new Markup(parser.parse(visible(text), { async: false }))}</div>`;
}

export function plainText(text: string): Markup {
  return html`<div class="plain">${text}</div>`;
}
