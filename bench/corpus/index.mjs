// A synthetic history in Claude Code's format, with known answers. The same options give the same bytes and file times.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { kept } from "../harness.mjs";
import { Random } from "./random.mjs";
import { addTokens, emptyTokens, SessionWriter } from "./session.mjs";
import { Text } from "./text.mjs";

const MB = 1e6;

// No syllable of the vocabulary contains "zq", so a planted term never occurs by chance.
const PLANTED = [
  { term: "zqheliotrope", where: "prompt", sessions: 1 },
  { term: "zqmarzipan", where: "answer", sessions: 3 },
  { term: "zqobsidian", where: "tool_result", sessions: 5 },
  { term: "zqÜberprüfung", where: "prompt", sessions: 2 },
];

/**
 * A home of `sessions` sessions in `projects` projects, `mb` MB in all, plus one session of `bigSessionMb` MB. A
 * session is compacted every `compactMb` MB. It is written once and kept. `truth` holds the totals, the planted terms,
 * `bigSessionId` and the facts of each session.
 */
export function corpus({ sessions = 200, projects = 10, mb = 100, bigSessionMb = 0, compactMb = 0, seed = 1 } = {}) {
  const options = { sessions, projects, mb, bigSessionMb, compactMb, seed };
  const dir = kept(`corpus-${Object.values(options).join("-")}`, (out) => {
    writeFileSync(join(out, "truth.json"), JSON.stringify(writeHome(out, options)));
  });
  return { dir, truth: JSON.parse(readFileSync(join(dir, "truth.json"), "utf8")) };
}

function writeHome(out, options) {
  const random = new Random(options.seed);
  const text = new Text(random);
  const projects = Array.from({ length: options.projects }, (_, n) => `/home/dev/src/${text.word()}-${n}`);
  const weights = Array.from({ length: options.sessions }, () => random.logNormal(1, 1.5, 200));
  const count = weights.length + (options.bigSessionMb > 0 ? 1 : 0);
  const planted = PLANTED.map(({ term, where, sessions }) => {
    const indexes = new Set();
    while (indexes.size < Math.min(sessions, count)) indexes.add(random.int(0, count - 1));
    return { term, where, indexes };
  });

  // Each session takes its share of the bytes still unwritten, so overshoot does not add up.
  let bytesLeft = options.mb * MB;
  let weightLeft = weights.reduce((sum, weight) => sum + weight, 0);
  const sessions = [];
  for (let n = 0; n < count; n++) {
    const isBig = n === weights.length;
    const session = new SessionWriter({
      random,
      text,
      out,
      cwd: projects[n < projects.length ? n : random.zipf(projects.length)],
      targetBytes: isBig ? options.bigSessionMb * MB : (bytesLeft * weights[n]) / weightLeft,
      compactBytes: options.compactMb * MB,
      plants: planted.filter((plant) => plant.indexes.has(n)),
    }).write();
    sessions.push(session);
    bytesLeft -= session.bytes;
    weightLeft -= weights[n] ?? 0;
  }

  return {
    totals: totalsOf(sessions),
    bigSessionId: sessions[weights.length]?.id ?? null,
    commonTerm: "error",
    plantedTerms: planted.map(({ term, where, indexes }) => ({
      term,
      where,
      sessionIds: [...indexes].map((n) => sessions[n].id),
    })),
    sessions,
  };
}

function totalsOf(sessions) {
  const totals = { sessions: sessions.length, bytes: 0, records: 0, apiResponses: 0, tokens: emptyTokens() };
  for (const session of sessions) {
    for (const key of ["bytes", "records", "apiResponses"]) totals[key] += session[key];
    addTokens(totals.tokens, session.tokens);
  }
  return totals;
}
