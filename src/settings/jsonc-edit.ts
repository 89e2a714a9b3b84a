import { createScanner, type Node } from "jsonc-parser";
import { BelayError } from "../errors.js";
import { type KeyPath, nest } from "./json.js";
import { parseSyntax } from "./jsonc-syntax.js";
import { formatKey } from "./keys.js";

// The library's own `modify` reformats neighbouring lines and drops the comments around a removed key.

interface Style {
  newline: string;
  /** One level of indentation. */
  step: string;
}

/** The text with one key set, or removed if `value` is undefined. Everything else stays as it was typed. */
export function editJsonc(text: string, name: string, path: KeyPath, value: unknown): string {
  const style = { newline: /\r\n|\r|\n/.exec(text)?.[0] ?? "\n", step: /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  " };
  let node = parseSyntax(text, name);
  if (!node) {
    if (value === undefined) return text;
    const comments = text.trim() ? text.trimEnd() + style.newline : "";
    return comments + render(nest(path, value), "", style) + style.newline;
  }
  for (const [depth, key] of path.entries()) {
    if (node.type !== "object") {
      if (value === undefined) return text;
      const holder = depth === 0 ? name : `${name}: ${formatKey(path.slice(0, depth))}`;
      throw new BelayError("INVALID_SETTINGS", `${holder} is not an object, so ${formatKey(path)} cannot be set`);
    }
    const matches: Node[] = node.children?.filter((property) => property.children?.[0]?.value === key) ?? [];
    const last = matches.at(-1);
    if (!last) return value === undefined ? text : insert(text, node, key, nest(path.slice(depth + 1), value), style);
    if (depth === path.length - 1 && (value === undefined || matches.length > 1)) {
      return editJsonc(without(text, matches[0] as Node), name, path, value);
    }
    node = last.children?.[1] as Node;
  }
  const grown = Array.isArray(value) ? withItemsAdded(text, node, value, style) : undefined;
  return grown ?? splice(text, node.offset, endOf(node), render(value, indentOf(text, node.parent as Node), style));
}

/** Without an indent, all on one line. */
function render(value: unknown, indent: string | undefined, { newline, step }: Style): string {
  if (indent === undefined) return JSON.stringify(value);
  return JSON.stringify(value, null, step).replaceAll("\n", newline + indent);
}

/** Adding a rule to a list is the commonest edit, and must keep the comments between the others. */
function withItemsAdded(text: string, list: Node, items: unknown[], style: Style): string | undefined {
  const old = list.type === "array" ? (list.children ?? []) : [];
  if (old.length === 0 || old.some((item, index) => item.children || item.value !== items[index])) return undefined;
  const added = items.slice(old.length);
  if (added.length === 0) return text;
  return append(text, list, style, (indent) => added.map((item) => render(item, indent, style)));
}

function insert(text: string, object: Node, key: string, value: unknown, style: Style): string {
  return append(text, object, style, (indent) => [`${JSON.stringify(key)}: ${render(value, indent, style)}`]);
}

/** Adds members after the last one of an object or list, laid out as that one is. */
function append(text: string, parent: Node, style: Style, members: (indent: string | undefined) => string[]): string {
  const last = parent.children?.at(-1);
  const close = endOf(parent) - 1;
  const contentEnd = text.slice(0, close).trimEnd().length;
  const closeIndent = indentOf(text, { offset: close });
  if (last && closeIndent === undefined) {
    return splice(text, endOf(last), endOf(last), `, ${members(undefined).join(", ")}`);
  }
  const outer = closeIndent ?? /^[ \t]*/.exec(text.slice(lineStart(text, close)))?.[0] ?? "";
  const indent = (last && indentOf(text, last)) ?? outer + style.step;
  const lines = members(indent).map((member) => style.newline + indent + member);
  if (closeIndent === undefined) return splice(text, contentEnd, close, lines.join(",") + style.newline + outer);
  const hasTrailingComma = last !== undefined && commaAfter(text, last) !== undefined;
  const lineEnd = contentEnd + text.slice(contentEnd).search(/[\r\n]/);
  const added = splice(text, lineEnd, lineEnd, lines.join(",") + (hasTrailingComma ? "," : ""));
  return last && !hasTrailingComma ? splice(added, endOf(last), endOf(last), ",") : added;
}

function without(text: string, property: Node): string {
  const siblings = property.parent?.children ?? [];
  const previous = siblings[siblings.indexOf(property) - 1];
  const ownComma = commaAfter(text, property);
  let rest = ownComma === undefined ? text : splice(text, ownComma, ownComma + 1, "");
  const [blank = "", lineBreak] = /^[ \t]*(\r\n|\r|\n)?/.exec(rest.slice(endOf(property))) ?? [];
  const hadOwnLine = lineBreak !== undefined && indentOf(text, property) !== undefined;
  rest = hadOwnLine
    ? splice(rest, lineStart(text, property.offset), endOf(property) + blank.length, "")
    : splice(rest, property.offset, endOf(property) + (lineBreak || ownComma === undefined ? 0 : blank.length), "");
  // The file may be read by programs that take no trailing comma.
  const strayComma = ownComma === undefined && previous ? commaAfter(text, previous) : undefined;
  if (strayComma === undefined) return rest;
  const gapEnd = /^[ \t]*$/.test(text.slice(strayComma + 1, property.offset)) ? property.offset : strayComma + 1;
  return splice(rest, strayComma, gapEnd, "");
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

/** The blanks before something that starts its line; undefined if it does not. */
function indentOf(text: string, { offset }: { offset: number }): string | undefined {
  const before = text.slice(lineStart(text, offset), offset);
  return /^[ \t]*$/.test(before) ? before : undefined;
}

function lineStart(text: string, offset: number): number {
  return Math.max(text.lastIndexOf("\n", offset), text.lastIndexOf("\r", offset)) + 1;
}

function endOf(node: Node): number {
  return node.offset + node.length;
}

function splice(text: string, start: number, end: number, replacement: string): string {
  return text.slice(0, start) + replacement + text.slice(end);
}
