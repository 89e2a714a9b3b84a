// The index only narrows down where to look, so it may name too many places but never too few. It holds two kinds of
// term: words, and "joints", hashes of the ends of two neighbouring words, which tell a phrase from its scattered words.

/** Stands for the words that a block has and the index leaves out, so that such a block is always looked at. */
export const UNLISTED = "_";

const JOINT_REACH = 3;
const JOINT_BITS = 16;
/** Hashes and base64 would make the index larger than the text. A block lists only so much of them. */
const LONG_WORD = 24;
const MOST_LONG_WORD_UNITS = 4096;
const MOST_WORDS = 20_000;
const MOST_QUERY_WORDS = 32;

const [GAP, JOINING, SINGLE] = [0, 1, 2];

/** Scripts that are written without spaces, and symbols, have a word for each character. */
function kindOf(unit: number): number {
  if (unit < 0x80) return (unit >= 0x61 && unit <= 0x7a) || (unit >= 0x30 && unit <= 0x39) ? JOINING : GAP;
  return unit < 0xe00 || (unit >= 0x10a0 && unit < 0x1200) || (unit >= 0x1e00 && unit < 0x2000) ? JOINING : SINGLE;
}

/** Calls `visit` with each word of folded text and the joint that ties it to the one before; -1 for the first. */
function eachWord(text: string, visit: (start: number, end: number, joint: number) => void): void {
  let previousEnding = -1;
  for (let start = 0; start < text.length; ) {
    const unit = text.charCodeAt(start);
    const kind = kindOf(unit);
    let end = start + (unit >= 0xd800 && unit < 0xdc00 ? 2 : 1);
    if (kind === JOINING) while (end < text.length && kindOf(text.charCodeAt(end)) === JOINING) end++;
    if (kind !== GAP) {
      const joint = hash(text, start, Math.min(end, start + JOINT_REACH), previousEnding) >>> (31 - JOINT_BITS);
      visit(start, end, previousEnding < 0 ? -1 : joint);
      previousEnding = hash(text, Math.max(start, end - JOINT_REACH), end, 1);
    }
    start = end;
  }
}

function hash(text: string, start: number, end: number, seed: number): number {
  let state = seed;
  for (let at = start; at < end; at++) state = Math.imul(state ^ (state >>> 15) ^ text.charCodeAt(at), 0x9e3779b1);
  return state >>> 1;
}

const jointTerms = new Array<string>(1 << JOINT_BITS);

/** In octal, because FTS5's hash table takes three bits from each character: denser names collide. */
function jointTerm(joint: number): string {
  jointTerms[joint] ??= `_${joint.toString(8)}`;
  return jointTerms[joint];
}

export interface Terms {
  /** Separated by spaces. */
  words: string;
  /** The joints, and UNLISTED if words were left out. They all start with "_", which no word does. */
  marks: string;
}

const seenJoints = new Uint8Array(1 << JOINT_BITS);

/** The distinct terms of some folded texts. */
export function termsOf(texts: string[]): Terms {
  const words = new Set<string>();
  const longWords = new Set<string>();
  const marks: string[] = [];
  let longUnits = 0;
  seenJoints.fill(0);
  for (const text of texts) {
    eachWord(text, (start, end, joint) => {
      if (end - start < LONG_WORD) {
        if (words.size < MOST_WORDS) words.add(text.slice(start, end));
      } else if (longUnits <= MOST_LONG_WORD_UNITS && longWords.size < longWords.add(text.slice(start, end)).size) {
        longUnits += end - start;
      }
      if (joint < 0 || seenJoints[joint]) return;
      seenJoints[joint] = 1;
      marks.push(jointTerm(joint));
    });
  }
  const hasTooManyLong = longUnits > MOST_LONG_WORD_UNITS;
  if (hasTooManyLong || words.size === MOST_WORDS) marks.push(UNLISTED);
  return { words: [...words, ...(hasTooManyLong ? [] : longWords)].join(" "), marks: marks.join(" ") };
}

/** A word of a query. At either end of a phrase, it may be only a part of the word in the text. */
export interface Fragment {
  text: string;
  isOpenLeft: boolean;
  isOpenRight: boolean;
}

/** What any text that holds the folded phrase must have. */
export function requirementsOf(phrase: string): { fragments: Fragment[]; joints: string[] } {
  const fragments: Fragment[] = [];
  const joints: string[] = [];
  eachWord(phrase, (start, end, joint) => {
    if (fragments.length === MOST_QUERY_WORDS) return;
    const joins = kindOf(phrase.charCodeAt(start)) === JOINING;
    const text = phrase.slice(start, end);
    const fragment = { text, isOpenLeft: joins && start === 0, isOpenRight: joins && end === phrase.length };
    const previous = fragments.at(-1);
    const isEndingKnown = previous && (!previous.isOpenLeft || previous.text.length >= JOINT_REACH);
    if (isEndingKnown && (!fragment.isOpenRight || text.length >= JOINT_REACH)) joints.push(jointTerm(joint));
    fragments.push(fragment);
  });
  return { fragments, joints };
}
