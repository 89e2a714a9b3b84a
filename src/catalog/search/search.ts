import { setImmediate as nextTurn } from "node:timers/promises";
import { BelayError } from "../../errors.js";
import { idOf } from "../../transcript/link.js";
import { type HistoryFilter, type ProjectOf, periodOf, projectNamer } from "../filter.js";
import { eachRecord } from "../reading/pieces.js";
import type { ReadProgress } from "../reading/threads.js";
import { ifReadable, type Origin, timeOf } from "../reading/transcripts.js";
import { passagesOf, ROLES, type SearchRole } from "./passages.js";
import { Query } from "./query.js";
import type { Candidate, SearchIndex } from "./search-index.js";

/** A common text is found in the few latest blocks, so those are tried before the index is asked for all. */
const QUICK = { mostBlocks: 64, mostWords: 64 };
const THOROUGH = { mostBlocks: -1, mostWords: 5000 };
const BLOCKS_PER_TURN = 64;

export interface SearchOptions extends HistoryFilter {
  /** 20 by default; 0 for all. */
  limit?: number;
  role?: SearchRole;
  /** Only this session, with its subagents. */
  sessionId?: string;
  /** Finds messages that hold all the words in any order, instead of the phrase. */
  anyOrder?: boolean;
  /** Receives how far the index has come, when it has to be brought up to date. */
  onProgress?: (progress: ReadProgress) => void;
}

export interface SearchHit {
  sessionId: string;
  /** Set if the message is a subagent's. */
  agentId?: string;
  uuid: string;
  role: SearchRole;
  timestamp: string | undefined;
  /** The project's path. */
  project: string;
  /** Where the session began. */
  cwd: string;
  /** One line of plain text around the match. */
  snippet: string;
  /** The matches in `snippet`, as UTF-16 offsets; `end` is exclusive. */
  highlights: [start: number, end: number][];
  file: string;
}

interface Found {
  hit: SearchHit;
  time: number;
  offset: number;
}

/** The messages that hold `text`, newest first. Each hit is read from its transcript. */
export async function search(
  index: SearchIndex,
  projectOf: ProjectOf,
  text: string,
  options: SearchOptions,
): Promise<SearchHit[]> {
  const { limit = 20, role, project, sessionId, onProgress } = options;
  if (typeof text !== "string") throw new BelayError("INVALID_INPUT", "What to search for must be text");
  if (!Number.isInteger(limit) || limit < 0)
    throw new BelayError("INVALID_INPUT", "A limit is a whole number, 0 or more");
  if (role && !ROLES.includes(role)) throw new BelayError("INVALID_INPUT", `A role is one of ${ROLES.join(", ")}`);
  const period = periodOf(options);
  const query = new Query(text, options.anyOrder === true);
  if (query.phrases.length === 0) return [];

  const nameProject = projectNamer(projectOf);
  const isWanted = (folder: string, origin: Origin): boolean =>
    (sessionId ?? origin.sessionId) === origin.sessionId &&
    (project === undefined || nameProject(folder, origin.cwd) === project);
  const lookup = {
    phrases: query.phrases,
    role,
    period,
    onProgress,
    isWanted: (project ?? sessionId) === undefined ? undefined : isWanted,
  };

  const hitsIn = (candidate: Candidate, notBefore: number): Found[] => {
    const { sessionId, agentId, cwd }: Origin = JSON.parse(candidate.origin);
    const found: Found[] = [];
    eachRecord(candidate, (located) => {
      const { record, offset } = located;
      const time = timeOf(record);
      if (time < Math.max(period.from, notBefore) || time > period.to) return;
      for (const [speaker, passage] of passagesOf(record)) {
        const excerpt = (role ?? speaker) === speaker && query.excerpt(passage);
        if (!excerpt) continue;
        const place = { project: nameProject(candidate.folder, cwd), cwd, file: candidate.file };
        const timestamp = time ? record.timestamp : undefined;
        found.push({
          hit: { sessionId, agentId, uuid: idOf(located), role: speaker, timestamp, ...excerpt, ...place },
          time,
          offset,
        });
        return;
      }
    });
    return found;
  };

  if (limit > 0) {
    const candidates = await index.candidates({ ...lookup, ...QUICK });
    const { hits, isSettled } = await newestHits(candidates, limit, hitsIn);
    if (isSettled || candidates.length < QUICK.mostBlocks) return hits;
  }
  return (await newestHits(await index.candidates({ ...lookup, ...THOROUGH }), limit, hitsIn)).hits;
}

/** Reads blocks, latest first, until it is settled: no other block can hold a hit that is new enough. */
async function newestHits(
  candidates: Candidate[],
  limit: number,
  hitsIn: (candidate: Candidate, notBefore: number) => Found[],
): Promise<{ hits: SearchHit[]; isSettled: boolean }> {
  let best: Found[] = [];
  let isSettled = false;
  for (const [at, candidate] of candidates.entries()) {
    const notBefore = best[limit - 1]?.time ?? Number.NEGATIVE_INFINITY;
    isSettled = candidate.latest < notBefore;
    if (isSettled) break;
    for (const found of ifReadable(() => hitsIn(candidate, notBefore)) ?? []) best.push(found);
    if (limit > 0 && best.length >= limit) best = inOrder(best).slice(0, limit);
    if ((at + 1) % BLOCKS_PER_TURN === 0) await nextTurn();
  }
  return { hits: inOrder(best).map(({ hit }) => hit), isSettled };
}

/** Newest first, and a line that is repeated in its file once. */
function inOrder(all: Found[]): Found[] {
  const byFile = (a: Found, b: Found): number => (a.hit.file === b.hit.file ? 0 : a.hit.file < b.hit.file ? -1 : 1);
  const seen = new Set<string>();
  return all
    .sort((a, b) => b.time - a.time || byFile(a, b) || b.offset - a.offset)
    .filter(({ hit }) => seen.size < seen.add(`${hit.file}\0${hit.uuid}`).size);
}
