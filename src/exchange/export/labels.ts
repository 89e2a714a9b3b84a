// The words of the Markdown export.
import { oneLine } from "../../text.js";
import type { Entry, Part } from "./entries.js";

export const COMPACTION = "Conversation compacted here";

const ROLES = { user: "User", assistant: "Assistant", tool: "Tool", note: "Note", summary: "Summary of the above" };

export function headingOf({ role }: Extract<Entry, { type: "message" }>): string {
  return ROLES[role];
}

/** In UTC, so that an export is the same wherever it is made. Empty if the time is not valid. */
export function timeOf(timestamp: string | undefined): string {
  const time = new Date(timestamp ?? "");
  return Number.isNaN(time.getTime()) ? "" : `${time.toISOString().slice(0, 19).replace("T", " ")} UTC`;
}

export function captionOf(part: Part): string {
  if (part.type === "call") return `Call: ${oneLine(part.name, 100)}`;
  if (part.type === "result") return part.isError ? "Error" : "Result";
  return part.type === "omitted" ? `Not shown: ${oneLine(part.text, 100)}` : "Thinking";
}
