import { type Component, decodeKittyPrintable, type Focusable, Input, matchesKey } from "@mariozechner/pi-tui";
import { hanging, wrapped } from "./blocks.js";
import { paint, pen } from "./theme.js";

const MOST_VISIBLE = 8;
const MOST_NUMBERED = 9;

export interface Choice<T> {
  label: string;
  detail?: string;
  value: T;
}

/** What takes the editor's place until it calls `done`. Undefined means that the user backed out. */
export type Dialog<T> = (done: (answer: T | undefined) => void) => Component;

function frame(lines: string[], body: string[], hint: string, width: number): string[] {
  const rule = paint.cyan("─".repeat(width));
  return [rule, ...wrapped(lines, width, " "), "", ...body, rule, paint.dim(` ${hint}`)];
}

/** A short list, chosen from by number or by arrow keys. The first choice is the default. `lines` are safe already. */
export function menu<T>(lines: string[], choices: Choice<T>[]): Dialog<T> {
  return list(lines, choices, false);
}

/** A list of any length, which typing narrows down. */
export function picker<T>(lines: string[], choices: Choice<T>[]): Dialog<T> {
  return list(lines, choices, true);
}

function list<T>(lines: string[], all: Choice<T>[], filters: boolean): Dialog<T> {
  const filter = new Input();
  let choices = all;
  let at = 0;

  function row({ label, detail = "" }: Choice<T>, index: number, width: number): string[] {
    const mark = index === at ? paint.cyan(" ❯ ") : "   ";
    const text = index === at ? paint.cyan(pen(label)) : pen(label);
    if (filters) return [`${mark}${pen(detail, "dim")}  ${text}`];
    return hanging(`${mark}${paint.dim(`${index + 1}.`)} `, `${text}  ${pen(detail, "dim")}`, width);
  }

  return (done) => ({
    invalidate() {},
    render(width) {
      const first = Math.max(0, Math.min(at - (MOST_VISIBLE >> 1), choices.length - MOST_VISIBLE));
      const rows = choices
        .slice(first, first + MOST_VISIBLE)
        .flatMap((choice, offset) => row(choice, first + offset, width));
      const search = `${Math.min(at + 1, choices.length)} of ${choices.length} · ${pen(filter.getValue()) || "type to filter"} · `;
      return frame(lines, rows, `${filters ? search : ""}↑↓ move · Enter choose · Esc cancel`, width);
    },
    handleInput(key) {
      const number = filters ? 0 : Number(decodeKittyPrintable(key) ?? key);
      if (matchesKey(key, "escape")) done(undefined);
      else if (matchesKey(key, "enter")) done(choices[at]?.value);
      else if (matchesKey(key, "up")) at = Math.max(0, at - 1);
      else if (matchesKey(key, "down")) at = Math.max(0, Math.min(choices.length - 1, at + 1));
      else if (number <= MOST_NUMBERED && choices[number - 1]) done(choices[number - 1]?.value);
      else if (filters) {
        filter.handleInput(key);
        const wanted = filter.getValue().toLowerCase();
        choices = all.filter(({ label, detail }) => `${detail} ${label}`.toLowerCase().includes(wanted));
        at = 0;
      }
    },
  });
}

export function question(text: string): Dialog<string> {
  return (done): Component & Focusable => {
    const input = new Input();
    input.focused = true;
    input.onSubmit = done;
    input.onEscape = () => done(undefined);
    return {
      focused: true,
      invalidate() {},
      render: (width) =>
        frame(
          [pen(text, "bold")],
          input.render(width - 1).map((line) => ` ${line}`),
          "Enter send · Esc cancel",
          width,
        ),
      handleInput: (key) => input.handleInput(key),
    };
  };
}
