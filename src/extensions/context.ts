import { BelayError, explain } from "../errors.js";
import type { HomeScope, ProjectScope } from "../scope.js";
import { loadSettings } from "../settings/load.js";
import type { Settings } from "../settings/types.js";
import { isTrusted } from "../state/home-index.js";

/** A project, with all that decides which extensions count in it. */
export interface Context extends ProjectScope {
  trusted: boolean;
  settings: Settings;
}

export async function loadContext(scope: ProjectScope): Promise<Context> {
  const trusted = await isTrusted(scope.home, scope.root);
  return { ...scope, trusted, settings: await loadSettings(scope.home, { root: scope.root, trusted }) };
}

/** One broken extension must not take the others with it: the user is told, and it is left out. */
export async function orSkip<T>(home: HomeScope, what: string, load: () => T | Promise<T>): Promise<T | undefined> {
  try {
    return await load();
  } catch (thrown) {
    const error = explain(thrown);
    if (!(error instanceof BelayError)) throw error;
    home.notify(`Skipped ${what}: ${error.message}`);
    return undefined;
  }
}
