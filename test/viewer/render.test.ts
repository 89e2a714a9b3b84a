import fc from "fast-check";
import { expect, test } from "vitest";
import { hunkLines, sideBySide } from "../../src/render/diff.js";
import { markdown } from "../../src/render/markdown.js";
import { renderMessages } from "../../src/render/messages.js";
import { readable } from "../../src/render/parts.js";
import { record } from "./support.js";

const OWN_TAG =
  /<\/?(div|p|br|hr|em|strong|del|code|pre|span|a|[uo]l|li|blockquote|h\d|table|thead|tbody|t[rhd])( (class|title|target|rel|start|align)="[^"<>]*"| href="(https?|mailto):[^"<>]*")*>/gi;

test("Markdown yields no tag, attribute or address but its own", () => {
  const piece = fc.constantFrom(
    ...'<img src=x ¦>¦<script>¦<code>¦<!--¦"¦`¦```¦\n¦\n\n¦[a]¦(¦)¦!¦: ¦javascript:x¦http://a.example/¦a@b.example¦*¦|¦-¦ ¦\\¦&lt;¦<'.split(
      "¦",
    ),
  );
  const property = fc.property(fc.array(piece, { maxLength: 30, size: "max" }), (pieces) => {
    expect(markdown(pieces.join("")).source.replace(OWN_TAG, "")).not.toContain("<");
  });
  fc.assert(property, { numRuns: 3000 });
});

test.each([
  ["links that never close", "[a](".repeat(10_000)],
  ["lists nested without end", `${"- ".repeat(20_000)}a`],
  ["a long reference used often", `[a]: http://${"b".repeat(5000)}\n\n${"[a]\n\n".repeat(500)}`],
])("%s stay plain text, and the next text is Markdown again", (_, text) => {
  expect(markdown(text).source).toBe(`<div class="plain">${text}</div>`);
  expect(markdown("**a**").source).toContain("<strong>a</strong>");
});

test("a diff numbers both sides, and takes no line of content for a header", () => {
  const patch =
    "diff --git a/q b/q\n--- a/q\n+++ b/q\n@@ -4,2 +7,2 @@\n same\n--- gone\n+++ new\n\\ No newline at end of file\n";
  const cells = sideBySide(hunkLines(patch), "q").source.matchAll(/class="(\w+)" data-line="(\d+)"><code>([^<]*)/g);
  expect([...cells].map((cell) => cell.slice(1).join(" "))).toEqual([
    "same 4 same",
    "same 7 same",
    "removed 5 -- gone",
    "added 8 ++ new ⊘ no newline",
  ]);
});

test("records of any shape are shown, with nothing left out of a call", () => {
  const nested = JSON.parse(`${'{"a":'.repeat(20_000)}1${"}".repeat(20_000)}`);
  const messages = [
    record("a", null, "assistant", [
      { type: "tool_use", id: "1", name: "Bash", input: { command: "ls", dangerously: true, nested } },
      { type: "tool_use", name: 7, input: null },
      { type: "tool_use", id: "2", name: "TodoWrite", input: { todos: [null, { content: 1 }] } },
      { type: "text", text: "left\u202eright" },
    ]),
    record("b", "a", "user", [{ type: "tool_result", tool_use_id: "unknown", content: "\x1b[31mstray\x1b[0m" }], {
      timestamp: {},
    }),
  ];
  const { source } = renderMessages(
    messages.map((one) => readable(one)),
    { linkTo: (uuid) => `#${uuid}` },
  );
  for (const shown of ["dangerously: true", "left\\u202eright", "<code>stray</code>"]) expect(source).toContain(shown);
});
