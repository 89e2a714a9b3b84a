import { BelayError } from "../index.js";
import { markdown } from "./blocks.js";
import { showCost } from "./cost.js";
import { picker } from "./dialog.js";
import { diffLines } from "./diff-view.js";
import { ago, currentSession, type Place, showConversation, showModel, warnOfCutOffWork } from "./place.js";
import { retry, sendPrompt } from "./prompts.js";
import { redo, rewindToTurn } from "./rewind.js";
import { paint, pen } from "./theme.js";

export interface SlashCommand {
  name: string;
  argumentHint?: string;
  description: string;
  run(place: Place, argument: string): Promise<void> | void;
}

export const COMMANDS: SlashCommand[] = [
  { name: "rewind", description: "go back to any prompt: files, conversation or both", run: rewindToTurn },
  { name: "redo", description: "take back the last rewind", run: redo },
  { name: "diff", description: "show what this session changed", run: diff },
  { name: "resume", argumentHint: "[id]", description: "switch to another session", run: resume },
  { name: "clear", description: "start a new session; this one stays stored", run: clear },
  { name: "compact", argumentHint: "[focus]", description: "replace the context by a summary", run: compact },
  {
    name: "plan",
    argumentHint: "[task]",
    description: "switch plan mode on or off, and show the saved plan",
    run: plan,
  },
  { name: "retry", description: "go on with a turn that failed or was cut off", run: retry },
  { name: "model", argumentHint: "[name]", description: "show or change the model", run: model },
  { name: "cost", description: "show this session's tokens and cost", run: showCost },
  { name: "help", description: "show commands and keys", run: help },
  { name: "exit", description: "leave", run: ({ quit }) => quit() },
];

const KEYS = [
  ["!command", "run a shell command that can be undone"],
  ["Esc", "interrupt"],
  ["Esc Esc", "undo the last turn, after a preview"],
  ["Shift+Tab", "switch between asking, accepting edits and plan mode"],
  ["Ctrl+J", "start a new line (or Shift+Enter, or \\ and Enter)"],
  ["Tab, ↑", "complete a path; recall an earlier prompt"],
  ["Ctrl+O", "show all of the last tool's output"],
  ["Ctrl+D", "leave (or Ctrl+C twice)"],
];

async function help({ screen, project }: Place): Promise<void> {
  const skills = (await project.extensions.skills()).filter(({ userInvocable }) => userInvocable);
  const rows = (items: Omit<SlashCommand, "run">[]): string[][] =>
    items.map(({ name, argumentHint = "", description }) => [`/${name} ${argumentHint}`, description]);
  for (const group of [rows(COMMANDS), rows(skills), KEYS].filter(({ length }) => length > 0))
    screen.chat.add(() => [
      "",
      ...group.map(([key = "", text = ""]) => `  ${paint.cyan(pen(key).padEnd(17))} ${pen(text)}`),
    ]);
}

async function diff(place: Place): Promise<void> {
  const session = currentSession(place, "show");
  const found = await place.working(() => session.diff());
  const { chat, tui } = place.screen;
  if (found.changes.length + found.skipped.length === 0) return chat.note("This session has changed no files.");
  // Drawn at once, since a patch is worked out from the files as they are when it is first read.
  chat.add((width) => ["", ...diffLines(found, width)]).render(tui.terminal.columns);
}

async function resume(place: Place, given: string): Promise<void> {
  const { project, agent, screen } = place;
  const id = given || (await pickSession(place));
  if (!id) return;
  const session = await project.resumeSession(id);
  if (session.projectPath !== project.path) {
    await session.close({ summary: false });
    throw new BelayError(
      "INVALID_INPUT",
      `That session belongs to ${session.projectPath}; open it with belay -r ${id}`,
    );
  }
  await agent.useSession(session);
  await showConversation(place);
  await warnOfCutOffWork(place);
  screen.chat.note(`Resumed session ${session.id}`);
}

async function pickSession({ project, agent, screen }: Place): Promise<string | undefined> {
  const sessions = await project.listSessions({ limit: 0, filter: ({ id }) => id !== agent.session?.id });
  if (sessions.length === 0) throw new BelayError("NOTHING_TO_DO", "This project has no other session");
  const choices = sessions.map(({ id, title, updatedAt }) => ({
    label: title,
    detail: `${ago(updatedAt)}  ${id.slice(0, 8)}`,
    value: id,
  }));
  return screen.ask(picker([paint.bold("Resume which session?")], choices));
}

async function clear(place: Place): Promise<void> {
  await place.agent.useSession();
  await showConversation(place);
}

function compact({ agent, working }: Place, focus: string): Promise<void> {
  return working((signal) => agent.compact(focus, { signal }));
}

async function plan(place: Place, task: string): Promise<void> {
  const { agent, project, screen } = place;
  agent.mode = agent.mode === "plan" && !task ? "default" : "plan";
  if (task) return sendPrompt(place, task);
  const saved = agent.session && (await (await project.stateOf(agent.session)).plan());
  if (saved) screen.chat.add((width) => ["", ...markdown("  ", saved, width)]);
  screen.chat.note(
    agent.mode === "plan" ? "Plan mode is on: nothing changes until you approve a plan." : "Plan mode is off.",
  );
}

async function model(place: Place, name: string): Promise<void> {
  if (name) place.agent.useModel(name);
  const { name: current } = await place.agent.model();
  await showModel(place);
  place.screen.chat.note(
    name
      ? `The model is ${current} until you leave. To keep it: belay config set model ${current}`
      : `The model is ${current}. /model NAME changes it.`,
  );
}
