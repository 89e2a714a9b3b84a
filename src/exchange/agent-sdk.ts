import type { Home } from "../home/home.js";
import { HomeSessionStore } from "./sdk/store.js";
import { foldSummary } from "./sdk/summary.js";
import type { FoldSummary, SessionStore } from "./sdk/types.js";

export type * from "./sdk/types.js";

export interface SessionStoreOptions {
  /** The SDK's function of this name, for a version of it whose summaries hold more than Belay's own. */
  foldSessionSummary?: FoldSummary;
}

/** A `SessionStore` for the Claude Agent SDK on a Belay home. An append that has resolved survives power loss. */
export function createSessionStore(home: Home, options: SessionStoreOptions = {}): SessionStore {
  return new HomeSessionStore(home, options.foldSessionSummary ?? foldSummary);
}
