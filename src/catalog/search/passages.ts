import { blocksOf, type ContentBlock, contentOf, isMessage, type TranscriptRecord } from "../../transcript/records.js";

export const ROLES = ["user", "assistant", "tool"] as const;

/** Who a text is from. "tool" covers both a tool's input and its result. */
export type SearchRole = (typeof ROLES)[number];

/** The text that can be searched in a record, by role. Ids, signatures and images are not text. */
export function passagesOf(record: TranscriptRecord): [role: SearchRole, text: string][] {
  if (!isMessage(record)) return [];
  const spoken: unknown[] = [];
  const ofTools: unknown[] = [];
  for (const block of blocksOf(contentOf(record))) {
    if (block.type.endsWith("tool_use")) ofTools.push(block.name, block.input);
    else if (block.type.endsWith("tool_result")) ofTools.push(resultOf(block));
    else spoken.push(block.text ?? block.thinking);
  }
  const passages: [SearchRole, string][] = [
    [record.type as SearchRole, valuesIn(spoken)],
    ["tool", valuesIn(ofTools)],
  ];
  return passages.filter(([, text]) => text);
}

function resultOf({ content }: ContentBlock): unknown {
  return Array.isArray(content) ? content.map((part) => (typeof part === "string" ? part : part?.text)) : content;
}

/** The strings and numbers at any depth, a line each. It does not recurse, because the depth is the model's choice. */
function valuesIn(values: unknown[]): string {
  const lines: unknown[] = [];
  for (const waiting = values.toReversed(); waiting.length > 0; ) {
    const value = waiting.pop();
    if (typeof value === "string" || typeof value === "number") lines.push(value);
    else if (value && typeof value === "object")
      for (const inner of Object.values(value).reverse()) waiting.push(inner);
  }
  return lines.join("\n");
}
