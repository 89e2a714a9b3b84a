import { join } from "node:path";
import type { ProjectScope } from "../scope.js";
import type { Session } from "../session/session.js";
import { readText } from "../settings/text-file.js";
import { planFile, writePlan } from "../state/plans.js";
import type { RunOptions, ShellResult } from "../state/shell/shell.js";
import { checkTodos, type NewTodo, type Todo, writeTodos } from "../state/todos.js";
import { currentTodos, TODOS_KEY } from "./session-todos.js";
import { HomeState } from "./state.js";

export interface ShellOptions extends RunOptions {
  /** The start-up file that the session's first command gets its aliases and functions from. ~/.bashrc by default. */
  rcFile?: string | false;
}

/** One conversation's shell, todos and plan. The first two go back with a rewind. */
export interface SessionState {
  /** Runs a bash command as one workspace step, in the state that the last one left. */
  shell(command: string, options?: ShellOptions): Promise<ShellResult>;
  /** The folder that the next command starts in. */
  cwd(): Promise<string>;
  todos(): Promise<Todo[]>;
  /** Replaces the list, and returns it with defaults filled in. */
  setTodos(todos: NewTodo[]): Promise<Todo[]>;
  plan(): Promise<string | undefined>;
  setPlan(text: string): Promise<void>;
}

const SHELL_KEY = "shell";

/** Make one for each open session, since it queues that session's commands. `scope` is the session's own project. */
export function sessionState(session: Session, scope: ProjectScope): SessionState {
  const { home } = scope;
  const state = new HomeState(home);
  let lastCommand: Promise<unknown> = Promise.resolve();

  async function run(command: string, options: ShellOptions): Promise<ShellResult> {
    const { rcFile = join(home.userHome, ".bashrc") } = options;
    const shell = await state.shell({ scope }, session.id);
    const before = await session.recall<string>(SHELL_KEY);
    const snapshot = before ?? (rcFile ? await shell.snapshotOf(rcFile, options.signal) : undefined);
    const result = await shell.run(command, { ...options, snapshot });
    if (result.snapshot !== before) {
      await session.remember(SHELL_KEY, result.snapshot);
      await session.flush();
    }
    return result;
  }

  return {
    shell(command, options = {}) {
      // Two at once would start from one snapshot, and the changes of one would be lost.
      const result = lastCommand.then(() => session.step(() => run(command, options)));
      lastCommand = result.catch(() => {});
      return result;
    },
    async cwd() {
      return (await state.shell({ scope }, session.id)).cwd(await session.recall(SHELL_KEY));
    },
    async todos() {
      return currentTodos(home, session.id, session.file);
    },
    async setTodos(todos) {
      const checked = checkTodos(todos);
      await session.remember(TODOS_KEY, checked);
      await session.flush();
      return writeTodos(home, session.id, checked);
    },
    async plan() {
      return readText(planFile(home, session.id));
    },
    async setPlan(text) {
      writePlan(home, session.id, text);
    },
  };
}
