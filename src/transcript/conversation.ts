import { Chain, type Gap, NeedsEarlier } from "./chain.js";
import { choosesBranch, isMessageLink, type Link, toLink } from "./link.js";
import type { Damage, TranscriptRecord } from "./records.js";
import { recordsAt, scanRecords } from "./scan.js";

export interface ReadOptions {
  /** From the first message on, rather than from the last compaction. */
  full?: boolean;
  /** The record that ends the branch to read. The active one by default. */
  leaf?: string;
}

export interface Conversation {
  /** In the order that a model sees them. */
  links: Link[];
  leaf: Link | undefined;
  damage: Damage[];
}

/** Whole, or without what a model is never sent. */
type Keep = boolean | "for-model";

interface CompactMetadata {
  preservedMessages?: { uuids?: unknown };
  preservedSegment?: { headUuid?: string; tailUuid?: string };
}

/**
 * One branch of a transcript. The file is read backwards and no further than the branch needs. With `keepRecords`,
 * what was parsed on the way stays in the links; without, memory use does not depend on the size of the messages.
 */
export function readConversation(file: string, options: ReadOptions & { keepRecords?: Keep } = {}): Conversation {
  const damage: Damage[] = [];
  const newestFirst: Link[] = [];
  let keepRecords = options.keepRecords;
  let wanted: string | undefined;
  const resolve = (isWhole: boolean): Conversation => {
    const gaps: Gap[] = [];
    const branch = selectBranch(new Chain(newestFirst.toReversed(), isWhole), options, gaps);
    for (const { link, reason } of gaps) damage.push({ file, offset: link.offset, length: link.length, reason });
    return { ...branch, damage: damage.sort((a, b) => a.offset - b.offset) };
  };

  let isSeekingPreserved = false;
  for (const located of scanRecords(file, { backward: true, damage })) {
    const link = toLink(located, Boolean(keepRecords));
    if (!link) continue;
    // A second copy of a tool's output, and a third of most transcripts.
    if (keepRecords === "for-model" && located.record.toolUseResult) located.record.toolUseResult = undefined;
    newestFirst.push(link);
    const wasWanted = link.id === wanted;
    if (wasWanted) wanted = undefined;
    if (options.full || wanted || !(link.kind === "boundary" || (wasWanted && isSeekingPreserved))) continue;
    try {
      return resolve(false);
    } catch (error) {
      if (!(error instanceof NeedsEarlier)) throw error;
      // Preserved messages lie just before their boundary. Anything else may be far off, so bodies are not kept.
      isSeekingPreserved = link.kind === "boundary" && JSON.stringify(link.record).includes(`"${error.id}"`);
      wanted = error.id;
      keepRecords = false;
    }
  }
  return resolve(true);
}

/** The `user` and `assistant` records of a conversation, as stored, one at a time. */
export function messageRecords(file: string, { links }: Conversation): Generator<TranscriptRecord> {
  return recordsAt(file, links.filter(isMessageLink));
}

/** The end of the active branch, if Belay wrote it: it always writes that last, so the file's tail settles it. */
export function readOwnLeaf(file: string): Link | undefined {
  for (const located of scanRecords(file, { backward: true })) {
    const link = toLink(located);
    if (link && link.kind !== "pointer") return link.writer === "belay" && choosesBranch(link) ? link : undefined;
  }
  return undefined;
}

export function selectBranch(chain: Chain, options: ReadOptions, gaps?: Gap[]): Omit<Conversation, "damage"> {
  const leaf = options.leaf === undefined ? chain.activeLeaf() : chain.find(options.leaf);
  const path = chain.pathTo(leaf, options.full === true, gaps);
  const [boundary, summary, ...rest] = path;
  const preserved = !options.full && boundary?.kind === "boundary" ? preservedBy(boundary, chain) : [];
  const links = boundary && summary && preserved.length > 0 ? [boundary, summary, ...preserved, ...rest] : path;
  return { links: withParallelCalls([...new Set(links)], chain), leaf };
}

function preservedBy(boundary: Link, chain: Chain): Link[] {
  const { preservedMessages, preservedSegment } = (boundary.record?.compactMetadata ?? {}) as CompactMetadata;
  if (Array.isArray(preservedMessages?.uuids)) return preservedMessages.uuids.flatMap((id) => chain.find(id) ?? []);
  const head = preservedSegment?.headUuid && chain.find(preservedSegment.headUuid);
  if (!head) return [];
  const segment = new Set<Link>();
  let link = chain.find(preservedSegment.tailUuid ?? "");
  for (; link && !segment.has(link); link = link === head ? undefined : chain.parentOf(link)) segment.add(link);
  return segment.has(head) ? [...segment].reverse() : [];
}

/**
 * Claude Code 2.1 hangs each result of parallel tool calls from its own call, so a walk up the parents misses some
 * calls and results. They are put back beside their response; those forks are not branches.
 */
function withParallelCalls(path: Link[], chain: Chain): Link[] {
  if (path.length === chain.links.length) return path;
  const onPath = new Set(path);
  const answered = new Set(path.flatMap((link) => link.answers ?? []));
  /** For each record of a response, or result of one, that response's id. */
  const responses = new Map<string, string>();
  const missed = new Map<string, Link[]>();
  for (const link of chain.links) {
    if (link.writer === "belay") continue;
    const above = responses.get(link.parent ?? "");
    if (onPath.has(link)) {
      const response = link.responseId ?? (link.answers && above);
      if (response) responses.set(link.id, response);
    } else if (above && (link.responseId === above || link.answers?.every((id) => !answered.has(id)))) {
      for (const id of link.answers ?? []) answered.add(id);
      responses.set(link.id, above);
      missed.set(above, [...(missed.get(above) ?? []), link]);
    }
  }
  if (missed.size === 0) return path;

  const merged: Link[] = [];
  let waiting: Link[] = [];
  for (const link of path) {
    const endsResponse = isMessageLink(link) && !responses.has(link.id);
    while (waiting[0] && (endsResponse || waiting[0].offset < link.offset)) merged.push(waiting.shift() as Link);
    merged.push(link);
    waiting = [...waiting, ...(missed.get(link.responseId ?? "") ?? [])];
    missed.delete(link.responseId ?? "");
  }
  return [...merged, ...waiting];
}
