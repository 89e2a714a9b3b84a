import { isDeepStrictEqual } from "node:util";
import { type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { BelayError } from "../errors.js";
import { type JsonObject, type KeyPath, MAX_DEPTH, type OnDuplicate } from "./json.js";

const EXPLANATIONS: Record<string, string> = {
  InvalidSymbol: 'this is not JSON; names and text need straight double quotes (")',
  PropertyNameExpected: "a name in double quotes is expected",
  ValueExpected: "a value is expected",
  ColonExpected: "a colon is expected",
  CommaExpected: "a comma is expected",
  CloseBraceExpected: "a closing } is expected",
  CloseBracketExpected: "a closing ] is expected",
  EndOfFileExpected: "the file should end here",
  UnexpectedEndOfComment: "this comment is never closed",
  UnexpectedEndOfString: "this text has no closing quote",
  InvalidEscapeCharacter: "a backslash in this text must be doubled (\\\\)",
  InvalidUnicode: "a backslash in this text must be doubled (\\\\)",
  InvalidCharacter: "this text holds a tab or another control character",
};

/** The value of a text that `name` stands for in messages. */
export function parseJsonc(text: string, name: string, onDuplicate?: OnDuplicate): unknown {
  function read(node: Node, path: KeyPath): unknown {
    if (path.length > MAX_DEPTH) throw tooDeep(name);
    if (node.type === "array") return node.children?.map((item, index) => read(item, [...path, String(index)]));
    if (node.type !== "object") return node.value;
    const object: JsonObject = {};
    for (const property of node.children ?? []) {
      const [{ value: key }, valueNode] = property.children as [Node, Node];
      if (key === "__proto__") continue;
      const value = read(valueNode, [...path, key]);
      if (onDuplicate && Object.hasOwn(object, key) && !isDeepStrictEqual(object[key], value)) {
        onDuplicate([...path, key], () => place(text, name, property.offset));
      }
      object[key] = value;
    }
    return object;
  }
  const tree = parseSyntax(text, name);
  return tree && read(tree, []);
}

/** @internal */
export function parseSyntax(text: string, name: string): Node | undefined {
  const errors: ParseError[] = [];
  let tree: Node | undefined;
  try {
    tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  } catch (error) {
    throw error instanceof RangeError ? tooDeep(name) : error;
  }
  const [first] = errors;
  if (!first) return tree;
  const reason = EXPLANATIONS[printParseErrorCode(first.error)] ?? "this is not valid JSON";
  throw new BelayError("INVALID_SETTINGS", `${place(text, name, first.offset)}: ${reason}`);
}

function tooDeep(name: string): BelayError {
  return new BelayError("LIMIT_EXCEEDED", `${name} is nested more than ${MAX_DEPTH} levels deep`);
}

function place(text: string, name: string, offset: number): string {
  const lines = text.slice(0, offset).split(/\r\n|\r|\n/);
  return `${name}, line ${lines.length}, column ${(lines.at(-1) as string).length + 1}`;
}
