import { oneLine } from "../text.js";
import { Chain } from "./chain.js";
import { selectBranch } from "./conversation.js";
import { idOf, isMessageLink, type Link, toLink } from "./link.js";
import { contentOf, STATE, textOf } from "./records.js";
import { findRecord, recordsAt, scanRecords } from "./scan.js";

export interface Branch {
  /** The uuid of its last message. */
  leaf: string;
  isActive: boolean;
  timestamp: string | undefined;
  /** The start of its last message. */
  text: string;
}

/** The whole tree of a transcript, without the messages' bodies. */
export function readChain(file: string): Chain {
  const links: Link[] = [];
  for (const located of scanRecords(file)) {
    const link = toLink(located);
    if (link) links.push(link);
  }
  return new Chain(links);
}

/** Every way that a conversation has ended, the active one first and then the newest. */
export function listBranches(file: string): Branch[] {
  const chain = readChain(file);
  const active = selectBranch(chain, { full: true }).links;
  const activeLeaf = active.findLast(isMessageLink);
  const leaves = activeLeaf ? [activeLeaf] : [];
  const seen = new Set(active);
  for (const leaf of chain.links.toReversed()) {
    if (seen.has(leaf) || !isMessageLink(leaf)) continue;
    // The result of one of several parallel calls ends no branch, though nothing follows it.
    const isSideResult = leaf.writer !== "belay" && leaf.answers && seen.has(chain.parentOf(leaf) as Link);
    if (!isSideResult) leaves.push(leaf);
    for (let link: Link | undefined = leaf; link && !seen.has(link); link = chain.parentOf(link)) seen.add(link);
  }
  return [...recordsAt(file, leaves)].map((record, index) => {
    const leaf = leaves[index] as Link;
    return {
      leaf: leaf.id,
      isActive: leaf === activeLeaf,
      timestamp: leaf.timestamp,
      text: oneLine(textOf(contentOf(record)), 200),
    };
  });
}

/** The last value stored under `key` on the branch that ends at `leaf`, across compactions. */
export function recallState(file: string, key: string, leaf: string | null): unknown {
  const isWanted = (record: Record<string, unknown>): boolean => record.subtype === STATE && record.key === key;
  if (leaf === null || !findRecord(file, isWanted, { backward: true, containing: [STATE] })) return undefined;
  // Parents precede their children, so one pass backwards usually follows the branch, and stops early.
  let wanted: unknown = leaf;
  for (const located of scanRecords(file, { backward: true })) {
    const { record } = located;
    if (idOf(located) !== wanted) continue;
    if (isWanted(record)) return record.value;
    wanted = record.logicalParentUuid ?? record.parentUuid;
    if (wanted === null) return undefined;
  }
  // The chain is broken somewhere, and has to be mended first.
  const chain = readChain(file);
  const states = chain.pathTo(chain.find(leaf), true).filter((link) => link.kind === "state");
  return [...recordsAt(file, states)].findLast(isWanted)?.value;
}
