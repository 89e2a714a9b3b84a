// What a tool was asked to do.
import { isObject } from "../settings/json.js";
import { oneLine } from "../text.js";
import { codeBlock, languageOf } from "./code.js";
import { replacement } from "./diff.js";
import { markdown } from "./markdown.js";
import { html, type Markup } from "./markup.js";
import { inputText, type Part, plain } from "./parts.js";

export type Call = Extract<Part, { type: "call" }>;

/** The fields that say most about a call, best first. */
const TELLING = ["command", "pattern", "file_path", "description", "url", "query", "path", "skill"];
const LONGEST_GIST = 160;

/** One line that stands for the call while it is folded. */
export function gistOf({ text, input }: Call): string {
  if (input?.todos || input?.plan) return "";
  const field = (name: string): string => plain(input?.[name] ?? new RegExp(`^${name}: (.*)`, "m").exec(text)?.[1]);
  return oneLine(TELLING.map(field).find(Boolean) ?? text, LONGEST_GIST);
}

/** Todos and plans are written for the user, so they start unfolded. */
export function isForUser({ name }: Call): boolean {
  return name === "TodoWrite" || name === "ExitPlanMode";
}

/** `shown` draws a text, or its start if it is long. Every field is shown: those without a view of their own as text. */
export function inputOf({ name, text, input }: Call, shown: (text: string, draw: Draw) => Markup): Markup {
  const withRest = (view: Markup, ...used: string[]): Markup => {
    const rest = inputText(Object.fromEntries(Object.entries(input ?? {}).filter(([key]) => !used.includes(key))));
    return html`${rest && html`<div class="fields">${shown(rest, codeBlock)}</div>`}${view}`;
  };
  const { command, content, plan, todos, old_string: before, new_string: after } = input ?? {};
  const path = plain(input?.file_path);
  const code = (source: string, language: string): Markup => shown(source, (part) => codeBlock(part, language));
  if (name === "Bash" && typeof command === "string") return withRest(code(command, "bash"), "command");
  if (name === "Write" && typeof content === "string") return withRest(code(content, languageOf(path)), "content");
  if (name === "ExitPlanMode" && typeof plan === "string") return withRest(shown(plan, markdown), "plan");
  if (name === "TodoWrite" && Array.isArray(todos)) return withRest(todoList(todos), "todos");
  if (name === "Edit" && typeof before === "string" && typeof after === "string") {
    const view = shown(before, (old) => shown(after, (current) => replacement(old, current, path)));
    return withRest(view, "old_string", "new_string");
  }
  return html`${text && shown(text, codeBlock)}`;
}

export type Draw = (text: string) => Markup;

export function todoList(todos: unknown[]): Markup {
  const items = todos
    .filter(isObject)
    .map(
      ({ status, content }) =>
        html`<li data-status="${plain(status)}" title="${plain(status).replace("_", " ")}">${plain(content)}</li>`,
    );
  return html`<ul class="todos">${items}</ul>`;
}
