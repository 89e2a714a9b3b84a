import { statSync } from "node:fs";
import { readRange, withFile } from "../../disk/read.js";
import { Chain, type Gap } from "../../transcript/chain.js";
import { isMessageLink, type Link, toLink } from "../../transcript/link.js";
import type { Damage, TranscriptRecord } from "../../transcript/records.js";
import { type Located, scanRecords } from "../../transcript/scan.js";
import type { Quirk } from "./types.js";

/** The types that Claude Code follows a chain through. */
const LINK_TYPES = ["user", "assistant", "system", "attachment", "progress"];

export interface Flaw {
  reason: Damage["reason"] | Quirk;
  offset: number;
  length: number;
}

/** What is wrong with a transcript, and how its records hang together all the same. */
export interface Diagnosis {
  flaws: Flaw[];
  chain: Chain;
  /** The records whose `parentUuid` leads nowhere, and the one that each follows instead. */
  newParents: Map<Link, Link | undefined>;
  /** The records of types that Claude Code may not follow. */
  unknown: Set<Link>;
}

/** Reads a whole transcript, keeping no message bodies. `forClient` adds what only Claude Code would stumble on. */
export function diagnose(file: string, forClient: boolean, visit?: (located: Located, link?: Link) => void): Diagnosis {
  const damage: Damage[] = [];
  const flaws: Flaw[] = [];
  const links: Link[] = [];
  const unknown = new Set<Link>();
  let previous: Located | undefined;
  for (const located of scanRecords(file, { damage })) {
    const { record, offset, length } = located;
    const link = toLink(located);
    visit?.(located, link);
    if (forClient && previous && offset === previous.offset + previous.length)
      flaws.push({ reason: "no-final-newline", offset, length: 0 });
    previous = located;
    if (!link) continue;
    links.push(link);
    if (forClient && link.kind === "other" && !LINK_TYPES.includes(record.type)) unknown.add(link);
    if (forClient && isMessageLink(link) && isIncomplete(record, link))
      flaws.push({ reason: "incomplete-record", offset, length });
  }
  if (forClient) flaws.push(...quirksAtEnds(file, previous));

  const chain = new Chain(links);
  const { parents, gaps } = resolveParents(chain);
  for (const link of chain.links) {
    if (unknown.has(parents.get(link) as Link) && !unknown.has(link)) gaps.push({ link, reason: "unknown-link" });
  }
  const newParents = new Map<Link, Link | undefined>();
  for (const { link, reason } of gaps) {
    // A compaction starts a new chain, so what it followed need not be there.
    if (link.kind === "boundary" || newParents.has(link)) continue;
    let parent = parents.get(link);
    while (parent && unknown.has(parent)) parent = parents.get(parent);
    newParents.set(link, parent);
    flaws.push({ reason, offset: link.offset, length: link.length });
  }
  const all = [...damage.map(({ reason, offset, length }) => ({ reason, offset, length })), ...flaws];
  return { flaws: all.sort((a, b) => a.offset - b.offset), chain, newParents, unknown };
}

/** Each record's parent as Belay's reader finds it, on every branch and with no cycle left. */
function resolveParents(chain: Chain): {
  parents: Map<Link, Link | undefined>;
  gaps: { link: Link; reason: Flaw["reason"] }[];
} {
  const gaps: Gap[] = [];
  const parents = new Map(chain.links.map((link) => [link, chain.parentOf(link, gaps)]));
  const active = chain.pathTo(chain.activeLeaf(), true, gaps);
  for (const [at, link] of active.entries()) parents.set(link, active[at - 1]);

  const rooted = new Set(active);
  for (const [at, start] of chain.links.entries()) {
    const walked = new Set<Link>();
    for (let link: Link | undefined = start; link && !rooted.has(link); link = parents.get(link)) {
      const parent = parents.get(link);
      if (!walked.add(link).has(parent as Link)) continue;
      parents.set(link, chain.links[at - 1]);
      gaps.push({ link, reason: "parent-cycle" });
    }
    for (const link of walked) rooted.add(link);
  }
  return { parents, gaps };
}

function isIncomplete({ type, message }: TranscriptRecord, { hasUuid, timestamp, parent }: Link): boolean {
  const hasContent = Array.isArray(message?.content) || (type === "user" && typeof message?.content === "string");
  return !hasContent || !hasUuid || !timestamp || parent === undefined;
}

function quirksAtEnds(file: string, last: Located | undefined): Flaw[] {
  const { size } = statSync(file);
  const flaws: Flaw[] = [];
  if (withFile(file, (fd) => readRange(fd, 0, 3)).toString() === "\ufeff")
    flaws.push({ reason: "byte-order-mark", offset: 0, length: 3 });
  if (last && last.offset + last.length === size) flaws.push({ reason: "no-final-newline", offset: size, length: 0 });
  return flaws;
}
