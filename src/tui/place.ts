import type { Agent } from "../agent/index.js";
import { BelayError, type Home, type Project, type Session, VERSION } from "../index.js";
import type { Screen } from "./screen.js";
import { paint, pen } from "./theme.js";

/** What the commands work with. */
export interface Place {
  home: Home;
  project: Project;
  agent: Agent;
  screen: Screen;
  /** Shows the spinner while `work` runs, and lets Esc interrupt it. */
  working<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T>;
  quit(): void;
}

export function currentSession({ agent }: Place, action: string): Session {
  if (agent.session) return agent.session;
  throw new BelayError("NOTHING_TO_DO", `There is nothing to ${action} yet`);
}

/** Draws the conversation as it is stored: at the start, and after a rewind or a change of session. */
export async function showConversation({ project, agent, screen }: Place): Promise<void> {
  const { chat, status } = screen;
  const { cwd, userHome } = project;
  const records = (await agent.session?.records()) ?? [];
  chat.clear();
  chat.say(
    `${paint.bold("Belay")} ${pen(`${VERSION} · ${cwd.startsWith(`${userHome}/`) ? cwd.replace(userHome, "~") : cwd}`, "dim")}`,
  );
  chat.replay(records);
  status.context = undefined;
  status.todos = await agent.todos();
}

/** Names the model below the editor, or says how to add one. */
export async function showModel({ agent, screen }: Place): Promise<void> {
  try {
    screen.status.model = (await agent.model()).name;
  } catch (error) {
    if (!(error instanceof BelayError)) throw error;
    screen.chat.note(error.message, paint.yellow);
    screen.chat.note("!command, /diff and /rewind work without a model.");
  }
}

export async function warnOfCutOffWork({ agent, screen }: Place): Promise<void> {
  const last = (await agent.session?.turns())?.findLast(({ isActive }) => isActive);
  if (last?.openSteps.length)
    screen.chat.note(
      "The last turn was cut off while it changed files. /diff shows them, and Esc Esc takes them back.",
      paint.yellow,
    );
}

export function ago(timestamp: string | undefined): string {
  const minutes = Math.max(0, Math.floor((Date.now() - Date.parse(timestamp ?? "")) / 60_000));
  const text =
    minutes < 1
      ? "just now"
      : minutes < 60
        ? `${minutes}m ago`
        : minutes < 2880
          ? `${Math.floor(minutes / 60)}h ago`
          : `${Math.floor(minutes / 1440)}d ago`;
  return (Number.isNaN(minutes) ? "" : text).padEnd(8);
}
