import type { PriceSettings } from "../../settings/types.js";

/** When the table was last checked against Anthropic's list prices. */
export const PRICES_DATE = "2027-01-02";

/** USD per million tokens. Writing to the cache costs 1.25 times the input price, or twice for an hour. */
const LIST: [models: string[], input: number, output: number, cacheRead: number][] = [
  [["fable-5-1", "mythos-5-1"], 10, 50, 0.25],
  [["fable-5", "mythos-5"], 10, 50, 1],
  [["opus-5-5"], 4, 20, 0.2],
  [["opus-5", "opus-4-8", "opus-4-7", "opus-4-6", "opus-4-5"], 5, 25, 0.5],
  [["opus-5-fast", "opus-4-8-fast"], 10, 50, 1],
  [["opus-4-6-fast"], 30, 150, 3],
  [["opus-4-1", "opus-4-0", "opus-4", "3-opus"], 15, 75, 1.5],
  [["sonnet-5"], 2, 10, 0.2],
  [["sonnet-4-6", "sonnet-4-5", "sonnet-4-0", "sonnet-4", "3-7-sonnet", "3-5-sonnet"], 3, 15, 0.3],
  [["haiku-4-5"], 1, 5, 0.1],
  [["3-5-haiku"], 0.8, 4, 0.08],
];

/** With a longer prompt, these models charge twice as much for the whole input and half as much again for the output. */
const LONG_PROMPT = { tokens: 200_000, models: ["claude-sonnet-4-5", "claude-sonnet-4-0", "claude-sonnet-4"] };

export interface Price extends PriceSettings {
  /** The prompt size, in tokens, above which the higher rates apply. */
  longPrompt?: number;
}

/** The list price of a model, with what settings say of it on top. A rate that neither gives stays undefined. */
export function priceOf(model: string, settings: Record<string, PriceSettings>): Price {
  const family = familyOf(model);
  const [, input, output, cacheRead] = LIST.find(([names]) => names.some((name) => `claude-${name}` === family)) ?? [];
  const listed = input ? { input, output, cacheCreation: input * 1.25, cacheCreation1h: input * 2, cacheRead } : {};
  const own = [model, family].filter((name) => Object.hasOwn(settings, name)).map((name) => settings[name])[0];
  if (own)
    return { ...listed, ...own, cacheCreation1h: own.cacheCreation1h ?? own.cacheCreation ?? listed.cacheCreation1h };
  return { ...listed, longPrompt: LONG_PROMPT.models.includes(family) ? LONG_PROMPT.tokens : undefined };
}

/** A model's name without the date, and without what cloud providers and gateways put around it. */
function familyOf(model: string): string {
  const name = /claude-.*/.exec(model)?.[0];
  return name?.replace(/[-@]\d{8}|-v\d(:\d)?|-latest|\[1m\]/g, "").replaceAll(".", "-") ?? model;
}

/** In USD. NaN if tokens were used whose rate is not known. `cacheCreation` includes `cacheCreation1h`. */
export function costOf(
  price: Price,
  input: number,
  output: number,
  cacheCreation: number,
  cacheCreation1h: number,
  cacheRead: number,
): number {
  const prompt =
    charge(input, price.input) +
    charge(cacheCreation - cacheCreation1h, price.cacheCreation) +
    charge(cacheCreation1h, price.cacheCreation1h) +
    charge(cacheRead, price.cacheRead);
  const answer = charge(output, price.output);
  const isLong = input + cacheCreation + cacheRead > (price.longPrompt ?? Number.POSITIVE_INFINITY);
  return (isLong ? prompt * 2 + answer * 1.5 : prompt + answer) / 1e6;
}

function charge(tokens: number, rate = Number.NaN): number {
  return tokens === 0 ? 0 : tokens * rate;
}
