import { html } from "../../render/markup.js";
import type { ReadableMessage } from "../../render/parts.js";
import { MESSAGE_STYLE } from "../../render/style.js";
import type { Entry, ReadableSession } from "./entries.js";

const POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; form-action 'none'";

const PAGE_STYLE = `
body { max-width: 900px; margin: 32px auto; padding: 0 28px; }
body > :is(h1, h2, p) { overflow-wrap: anywhere; }
body > h1 { margin: 0; font-size: 22px; line-height: 1.3; }
body > h2 { margin: 40px 0 0; padding-top: 20px; border-top: 1px solid var(--line); font-size: 17px; }
.message.assistant + .message.assistant > header { display: none; }
:target { outline: 2px solid var(--accent); outline-offset: 2px; }
`;

/** A call waits for its result for no more than this many messages, which bounds the memory that an export takes. */
const MOST_IN_GROUP = 50;

/** One page with no script, which loads nothing. It shows messages as the viewer does. */
export async function* toHtml({ id, title, project, entries }: ReadableSession): AsyncGenerator<string> {
  const { COMPACTION_MARK, renderMessages } = await import("../../render/messages.js");
  yield `<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${POLICY}">
<meta http-equiv="X-DNS-Prefetch-Control" content="off">
<meta name="viewport" content="width=device-width, initial-scale=1">
<style>${MESSAGE_STYLE}${PAGE_STYLE}</style>\n`;
  yield html`<title>${title}</title></head><body>\n<h1>${title}</h1><p class="aside">Session ${id} in ${project}</p>\n`
    .source;
  for await (const item of grouped(entries)) {
    if (Array.isArray(item)) yield renderMessages(item, { linkTo: (uuid) => `#m-${uuid}` }).source;
    else yield (item.type === "subagent" ? html`<h2>Subagent ${item.agentId}</h2>` : COMPACTION_MARK).source;
    yield "\n";
  }
  yield "</body></html>\n";
}

/** Keeps each call together with its result. */
async function* grouped(
  entries: AsyncIterable<Entry>,
): AsyncGenerator<ReadableMessage[] | Exclude<Entry, { type: "message" }>> {
  const group: ReadableMessage[] = [];
  const waiting = new Set<string>();
  for await (const entry of entries) {
    const isOfResponse = entry.type === "message" && (entry.role === "assistant" || entry.role === "tool");
    if (group.length > 0 && !(isOfResponse && waiting.size > 0 && group.length < MOST_IN_GROUP)) {
      yield group.splice(0);
      waiting.clear();
    }
    if (entry.type !== "message") {
      yield entry;
      continue;
    }
    group.push(entry);
    for (const part of entry.parts) {
      if (part.type === "call") waiting.add(part.id);
      else if (part.type === "result") waiting.delete(part.id);
    }
  }
  yield group;
}
