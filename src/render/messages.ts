// The one rendering of a conversation, for the viewer and for the HTML export.
import { stripVTControlCharacters } from "node:util";
import { oneLine, plural, truncate } from "../text.js";
import { asTyped } from "../transcript/records.js";
import { type Call, type Draw, gistOf, inputOf, isForUser } from "./calls.js";
import { codeBlock } from "./code.js";
import { markdown, plainText } from "./markdown.js";
import { html, Markup } from "./markup.js";
import type { Part, ReadableMessage } from "./parts.js";

export interface RenderOptions {
  /** Longer texts are cut, and end in a button of the class "show-all". */
  longestText?: number;
  linkTo(uuid: string): string;
  /** The address of the subagent that gave this result, if one did. */
  subagentOf?(result: Result): string | undefined;
}

/** A tool's answer, with the message that holds it and the images that follow it there. */
export interface Result {
  uuid: string;
  isError: boolean;
  text: string;
  attachments: Part[];
}

const SPEAKERS: Partial<Record<ReadableMessage["role"], string>> = { user: "User", assistant: "Assistant" };
const INTERRUPTED = /^\s*\[Request interrupted[^\]]*\]\s*$/;
const LONGEST_GIST = 120;

/** Messages that belong together, such as a response and the results of its calls. Each result goes with its call. */
export function renderMessages(messages: ReadableMessage[], options: RenderOptions): Markup {
  const results = new Map<string, Result>();
  const calls = new Set(
    messages.flatMap(({ parts }) => parts.flatMap((part) => (part.type === "call" ? part.id : []))),
  );
  const rest = messages.map((message) => {
    let result: Result | undefined;
    const parts = message.parts.filter((part) => {
      if (part.type === "result" && calls.delete(part.id)) {
        result = { ...part, uuid: message.uuid, attachments: [] };
        results.set(part.id, result);
      } else if (part.type === "image" || part.type === "omitted") result?.attachments.push(part);
      else result = undefined;
      return !result;
    });
    return { ...message, parts };
  });
  const renderer = new Renderer(results, options);
  const bodies = rest.filter(({ parts }) => parts.length > 0).map((message) => renderer.message(message));
  const [first] = messages;
  if (!first || (bodies.length === 0 && first.role !== "user")) return html``;
  const speaker = SPEAKERS[first.role];
  const model = first.model && html`<span>${oneLine(first.model, 60)}</span>`;
  const header = speaker && html`<header><b>${speaker}</b>${model}${time(first.timestamp)}</header>`;
  return html`<article class="message ${first.role}">${header}${bodies}</article>`;
}

/** A line across the timeline, for something that happened to the conversation itself. */
export function mark(kind: "compaction" | "rewind" | "interruption" | "damage", text: string): Markup {
  return html`<p class="mark ${kind}"><span>${text}</span></p>`;
}

export const COMPACTION_MARK = mark("compaction", "Conversation compacted here");

class Renderer {
  constructor(
    private readonly results: Map<string, Result>,
    private readonly options: RenderOptions,
  ) {}

  message({ role, uuid, parts }: ReadableMessage): Markup {
    const body = parts.map((part) => this.part(part, role));
    return html`<div class="record" id="m-${uuid}" data-uuid="${uuid}">${body}${this.permalink(uuid)}</div>`;
  }

  private part(part: Part, role: ReadableMessage["role"]): Markup {
    if (part.type === "call") return this.call(part);
    if (part.type === "omitted") return html`<p class="aside">Not shown: ${oneLine(part.text, 100)}</p>`;
    // `readable` lets nothing but base64 through, and escaping megabytes of it would be slow.
    if (part.type === "image")
      return html`<img alt="Attached" src="data:${part.mediaType};base64,${new Markup(part.data)}">`;
    const { text } = part;
    if (part.type === "result") return fold("tool", part.isError ? "Error" : "Result", text, this.output(text));
    if (part.type === "thinking") return fold("thinking", "Thinking", text, this.shown(text, markdown));
    if (role === "summary") return fold("note", "Summary of the above", text, this.shown(text, markdown));
    if (role !== "assistant" && INTERRUPTED.test(text)) return mark("interruption", text.trim().slice(1, -1));
    if (role === "note")
      return fold("note", "Note", text.slice(0, 1000).replace(/<\/?[\w-]+>/g, " "), this.output(text));
    if (role === "assistant" || text.includes("```")) return this.shown(text, markdown);
    return this.shown(asTyped(text), plainText);
  }

  private call(call: Call): Markup {
    const result = this.results.get(call.id);
    const state = result ? (result.isError ? "failed" : "done") : "unanswered";
    const badge = state !== "done" && html`<span class="badge">${result ? "Error" : "No result"}</span>`;
    const subagent = result && this.options.subagentOf?.(result);
    const link = subagent && html`<a href="${subagent}">Open subagent</a>`;
    const summary = html`<summary><b>${oneLine(call.name, 100)}</b><span class="gist">${gistOf(call)}</span>${link}${badge}</summary>`;
    const isOpen = isForUser(call) || result?.attachments.some(({ type }) => type === "image");
    const body = [inputOf(call, this.shown), result && this.result(result)];
    return html`<details class="fold tool ${state}"${isOpen && " open"}>${summary}<div class="body">${body}</div></details>`;
  }

  private result({ uuid, text, attachments }: Result): Markup {
    const output = text.trim() ? this.output(text) : attachments.length === 0 && html`<p class="aside">No output</p>`;
    const more = attachments.map((part) => this.part(part, "tool"));
    return html`<div class="result" id="m-${uuid}" data-uuid="${uuid}">${output}${more}${this.permalink(uuid)}</div>`;
  }

  private output(text: string): Markup {
    return this.shown(text, (part) => codeBlock(stripVTControlCharacters(part)));
  }

  private readonly shown = (text: string, draw: Draw): Markup => {
    const start = truncate(text, this.options.longestText ?? text.length);
    const left = text.length - start.length;
    return html`${draw(start)}${left > 0 && html`<button type="button" class="show-all">Show ${plural(left, "more character")}</button>`}`;
  };

  private permalink(uuid: string): Markup {
    return html`<a class="permalink" href="${this.options.linkTo(uuid)}" aria-label="Link to this message">#</a>`;
  }
}

function fold(kind: string, label: string, text: string, body: Markup): Markup {
  const summary = html`<summary><b>${label}</b><span class="gist">${oneLine(text, LONGEST_GIST)}</span></summary>`;
  return html`<details class="fold ${kind}">${summary}<div class="body">${body}</div></details>`;
}

/** In UTC, so that an export is the same wherever it is made. The viewer shows local time instead. */
function time(timestamp: string | undefined): Markup | undefined {
  const date = new Date(timestamp ?? "");
  if (Number.isNaN(date.getTime())) return undefined;
  const iso = date.toISOString();
  return html`<time datetime="${iso}">${iso.slice(0, 19).replace("T", " ")} UTC</time>`;
}
