import { printable } from "../../text.js";
import type { Entry, Part, ReadableSession } from "./entries.js";
import { COMPACTION, captionOf, headingOf, timeOf } from "./labels.js";

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

const STYLE = `
:root { color-scheme: light dark; }
body { font: 16px/1.5 system-ui, sans-serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem; }
h1 { font-size: 1.5rem; overflow-wrap: anywhere; }
h3, summary, .aside { font-size: .85rem; opacity: .75; margin: .25rem 0; }
time { font-weight: normal; margin-left: .5rem; }
article { margin: .75rem 0; padding: .25rem .75rem; border-radius: .5rem; content-visibility: auto; }
.user, .summary, pre { background: #8882; }
.text, pre { white-space: pre-wrap; overflow-wrap: anywhere; }
pre { font-size: .85rem; padding: .5rem; border-radius: .25rem; }
img { max-width: 100%; }
.compaction { border-block: 1px dashed; padding: .5rem; text-align: center; }
`;

/** One page with no script, which loads nothing. */
export async function* toHtml({ id, title, project, entries }: ReadableSession): AsyncGenerator<string> {
  yield `<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${text(title)}</title><style>${STYLE}</style></head><body>
<h1>${text(title)}</h1><p class="aside">Session ${text(id)} in ${text(project)}</p>\n`;
  for await (const entry of entries) yield `${entryHtml(entry)}\n`;
  yield "</body></html>\n";
}

function entryHtml(entry: Entry): string {
  if (entry.type === "compaction") return `<p class="compaction">${COMPACTION}</p>`;
  if (entry.type === "subagent") return `<h2>Subagent ${text(entry.agentId)}</h2>`;
  const heading = `<h3>${headingOf(entry)} <time>${timeOf(entry.timestamp)}</time></h3>`;
  return `<article class="${entry.role}">${heading}${entry.parts.map(partHtml).join("")}</article>`;
}

function partHtml(part: Part): string {
  if (part.type === "text") return `<div class="text">${text(part.text)}</div>`;
  if (part.type === "image") return `<img alt="Image" src="data:${part.mediaType};base64,${part.data}">`;
  if (part.type === "omitted") return `<p class="aside">${text(captionOf(part))}</p>`;
  const open = part.type === "call" ? " open" : "";
  return `<details${open}><summary>${text(captionOf(part))}</summary><pre>${text(part.text)}</pre></details>`;
}

/** For the content of an element. Stored text never goes into an attribute. */
function text(stored: string): string {
  const shown = printable(stored.replaceAll("\r\n", "\n"));
  return shown.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}
