// The Agent SDK's SessionStore contract, stated here so that Belay needs no part of the SDK.

export interface SessionKey {
  projectKey: string;
  sessionId: string;
  /** Such as "subagents/agent-1". Absent for the session's own transcript. */
  subpath?: string;
}

export interface SessionStoreEntry {
  type: string;
  uuid?: string;
  timestamp?: string;
  [field: string]: unknown;
}

export interface SessionSummary {
  sessionId: string;
  mtime: number;
  data: Record<string, unknown>;
}

export type FoldSummary = (
  previous: SessionSummary | undefined,
  key: SessionKey,
  entries: SessionStoreEntry[],
) => SessionSummary;

export interface SessionStore {
  append(key: SessionKey, entries: SessionStoreEntry[]): Promise<void>;
  load(key: SessionKey): Promise<SessionStoreEntry[] | null>;
  listSessions(projectKey: string): Promise<{ sessionId: string; mtime: number }[]>;
  listSessionSummaries(projectKey: string): Promise<SessionSummary[]>;
  delete(key: SessionKey): Promise<void>;
  listSubkeys(key: { projectKey: string; sessionId: string }): Promise<string[]>;
}
