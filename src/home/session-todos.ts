import { codeOf } from "../errors.js";
import type { HomeScope } from "../scope.js";
import { checkTodos, readTodos, type Todo } from "../state/todos.js";
import { recallState } from "../transcript/branches.js";
import { readConversation, readOwnLeaf } from "../transcript/conversation.js";
import { locateSession } from "../transcript/layout.js";
import { parentAfter } from "../transcript/link.js";
import { STATE, type TranscriptRecord } from "../transcript/records.js";
import { findRecord } from "../transcript/scan.js";

export const TODOS_KEY = "todos";

/** The list on the active branch, if the transcript has ever recorded one; else the one in todos/. */
export function currentTodos(home: HomeScope, sessionId: string, file = transcriptOf(home, sessionId)): Todo[] {
  const isList = ({ subtype, key }: TranscriptRecord): boolean => subtype === STATE && key === TODOS_KEY;
  if (!file || !findRecord(file, isList, { backward: true, containing: [STATE] })) return readTodos(home, sessionId);
  const leaf = parentAfter(readOwnLeaf(file) ?? readConversation(file).leaf);
  return checkTodos(recallState(file, TODOS_KEY, leaf) ?? []);
}

function transcriptOf(home: HomeScope, sessionId: string): string | undefined {
  try {
    const { id, file } = locateSession(home.dir, sessionId);
    return id === sessionId ? file : undefined;
  } catch (error) {
    if (codeOf(error) === "SESSION_NOT_FOUND" || codeOf(error) === "AMBIGUOUS_ID") return undefined;
    throw error;
  }
}
