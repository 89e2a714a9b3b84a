import type { HomeScope } from "../../scope.js";
import type { PriceSettings } from "../../settings/types.js";
import { type HistoryFilter, type ProjectOf, projectNamer } from "../filter.js";
import type { ReadProgress } from "../reading/threads.js";
import { Column } from "./columns.js";
import type { Days } from "./days.js";
import { DistinctResponses } from "./distinct.js";
import type { Ledger } from "./ledger.js";
import { costOf, PRICES_DATE, type Price, priceOf } from "./prices.js";

export const GROUPINGS = ["day", "model", "project", "session"] as const;

export type UsageGrouping = (typeof GROUPINGS)[number];

export interface UsageOptions extends HistoryFilter {
  /** "day" by default. */
  by?: UsageGrouping;
  /** Only this session, with its subagents. */
  sessionId?: string;
  onProgress?: (progress: ReadProgress) => void;
}

export interface Tokens {
  input: number;
  output: number;
  cacheCreation: number;
  cacheRead: number;
}

export interface UsageSum extends Tokens {
  responses: number;
  /** In USD, of the responses that have a price. Null if there are responses and none has one. */
  cost: number | null;
  /** The models whose responses are missing from `cost`. */
  unpriced: string[];
}

export interface UsageRow extends UsageSum {
  /** The local day (2026-03-01), the model, the project's path or the session's id. */
  key: string;
}

export interface UsageReport {
  by: UsageGrouping;
  /** Days in order; anything else with the dearest first. */
  rows: UsageRow[];
  totals: UsageSum;
  /** When the built-in prices were checked. */
  pricesDate: string;
}

export interface UsageContext {
  scope: HomeScope;
  prices: Record<string, PriceSettings>;
  projectOf: ProjectOf;
}

interface Selection extends Pick<UsageOptions, "project" | "sessionId"> {
  by: UsageGrouping;
  from: number;
  to: number;
}

export function addUp(ledger: Ledger, context: UsageContext, selection: Selection, days: Days): UsageReport {
  const { by, project, sessionId, from, to } = selection;
  const { entries, models, rows } = ledger;

  const nameProject = projectNamer(context.projectOf);
  /** For each transcript that counts, its key when grouping by project or session. */
  const keys = entries.map(({ folder, origin }) => {
    if (sessionId !== undefined && origin.sessionId !== sessionId) return undefined;
    if (project !== undefined && nameProject(folder, origin.cwd) !== project) return undefined;
    return by === "project" ? nameProject(folder, origin.cwd) : origin.sessionId;
  });
  const prices = models.map((model) => priceOf(model, context.prices));
  const groups = new Map<string, UsageSum>();
  const { count, figures, originals, owners } = new DistinctResponses(ledger);
  const add = (row: number, time: number, ownKey: string | undefined): void => {
    if (ownKey === undefined || time < from || time > to) return;
    const model = rows[row + Column.model] as number;
    const key = by === "day" ? days.of(time) : by === "model" ? (models[model] as string) : ownKey;
    const group = groups.get(key) ?? (groups.set(key, emptySum()).get(key) as UsageSum);
    addResponse(group, rows, row, models[model] as string, prices[model] as Price);
  };
  for (let at = 0; at < count; at++) {
    add(figures[at] as number, rows[(originals[at] as number) + Column.time] as number, keys[owners[at] as number]);
  }

  const all = [...groups].map(([key, sum]) => ({ key, ...sum }));
  const totals = all.reduce(addSum, emptySum());
  for (const sum of [...all, totals]) tidy(sum);
  const byKey = (a: UsageRow, b: UsageRow): number => (a.key < b.key ? -1 : 1);
  all.sort(by === "day" ? byKey : (a, b) => (b.cost ?? 0) - (a.cost ?? 0) || b.output - a.output || byKey(a, b));
  return { by, rows: all, totals, pricesDate: PRICES_DATE };
}

function emptySum(): UsageSum {
  return { input: 0, output: 0, cacheCreation: 0, cacheRead: 0, responses: 0, cost: null, unpriced: [] };
}

function addResponse(sum: UsageSum, rows: Float64Array, row: number, model: string, price: Price): void {
  const input = rows[row + Column.input] as number;
  const output = rows[row + Column.output] as number;
  const cacheCreation = rows[row + Column.cacheCreation] as number;
  const cacheRead = rows[row + Column.cacheRead] as number;
  sum.responses++;
  sum.input += input;
  sum.output += output;
  sum.cacheCreation += cacheCreation;
  sum.cacheRead += cacheRead;
  const cost = costOf(price, input, output, cacheCreation, rows[row + Column.cacheCreation1h] as number, cacheRead);
  if (!Number.isNaN(cost)) sum.cost = (sum.cost ?? 0) + cost;
  else if (!sum.unpriced.includes(model)) sum.unpriced.push(model);
}

function addSum(total: UsageSum, part: UsageSum): UsageSum {
  for (const field of ["input", "output", "cacheCreation", "cacheRead", "responses"] as const)
    total[field] += part[field];
  if (part.cost !== null) total.cost = (total.cost ?? 0) + part.cost;
  total.unpriced = [...new Set([...total.unpriced, ...part.unpriced])];
  return total;
}

/** Rounds away what depends on the order of additions. */
function tidy(sum: UsageSum): void {
  sum.unpriced.sort();
  if (sum.cost !== null || sum.responses === 0) sum.cost = Math.round((sum.cost ?? 0) * 1e8) / 1e8;
}
