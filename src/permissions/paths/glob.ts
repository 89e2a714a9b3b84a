/** Stands for any run of items: characters in a name, or names in a path. */
export const ANY_RUN = Symbol("any run");

export type Step = typeof ANY_RUN | ((item: string) => boolean);

/** Goes back only to the latest run, which bounds the work by steps × items. */
export function matchesSteps(steps: Step[], items: string[]): boolean {
  let step = 0;
  let item = 0;
  let runStep = -1;
  let runEnd = 0;
  while (item < items.length) {
    const test = steps[step];
    if (test === ANY_RUN) {
      runStep = step++;
      runEnd = item;
    } else if (test?.(items[item] ?? "")) {
      step++;
      item++;
    } else if (runStep < 0) {
      return false;
    } else {
      step = runStep + 1;
      item = ++runEnd;
    }
  }
  while (steps[step] === ANY_RUN) step++;
  return step === steps.length;
}

const TOKEN = /\\.|\[[!^]?\]?(?:\\.|[^\]\\]){0,200}\]|./gsu;

export function hasGlob(name: string): boolean {
  return /[*?[]/.test(name.replace(/\\./gs, ""));
}

export function escapeGlob(text: string): string {
  return text.replace(/[*?[\]\\]/g, "\\$&");
}

export function unescapeGlob(text: string): string {
  return text.replace(/\\(.)/gs, "$1");
}

/** A test for one file name, from a pattern with `*`, `?`, `[a-z]` and backslash escapes. */
export function nameTest(pattern: string): (name: string) => boolean {
  if (!hasGlob(pattern)) {
    const literal = unescapeGlob(pattern);
    return (name) => name === literal;
  }
  const steps = (pattern.match(TOKEN) ?? []).map(characterStep);
  return (name) => matchesSteps(steps, [...name]);
}

function characterStep(token: string): Step {
  if (token === "*") return ANY_RUN;
  if (token === "?") return () => true;
  if (token.length < 3 || !token.startsWith("[")) {
    const literal = unescapeGlob(token);
    return (character) => character === literal;
  }
  const isNegated = /^\[[!^]/.test(token);
  const ranges = [...token.slice(isNegated ? 2 : 1, -1).matchAll(/\\?(.)(?:-\\?(.))?/gsu)];
  return (character) => isNegated !== ranges.some(([, low = "", high = low]) => low <= character && character <= high);
}
