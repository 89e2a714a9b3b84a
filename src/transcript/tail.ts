import { fstatSync, statSync } from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { type Line, linesBackward, linesForward } from "../disk/lines.js";
import { withFile } from "../disk/read.js";
import { attempt } from "../errors.js";
import { Chain, type Gap, NeedsEarlier } from "./chain.js";
import { selectBranch } from "./conversation.js";
import { isMessageLink, type Link, toLink } from "./link.js";
import type { Damage } from "./records.js";
import { parseLine } from "./scan.js";

const FIRST_READ = 1 << 16;
/** Other work gets its turn after this many bytes. */
const SLICE = 1 << 21;

/** As much of one branch, across compactions, as the part of the file that has been read settles. */
export interface KnownBranch {
  links: Link[];
  /** Whether `links` go back to the first message. */
  isWhole: boolean;
  /** In file order. */
  damage: Damage[];
}

/** The end of a transcript. It is read backwards as far as callers need, and forwards as it grows. */
export class TranscriptTail {
  /** The bytes in `[start, size)` have been read. */
  private start = 0;
  size = 0;
  /** Where the last line begins if it has no newline yet, since that is read again once the file has grown. */
  private settled = 0;
  private corrections = 0;
  private inode: number | undefined;
  private newestFirst: Link[] = [];
  private damage: Damage[] = [];
  private known: { leaf: string | undefined; branch: KnownBranch | undefined } | undefined;

  constructor(
    readonly file: string,
    private readonly isSubagent = false,
  ) {}

  /** Changes when the file does, and when reading further back has shown that another branch is the active one. */
  stamp(): string {
    const { ino, size } = statSync(this.file);
    return `${ino} ${size} ${this.corrections}`;
  }

  /** Claude Code can name the active branch anywhere in the file. This reads back until that branch holds `id`. */
  async confirmActive(id: string): Promise<void> {
    const holdsIt = ({ links }: KnownBranch): boolean => links.findLast((link) => link.id === id) !== undefined;
    const assumed = await this.refresh().branch(undefined, () => true);
    if (!holdsIt(assumed) && (await this.branch(undefined, holdsIt)).links.at(-1)?.id !== assumed.links.at(-1)?.id)
      this.corrections++;
  }

  /** Takes in what was appended. A file that was replaced, as by a repair, is read afresh. */
  refresh(): this {
    this.withFile((fd) => {
      const { size, ino } = fstatSync(fd);
      if (size === this.size && ino === this.inode) return;
      this.known = undefined;
      if (ino !== this.inode || size < this.size || size - this.size > SLICE || this.start === this.size) {
        Object.assign(this, { start: size, size, settled: size, inode: ino, newestFirst: [], damage: [] });
        return;
      }
      const isSettled = ({ offset }: { offset: number }): boolean => offset < this.settled;
      const earlier = this.newestFirst.filter(isSettled);
      this.damage = this.damage.filter(isSettled);
      const lines = linesForward(fd, this.settled, size);
      this.size = this.settled = size;
      const added: Link[] = [];
      for (const line of lines) added.push(...this.linksOn(line));
      this.newestFirst = added.reverse().concat(earlier);
    });
    return this;
  }

  /** The branch that ends at `leaf`, or the active one, read until `isEnough` or to the start of the file. */
  async branch(leaf: string | undefined, isEnough: (branch: KnownBranch) => boolean): Promise<KnownBranch> {
    for (;;) {
      if (!this.known || this.known.leaf !== leaf) this.known = { leaf, branch: this.resolve(leaf) };
      const { branch } = this.known;
      if (branch && (branch.isWhole || isEnough(branch))) return branch;
      // Each try builds the chain anew, so reading a multiple of what is known keeps the total linear.
      await this.readBackTo(this.start - Math.max(FIRST_READ, 2 * (this.size - this.start)));
    }
  }

  /** The last message of the newest branch that passes through a record. Undefined if the file does not hold it. */
  async leafBelow(id: string): Promise<string | undefined> {
    await this.readBackTo(0);
    const chain = new Chain(this.newestFirst.toReversed());
    const top = chain.find(id);
    if (!top) return undefined;
    const below = new Set<Link | undefined>([top]);
    for (const link of chain.links) if (below.has(chain.parentOf(link))) below.add(link);
    return (chain.links.findLast((link) => below.has(link) && isMessageLink(link)) ?? top).id;
  }

  private async readBackTo(offset: number): Promise<void> {
    while (this.start > Math.max(offset, 0)) {
      const stop = Math.max(offset, this.start - SLICE);
      this.known = undefined;
      this.withFile((fd) => {
        for (const line of linesBackward(fd, this.start)) {
          this.newestFirst.push(...this.linksOn(line).reverse());
          this.start = line.offset;
          if (line.offset <= stop) return;
        }
        this.start = 0;
      });
      await nextTurn();
    }
  }

  private linksOn(line: Line): Link[] {
    if (!line.isEnded) this.settled = line.offset;
    return parseLine(line, this.file, this.damage).flatMap((located) => toLink(located) ?? []);
  }

  /** Undefined while even the branch's end is not known. */
  private resolve(wanted: string | undefined): KnownBranch | undefined {
    const isWhole = this.start === 0;
    const read = this.newestFirst.toReversed();
    let leaf = wanted;
    if (!isWhole) {
      const end = endOf(new Chain(read, false), wanted);
      if (!end || (end.isSidechain && !this.isSubagent)) return undefined;
      leaf = end.id;
    }
    const gaps: Gap[] = [];
    const { links } = selectBranch(new Chain(read), { full: true, leaf }, gaps);
    // A parent that seems lost may lie in the unread part, so nothing above the newest gap is certain.
    const from = isWhole || !gaps[0] ? 0 : links.indexOf(gaps[0].link);
    const broken = (isWhole ? gaps : []).map(
      ({ link: { offset, length }, reason }): Damage => ({ file: this.file, offset, length, reason }),
    );
    return {
      links: links.slice(from),
      isWhole,
      damage: [...this.damage, ...broken].sort((a, b) => a.offset - b.offset),
    };
  }

  private withFile(work: (fd: number) => void): void {
    attempt(`read ${this.file}`, () => withFile(this.file, work));
  }
}

function endOf(chain: Chain, leaf: string | undefined): Link | undefined {
  try {
    return leaf === undefined ? chain.activeLeaf() : chain.find(leaf);
  } catch (error) {
    if (error instanceof NeedsEarlier) return undefined;
    throw error;
  }
}
