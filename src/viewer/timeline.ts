// One page of a branch, around any record.
import { isMessageLink, type Link } from "../transcript/link.js";
import type { KnownBranch, TranscriptTail } from "../transcript/tail.js";
import { type PageQuery, START, type TimelinePage } from "./protocol.js";
import { renderRows } from "./rows.js";
import type { ViewedSession } from "./viewed.js";

const MOST_ROWS = 200;
const MOST_RECORDS_IN_ROW = 200;
/** A page ends early, on each side of its anchor, after this many bytes of records. */
const MOST_BYTES = 4_000_000;
/** The first rows that are known may lack records that have not been read yet. */
const UNCERTAIN_ROWS = 2;

type Page = Omit<TimelinePage, "stamp">;

const grouped = new WeakMap<KnownBranch, Link[][]>();

export async function timelinePage(session: ViewedSession, query: PageQuery): Promise<TimelinePage> {
  const tail = session.tail(query.agent);
  // Taken first, so that what is appended meanwhile is asked for again.
  const stamp = tail.stamp();
  tail.refresh();
  const on = (leaf: string | undefined): Promise<Page | undefined> => pageOf(session, tail, { ...query, leaf });
  const onOtherBranch = async (): Promise<Page | undefined> => {
    const leaf = query.at && (await tail.leafBelow(query.at));
    return leaf ? on(leaf) : undefined;
  };
  const page = (await on(query.leaf)) ?? (await on(undefined)) ?? (await onOtherBranch());
  if (page) return { ...page, stamp };
  const last = await pageOf(session, tail, { agent: query.agent, before: query.before + query.after, after: 0 });
  return { ...(last as Page), stamp, isMissing: true };
}

/** Undefined if the branch does not exist, or does not hold `at`. */
async function pageOf(session: ViewedSession, tail: TranscriptTail, query: PageQuery): Promise<Page | undefined> {
  const { at, leaf } = query;
  const [before, after] = [Math.min(query.before, MOST_ROWS), Math.min(query.after, MOST_ROWS)];
  const anchorIn = (branch: KnownBranch): number => {
    const rows = rowsOf(branch);
    if (at === undefined) return rows.length;
    return at === START ? 0 : rows.findLastIndex((row) => row.some(({ id }) => id === at));
  };
  const branch = await tail.branch(leaf, (known) => anchorIn(known) >= before + UNCERTAIN_ROWS);
  const [rows, anchor] = [rowsOf(branch), anchorIn(branch)];
  if (anchor < 0 || (leaf !== undefined && branch.links.length === 0)) return undefined;
  const from = anchor - fitting(rows.slice(Math.max(anchor - before, 0), anchor).reverse());
  const to = anchor + fitting(rows.slice(anchor, anchor + after));
  return {
    rows: renderRows({ session, file: tail.file, rows, damage: branch.damage, query }, from, to),
    hasEarlier: from > 0,
    hasLater: to < rows.length,
    leaf,
    size: tail.size,
  };
}

/** How many of these rows a page takes: at least one. */
function fitting(rows: Link[][]): number {
  let bytes = 0;
  const over = rows.findIndex((row) => {
    bytes += row.reduce((sum, { length }) => sum + length, 0);
    return bytes > MOST_BYTES;
  });
  return over < 0 ? rows.length : over + 1;
}

/** A response's records and the results of its calls make one row. Any other record that is shown has its own. */
function rowsOf(branch: KnownBranch): Link[][] {
  const known = grouped.get(branch);
  if (known) return known;
  const rows: Link[][] = [];
  for (const link of branch.links) {
    if (!isMessageLink(link) && link.kind !== "boundary" && link.kind !== "marker") continue;
    const row = rows.at(-1) ?? [];
    const belongs =
      link.answers !== undefined || (link.responseId !== undefined && link.responseId === row[0]?.responseId);
    if (belongs && row[0]?.kind === "assistant" && row.length < MOST_RECORDS_IN_ROW) row.push(link);
    else rows.push([link]);
  }
  grouped.set(branch, rows);
  return rows;
}
