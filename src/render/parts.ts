// A message as a person reads it, apart from any markup.
import { isObject } from "../settings/json.js";
import {
  blocksOf,
  type ContentBlock,
  contentOf,
  isPrompt,
  type TranscriptRecord,
  textOf,
} from "../transcript/records.js";

export type Part =
  | { type: "text" | "thinking"; text: string }
  /** `text` is the input, a field to a line. With `input`, the tools that are known get a view of their own. */
  | { type: "call"; id: string; name: string; text: string; input?: Record<string, unknown> }
  | { type: "result"; id: string; isError: boolean; text: string }
  /** `data` is base64. */
  | { type: "image"; mediaType: string; data: string }
  | { type: "omitted"; text: string };

export interface ReadableMessage {
  /** A "note" is written by the client, and a "summary" stands for what a compaction took out. */
  role: "user" | "assistant" | "tool" | "note" | "summary";
  uuid: string;
  timestamp: string | undefined;
  model?: string;
  parts: Part[];
}

const DEEPEST_INPUT = 20;

export function readable(record: TranscriptRecord, uuid = plain(record.uuid)): ReadableMessage {
  return {
    role: roleOf(record),
    uuid,
    timestamp: plain(record.timestamp) || undefined,
    model: plain(record.message?.model) || undefined,
    parts: blocksOf(contentOf(record)).flatMap(partsOf),
  };
}

export function plain(value: unknown): string {
  return typeof value === "string" ? value : "";
}

function roleOf(record: TranscriptRecord): ReadableMessage["role"] {
  if (record.type === "assistant") return "assistant";
  if (record.isCompactSummary) return "summary";
  if (isPrompt(record)) return "user";
  return blocksOf(contentOf(record)).some(({ type }) => type === "tool_result") ? "tool" : "note";
}

function partsOf(block: ContentBlock): Part[] {
  const { type, input } = block;
  if (type === "text" || type === "thinking")
    return plain(block[type]).trim() ? [{ type, text: plain(block[type]) }] : [];
  if (type.endsWith("tool_use")) {
    const [id, name] = [plain(block.id), plain(block.name)];
    return [{ type: "call", id, name, text: inputText(input), input: isObject(input) ? input : undefined }];
  }
  if (type !== "tool_result") return [attachment(block)];
  const content = blocksOf(contentOf({ type: "user", content: block.content }));
  return [
    { type: "result", id: plain(block.tool_use_id), isError: block.is_error === true, text: textOf(content) },
    ...content.filter((inner) => inner.type !== "text").map(attachment),
  ];
}

function attachment({ type, source }: ContentBlock): Part {
  const [mediaType, data] = isObject(source) ? [plain(source.media_type), plain(source.data)] : ["", ""];
  const isImage = type === "image" && /^image\/(png|jpeg|gif|webp)$/.test(mediaType) && !/[^A-Za-z0-9+/=]/.test(data);
  return isImage ? { type: "image", mediaType, data } : { type: "omitted", text: type };
}

/** Strings stand as they are rather than as JSON, which is easier to read and hides no secret behind an escape. */
export function inputText(value: unknown, depth = 0): string {
  if (typeof value !== "object" || value === null) return String(value ?? "");
  if (depth > DEEPEST_INPUT) return "…";
  const lines = Object.entries(value).map(([name, inner]) => {
    const isNested = typeof inner === "object" && inner !== null;
    return `${"  ".repeat(depth)}${name}:${isNested ? "\n" : " "}${inputText(inner, depth + 1)}`;
  });
  return lines.join("\n");
}
