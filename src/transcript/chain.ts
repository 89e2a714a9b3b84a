import { choosesBranch, isMessageLink, type Link } from "./link.js";
import type { Damage } from "./records.js";

/** Thrown when the answer depends on a part of the file that has not been read yet. */
export class NeedsEarlier {
  /** @param id The record that is missing, if it is known. */
  constructor(readonly id?: string) {}
}

export interface Gap {
  link: Link;
  reason: Damage["reason"];
}

/** The tree that a transcript's records form, mended where a record is lost. */
export class Chain {
  /** In file order, without repeats. */
  readonly links: Link[] = [];
  private readonly positions = new Map<string, number>();
  /** For each parent named, the position of the first record that names it. */
  private readonly firstChildren = new Map<string, number>();
  private lastBoundary = 0;
  private pointer: Link | undefined;

  /** @param isWhole Whether `links` go back to the start of the file. */
  constructor(
    links: Link[],
    private readonly isWhole = true,
  ) {
    // A subagent's own file holds nothing else; in a session's file its records are not the conversation.
    const isSubagent = links.every((link) => link.isSidechain || !isMessageLink(link));
    for (const link of links) {
      if (link.kind === "pointer") this.pointer = link;
      else if ((isSubagent || !link.isSidechain) && !this.positions.has(link.id)) this.add(link);
    }
  }

  private add(link: Link): void {
    const position = this.links.push(link) - 1;
    this.positions.set(link.id, position);
    if (link.parent && !this.firstChildren.has(link.parent)) this.firstChildren.set(link.parent, position);
    if (link.kind === "boundary") {
      this.lastBoundary = position;
      this.pointer = undefined;
    }
  }

  /** Undefined if the file does not hold that record. */
  find(id: string): Link | undefined {
    const link = this.links[this.positions.get(id) ?? -1];
    if (!link && !this.isWhole) throw new NeedsEarlier(id);
    return link;
  }

  /** The end of the active branch, chosen as the client that wrote the file would choose it. */
  activeLeaf(): Link | undefined {
    const last = this.links.findLast(choosesBranch);
    if (!last && !this.isWhole) throw new NeedsEarlier();
    if (!last || last.writer === "belay") return last && this.followDown(last);
    if (last.writer === "2.0") return this.followDown(this.newestMessage() ?? last);
    const { leafUuid, explicit } = this.pointer?.record ?? { type: "" };
    const named = typeof leafUuid === "string" && !/^[0-]+$/.test(leafUuid) ? this.find(leafUuid) : undefined;
    return this.followDown(named ?? last, named && explicit ? this.pointer?.offset : 0);
  }

  private newestMessage(): Link | undefined {
    let newest: Link | undefined;
    for (const link of this.links.slice(this.lastBoundary)) {
      if (isMessageLink(link) && (link.timestamp ?? "") > (newest?.timestamp ?? "")) newest = link;
    }
    return newest;
  }

  /** The last descendant of `top`, among the records past the offset `after`. */
  private followDown(top: Link, after = 0): Link {
    const descendants = new Set([top]);
    let leaf = top;
    for (const link of this.links.slice(this.positionOf(top) + 1)) {
      const parent = link.offset < after || link.kind === "boundary" ? undefined : this.parentOf(link);
      if (!parent || !descendants.has(parent)) continue;
      descendants.add(link);
      if (choosesBranch(link) || parent === leaf) leaf = link;
    }
    return leaf;
  }

  /** The records from a root down to `leaf`. Unless `full`, a compaction boundary is a root. */
  pathTo(leaf: Link | undefined, full: boolean, gaps: Gap[] = []): Link[] {
    const path = new Set<Link>();
    let earliest = this.links.length;
    for (let link = leaf; link; ) {
      path.add(link);
      earliest = Math.min(earliest, this.positionOf(link));
      if (link.kind === "boundary" && !full) break;
      let parent = this.parentOf(link, gaps);
      if (parent && path.has(parent)) {
        gaps.push({ link, reason: "parent-cycle" });
        parent = this.before(earliest);
      }
      link = parent;
    }
    return [...path].reverse();
  }

  /** The record that `link` follows, across compactions and across lost records. */
  parentOf(link: Link, gaps?: Gap[]): Link | undefined {
    const position = this.positionOf(link);
    const logical = link.kind === "boundary" ? link.record?.logicalParentUuid : undefined;
    const named = typeof logical === "string" || logical === null ? logical : link.parent;
    if (named === undefined || (link.kind === "boundary" && logical === undefined)) return this.before(position);
    if (named === null) {
      const previous = this.links[position - 1];
      return link.writer !== "belay" && previous && !(previous.hasUuid && link.hasUuid) ? previous : undefined;
    }
    const parent = this.find(named);
    if (parent) return parent;
    gaps?.push({ link, reason: "missing-parent" });
    // The lost record lay just before its first child, which may be on another branch than `link`.
    return this.before(Math.min(position, this.firstChildren.get(named) ?? position));
  }

  /** The record before this position, passing over a compaction that has lost its summary. */
  private before(position: number): Link | undefined {
    let at = position - 1;
    while (this.isOrphanedBoundary(this.links[at], position)) at--;
    if (at < 0 && !this.isWhole) throw new NeedsEarlier();
    return this.links[at];
  }

  private isOrphanedBoundary(link: Link | undefined, position: number): boolean {
    return link?.kind === "boundary" && !this.firstChildren.has(link.id) && this.links[position]?.hasUuid === true;
  }

  private positionOf(link: Link): number {
    return this.positions.get(link.id) ?? -1;
  }
}
