import { join } from "node:path";
import { listFolder, parseJson, readIfExists } from "../disk/read.js";
import { replaceFile } from "../disk/write.js";
import { BelayError } from "../errors.js";
import { type HomeScope, requireWritable } from "../scope.js";
import { isObject } from "../settings/json.js";
import { checkName } from "./paths.js";

const STATUSES = ["pending", "in_progress", "completed"] as const;
const PRIORITIES = ["high", "medium", "low"] as const;

/** Other fields, such as `activeForm`, are kept. */
export interface Todo {
  content: string;
  status: (typeof STATUSES)[number];
  priority: (typeof PRIORITIES)[number];
  [other: string]: unknown;
}

/** A todo is pending and of medium priority unless it says otherwise. */
export type NewTodo = Partial<Todo> & { content: string };

export function checkTodos(todos: unknown): Todo[] {
  if (!Array.isArray(todos)) throw new BelayError("INVALID_INPUT", "Todos must be a list");
  return todos.map((todo, index) => {
    const wrong = (problem: string): BelayError => new BelayError("INVALID_INPUT", `Todo ${index + 1} ${problem}`);
    if (!isObject(todo) || typeof todo.content !== "string" || !todo.content.trim()) throw wrong("has no content");
    const { content, status = "pending", priority = "medium", ...others } = todo as NewTodo;
    if (!STATUSES.includes(status)) throw wrong(`needs a status of ${STATUSES.join(" or ")}`);
    if (!PRIORITIES.includes(priority)) throw wrong(`needs a priority of ${PRIORITIES.join(" or ")}`);
    return { content, status, priority, ...others };
  });
}

export function writeTodos(home: HomeScope, sessionId: string, todos: NewTodo[], agentId = sessionId): Todo[] {
  requireWritable(home);
  const checked = checkTodos(todos);
  replaceFile(todoFile(home, sessionId, agentId), `${JSON.stringify(checked, null, 2)}\n`);
  return checked;
}

export function readTodos(home: HomeScope, sessionId: string, agentId = sessionId): Todo[] {
  const file = todoFile(home, sessionId, agentId);
  return readList(file, (todos) => todos) ?? (agentId === sessionId ? readTasks(home, sessionId) : []);
}

/** Whose list a file in todos/ holds. A session's id may itself hold "-agent-". */
export function todoOwner(fileName: string): { sessionId: string; agentId: string } | undefined {
  const [, own] = /^(.+)-agent-\1\.json$/.exec(fileName) ?? [];
  const [, sessionId, agentId] = own ? [fileName, own, own] : (/^(.+)-agent-(.+)\.json$/.exec(fileName) ?? []);
  return sessionId && agentId ? { sessionId, agentId } : undefined;
}

export function todoFile(home: HomeScope, sessionId: string, agentId: string): string {
  return join(home.dir, "todos", `${checkName(sessionId, "session id")}-agent-${checkName(agentId, "agent id")}.json`);
}

/** Claude Code 2.1 keeps each task in a numbered file instead. */
function readTasks(home: HomeScope, sessionId: string): Todo[] {
  const folder = join(home.dir, "tasks", sessionId);
  const asTodos = (task: unknown): unknown => [isObject(task) && { ...task, content: task.subject }];
  return listFolder(folder)
    .filter((name) => /^\d+\.json$/.test(name))
    .sort((a, b) => Number.parseInt(a, 10) - Number.parseInt(b, 10))
    .flatMap((name) => readList(join(folder, name), asTodos) ?? []);
}

function readList(file: string, toList: (stored: unknown) => unknown): Todo[] | undefined {
  const bytes = readIfExists(file);
  try {
    return bytes && checkTodos(toList(parseJson(bytes.toString())));
  } catch (error) {
    throw new BelayError("DAMAGED", `${file} does not hold todos`, { cause: error });
  }
}
