import type { ContentBlock, Damage, ReadSessionOptions, TranscriptRecord } from "../../index.js";
import { oneLine, plural, printable, truncate } from "../../text.js";
import { toJson } from "../../transcript/json.js";
import { blocksOf, contentOf, isPrompt, textOf } from "../../transcript/records.js";
import type { Cli } from "../cli.js";
import { cell, formatTime, note, paint, writeOut } from "../output.js";
import { sessionId, shortId } from "./find.js";
import { printJsonList } from "./json-list.js";

const RESULT_LINES = 6;
const MOST_DAMAGE_NOTES = 10;

const DAMAGE: Record<Damage["reason"], string> = {
  unreadable: "bytes that are no record were passed over",
  "torn-tail": "a partly written last record was set aside",
  "missing-parent": "a record is missing before this one; the conversation was joined in file order",
  "parent-cycle": "records name each other as parents; the conversation was joined in file order",
};

export async function show(cli: Cli, id: string | undefined, { full, leaf, agent }: ReadSessionOptions): Promise<void> {
  const session = await (await cli.home()).streamSession(await sessionId(cli, id), { full, leaf, agent });
  const { records, damage } = session;
  if (cli.json) return printJsonList({ id: session.id, damage }, "records", records);
  for (const record of records) await writeOut(render(record));
  for (const { file, offset, reason } of damage.slice(0, MOST_DAMAGE_NOTES))
    note(`${file}, byte ${offset}: ${DAMAGE[reason]}`);
  if (damage.length > MOST_DAMAGE_NOTES) note(`${plural(damage.length, "damaged place")} in all; --json lists them`);
}

function render(record: TranscriptRecord): string {
  const body = blocksOf(contentOf(record)).map(renderBlock).filter(Boolean).join("\n");
  const label = record.isCompactSummary ? "summary of the earlier conversation" : isPrompt(record) ? "you" : undefined;
  if (!label) return body && `${body}\n`;
  const details = cell(`${formatTime(record.timestamp ?? "")}  ${shortId(String(record.uuid ?? ""))}`);
  return `\n${paint("cyan", `── ${label}`)}  ${paint("dim", details)}\n${paint("bold", body)}\n\n`;
}

function renderBlock(block: ContentBlock): string {
  if (block.type === "text") return printable(String(block.text ?? ""));
  if (block.type === "thinking") return paint("dim", `(thinking) ${cell(oneLine(String(block.thinking ?? ""), 100))}`);
  if (block.type === "tool_use")
    return paint("yellow", cell(`→ ${block.name} ${oneLine(toJson(block.input ?? {}), 200)}`));
  if (block.type !== "tool_result") return paint("dim", cell(`[${block.type}]`));
  const text = textOf(contentOf({ type: "user", content: block.content })).trimEnd();
  const lines = text
    .split("\n", RESULT_LINES + 1)
    .map((line, index) => `  ${index < RESULT_LINES ? printable(truncate(line, 200)) : "…"}`);
  return paint(block.is_error ? "red" : "dim", lines.join("\n"));
}
