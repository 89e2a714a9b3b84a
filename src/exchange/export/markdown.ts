import { printable } from "../../text.js";
import type { Entry, Part, ReadableSession } from "./entries.js";
import { COMPACTION, captionOf, headingOf, timeOf } from "./labels.js";

const OPENING_FENCE = /^[ \t]*(`{3,}(?=[^`]*$)|~{3,})[ \t]*([\w+#-]*)/;
/**
 * What stays as it is: an escaped mark, a code span, and the end of a link to a plain web address. Then what is
 * escaped: the start of HTML, of an image, of any other link, and of code whose end is unsure.
 */
const INLINE =
  /(\\[!-/:-@[-`{-~]|`[^`|]{1,500}`(?!`)|\]\(https?:\/\/[\w./%?=&#:~+-]{1,500}\))|<|!(?=\[)|\](?=[(:])|`|~(?=~~)/g;

export async function* toMarkdown({ id, title, project, entries }: ReadableSession): AsyncGenerator<string> {
  yield `# ${inline(title)}\n\nSession ${inline(id)} in ${inline(project)}\n`;
  for await (const entry of entries) yield `\n${entryMarkdown(entry)}\n`;
}

function entryMarkdown(entry: Entry): string {
  if (entry.type === "compaction") return `---\n\n**${COMPACTION}**\n\n---`;
  if (entry.type === "subagent") return `# Subagent ${inline(entry.agentId)}`;
  const heading = ["##", headingOf(entry), entry.timestamp && `(${timeOf(entry.timestamp)})`].filter(Boolean).join(" ");
  return [heading, ...entry.parts.map(partMarkdown)].join("\n\n");
}

function partMarkdown(part: Part): string {
  if (part.type === "image") return `![Image](data:${part.mediaType};base64,${part.data})`;
  const text = printable(part.text.replaceAll("\r\n", "\n"));
  if (part.type === "text") return prose(text);
  const caption = `*${inline(captionOf(part))}*`;
  return part.type === "omitted" ? caption : `${caption}\n\n${fenced(text)}`;
}

/** A message's own Markdown keeps its look, but cannot hold HTML, load anything or swallow what follows it. */
function prose(text: string): string {
  const blocks: string[] = [];
  let open: { fence: string; language: string; lines: string[] } | undefined;
  for (const line of text.split("\n")) {
    const opening = open ? undefined : OPENING_FENCE.exec(line);
    if (opening) {
      open = { fence: opening[1] as string, language: opening[2] as string, lines: [] };
    } else if (!open) {
      // The first two levels of heading are the export's own.
      blocks.push(escapeMarks(line).replace(/^ {0,3}(?=#{1,2}\s)/, "##"));
    } else if (line.trim().startsWith(open.fence) && !/[^`~]/.test(line.trim())) {
      blocks.push(fenced(open.lines.join("\n"), open.language));
      open = undefined;
    } else {
      open.lines.push(line);
    }
  }
  if (open) blocks.push(fenced(open.lines.join("\n"), open.language));
  return blocks.join("\n");
}

function fenced(text: string, language = ""): string {
  let longest = 2;
  for (const [run] of text.matchAll(/`{3,}/g)) longest = Math.max(longest, run.length);
  const fence = "`".repeat(longest + 1);
  return `${fence}${language}\n${text}${text.endsWith("\n") ? "" : "\n"}${fence}`;
}

function inline(text: string): string {
  return escapeMarks(printable(text).replaceAll("\n", " "));
}

function escapeMarks(line: string): string {
  return line.replace(INLINE, (mark, kept) => kept ?? (mark === "<" ? "&lt;" : `\\${mark}`));
}
