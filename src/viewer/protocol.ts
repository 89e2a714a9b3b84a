// What the server and the page say to each other. Fields named `html` come from render/, and are safe to insert.
import type { Branch, FileChange, Plan, SearchHit, SessionInfo, Skipped, TurnInfo, UsageReport } from "../index.js";

export interface HomeInfo {
  /** The user's home folder, which the page shortens to `~`. */
  userHome: string;
  dir: string;
  isReadOnly: boolean;
}

export interface ProjectSummary {
  path: string;
  sessions: number;
}

export interface Hit extends SearchHit {
  title: string;
}

export type UsageByAll = Record<"day" | "model" | "project", UsageReport>;

/** A prompt, a mark, or a response with the results of its calls. */
export interface Row {
  /** Its first record's uuid. */
  id: string;
  kind: string;
  html: string;
  /** How many records it shows. */
  records: number;
  /** Whether its texts are uncut on request. */
  isWhole?: boolean;
}

export interface PageQuery {
  agent?: string;
  /** The end of the branch to read. The active one by default. */
  leaf?: string;
  /** A record's uuid, or `START`. The end of the branch by default. */
  at?: string;
  /** How many rows are wanted before the one that holds `at`, and how many from that one on. */
  before: number;
  after: number;
  /** Leaves the texts of the row that holds `at` uncut. */
  whole?: boolean;
}

export const START = "^";

export interface TimelinePage {
  rows: Row[];
  hasEarlier: boolean;
  hasLater: boolean;
  /** Set unless this is the active branch. It differs from the one asked for if `at` lies on another. */
  leaf?: string;
  /** Set if the transcript does not hold `at`. The rows are then the last ones. */
  isMissing?: boolean;
  /** Of the transcript, in bytes, when it was read. */
  size: number;
  /** While the server gives the same stamp, reading again would give the same rows. */
  stamp: string;
}

/** All that takes a pass over the whole transcript, and so is asked for after the first screen. */
export interface Outline {
  info: SessionInfo | undefined;
  turns: TurnInfo[];
  branches: Branch[];
  subagents: { id: string; task: string }[];
  todos: { html: string } | undefined;
  plan: { html: string } | undefined;
  wasRewound: boolean;
  /** Why a part of the above is missing. */
  problems: string[];
}

export interface ShownChange extends Pick<FileChange, "path" | "kind" | "type"> {
  lines?: { added: number; removed: number };
  html?: string;
}

export interface Changes {
  changes: ShownChange[];
  /** How many there are, listed or not. */
  total: number;
  skipped: Skipped[];
}

export interface Preview extends Omit<Plan, "changes">, Changes {
  /** What is skipped, what conflicts and which commits stay, in the command line's words. */
  notes: string[];
}

export interface RestoreRequest {
  action: "rewind" | "redo";
  to?: string;
  scope?: "both" | "files" | "chat";
  except?: string[];
  force?: boolean;
  /** The digest of the preview that the user agreed to. Without it, nothing is changed. */
  expect?: string;
}

type Values = Record<string, string | number | boolean | undefined>;

/** A path with the values that are set as its query. */
export function withQuery(path: string, values: Values = {}): string {
  const set = Object.entries(values).filter(([, value]) => value !== undefined && value !== false && value !== "");
  const query = new URLSearchParams(set.map(([name, value]) => [name, String(value)])).toString();
  return query ? `${path}?${query}` : path;
}

/** The address of a place in a session. It never holds the token. */
export function sessionLink(
  id: string,
  place: { agent?: string; leaf?: string; at?: string; find?: string } = {},
): string {
  return withQuery(`#/session/${encodeURIComponent(id)}`, place);
}
