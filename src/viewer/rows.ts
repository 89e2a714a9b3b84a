import type { Damage, TranscriptRecord } from "../index.js";
import { html, type Markup } from "../render/markup.js";
import { COMPACTION_MARK, mark, type Result, renderMessages } from "../render/messages.js";
import { plain, readable } from "../render/parts.js";
import { plural } from "../text.js";
import { type SessionLocation, subagentsOf } from "../transcript/layout.js";
import type { Link } from "../transcript/link.js";
import { recordsAt } from "../transcript/scan.js";
import { type PageQuery, type Row, sessionLink } from "./protocol.js";

interface Source {
  session: SessionLocation;
  file: string;
  rows: Link[][];
  damage: Damage[];
  query: PageQuery;
}

const LONGEST_TEXT = 12_000;
const MOST_DAMAGE_MARKS = 3;

const DAMAGE: Record<Damage["reason"], (damage: Damage) => string> = {
  unreadable: ({ length }) => `${plural(length, "byte")} cannot be read`,
  "torn-tail": () => "the last record is cut off, or still being written",
  "missing-parent": () => "the record before this one is lost",
  "parent-cycle": () => "records name each other as parents",
};

/** The rows in `[from, to)`, each after the marks of the damage that precedes it. */
export function renderRows(source: Source, from: number, to: number): Row[] {
  const { rows, damage, query } = source;
  const endOf = (index: number): number => rows[index]?.at(-1)?.offset ?? -1;
  const damageIn = (after: number, upTo: number): Markup =>
    damageMarks(damage.filter(({ offset }) => offset > after && offset <= upTo));
  if (rows.length === 0 && damage.length > 0)
    return [{ id: "damage", kind: "mark", records: 0, html: damageMarks(damage).source }];
  return rows.slice(from, to).map((links, position) => {
    const index = from + position;
    const isWhole = query.whole && links.some(({ id }) => id === query.at);
    const { kind, body } = renderRow(source, links, isWhole ? undefined : LONGEST_TEXT);
    const trailing = index === rows.length - 1 && damageIn(endOf(index), Number.POSITIVE_INFINITY);
    return {
      id: (links[0] as Link).id,
      kind,
      records: links.length,
      isWhole: isWhole && links.some(({ length }) => length > LONGEST_TEXT),
      html: html`${damageIn(endOf(index - 1), endOf(index))}${body}${trailing}`.source,
    };
  });
}

function renderRow(
  { session, file, query }: Source,
  links: Link[],
  longestText: number | undefined,
): { kind: string; body: Markup } {
  const records = [...recordsAt(file, links)];
  if (links[0]?.kind === "boundary") return { kind: "mark", body: COMPACTION_MARK };
  if (links[0]?.kind === "marker")
    return { kind: "mark", body: mark("rewind", plain(records[0]?.content) || "Switched branch") };
  const messages = records.map((record, index) => readable(record, links[index]?.id));
  const body = renderMessages(messages, {
    longestText,
    linkTo: (at) => sessionLink(session.id, { agent: query.agent, at }),
    subagentOf(result) {
      const agent = agentNamedBy(result, records);
      const exists = agent && subagentsOf(session).some(({ agentId }) => agentId === agent);
      return exists ? sessionLink(session.id, { agent }) : undefined;
    },
  });
  return { kind: body.source ? (messages[0]?.role as string) : "empty", body };
}

function agentNamedBy({ uuid, text }: Result, records: TranscriptRecord[]): string | undefined {
  const details = records.find((record) => record.uuid === uuid)?.toolUseResult as { agentId?: unknown } | undefined;
  return plain(details?.agentId) || /^agentId: (\w+)/m.exec(text.slice(-1000))?.[1];
}

function damageMarks(damage: Damage[]): Markup {
  const marks = damage
    .slice(0, MOST_DAMAGE_MARKS)
    .map((one) => mark("damage", `Damage at byte ${one.offset}: ${DAMAGE[one.reason](one)}`));
  const more = damage.length - marks.length;
  return html`${marks}${more > 0 && mark("damage", `${plural(more, "more damaged place")}; belay doctor lists them`)}`;
}
