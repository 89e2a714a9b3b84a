import type { HomeScope, ProjectScope } from "../scope.js";
import type { HistoryQuery, NewPrompt, PromptEntry } from "../state/history.js";
import type { Plan } from "../state/plans.js";
import type { Shell } from "../state/shell/shell.js";
import type { NewTodo, Todo } from "../state/todos.js";
import { ProjectConfig } from "./config.js";

export type { HistoryQuery, NewPrompt, PromptEntry } from "../state/history.js";
export type { Plan } from "../state/plans.js";
export type { RunOptions, Shell, ShellResult } from "../state/shell/shell.js";
export type { NewTodo, Todo } from "../state/todos.js";

/** Todos, plans, prompt history and shells. Writes survive power loss once they resolve. */
export class HomeState {
  constructor(readonly scope: HomeScope) {}

  /** A session's list, which follows its rewinds, or that of one of its subagents. */
  async todos(sessionId: string, agentId = sessionId): Promise<Todo[]> {
    if (agentId === sessionId) return (await import("./session-todos.js")).currentTodos(this.scope, sessionId);
    return (await import("../state/todos.js")).readTodos(this.scope, sessionId, agentId);
  }

  /** Writes only the file, which suits subagents. A list that the session has recorded outranks it. */
  async setTodos(sessionId: string, todos: NewTodo[], agentId?: string): Promise<Todo[]> {
    return (await import("../state/todos.js")).writeTodos(this.scope, sessionId, todos, agentId);
  }

  /** Newest first. */
  async plans(): Promise<Omit<Plan, "text">[]> {
    return (await import("../state/plans.js")).listPlans(this.scope);
  }

  async plan(nameOrPrefix: string): Promise<Plan> {
    return (await import("../state/plans.js")).findPlan(this.scope, nameOrPrefix);
  }

  /** A plan named by a session's id is removed with that session. */
  async setPlan(name: string, text: string): Promise<void> {
    (await import("../state/plans.js")).writePlan(this.scope, name, text);
  }

  /** Typed prompts, newest first. */
  async history(query?: HistoryQuery): Promise<PromptEntry[]> {
    return (await import("../state/history.js")).readHistory(this.scope, query);
  }

  async addPrompt(prompt: NewPrompt): Promise<void> {
    await (await import("../state/history.js")).addPrompt(this.scope, prompt);
  }

  /** A shell whose snapshots belong to the session. It inherits the home's `env` and the `env` setting. */
  async shell({ scope }: { scope: ProjectScope }, sessionId: string): Promise<Shell> {
    const { Shell } = await import("../state/shell/shell.js");
    const { values } = await new ProjectConfig(scope).settings();
    return new Shell(scope, sessionId, { ...this.scope.env, ...values.env });
  }
}
