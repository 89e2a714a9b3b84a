import { CombinedAutocompleteProvider } from "@mariozechner/pi-tui";
import { BelayError, type Skill } from "../index.js";
import { COMMANDS } from "./commands.js";
import type { Place } from "./place.js";
import { runShell, sendPrompt } from "./prompts.js";
import { pen, safe } from "./theme.js";

const HISTORY_LENGTH = 100;

/** Does what a line from the editor asks for. What cannot be sent goes back to the editor. */
export async function handleLine(place: Place, line: string): Promise<void> {
  const { home, project, agent, screen } = place;
  const [, name, argument = ""] = /^\/([\w:.-]+)(?:\s+(.*))?$/s.exec(line) ?? [];
  const command = COMMANDS.find((known) => known.name === (name === "quit" ? "exit" : name));
  screen.editor.addToHistory(line);
  if (command) return command.run(place, argument);
  const shellCommand = line.startsWith("!") ? line.slice(1).trim() : undefined;
  try {
    await home.state.addPrompt({ text: agent.hideSecrets(line), project: project.path, sessionId: agent.session?.id });
    if (name && !(await userSkills(place)).some((skill) => skill.name === name))
      throw new BelayError("NOT_FOUND", `There is no command or skill /${name}; /help lists them`);
    if (shellCommand === undefined) await agent.model();
  } catch (error) {
    screen.giveBack(line);
    throw error;
  }
  if (shellCommand === undefined) await sendPrompt(place, line);
  else if (shellCommand) await runShell(place, shellCommand);
}

/** Gives the editor earlier prompts, and completion of commands, skills and paths. */
export async function equipEditor(place: Place): Promise<void> {
  const { home, project, screen } = place;
  const earlier = await home.state.history({ project: project.path, limit: HISTORY_LENGTH });
  for (const { text } of earlier.reverse()) screen.editor.addToHistory(safe(text));
  const skills = (await userSkills(place)).map(({ name, description }) => ({
    name: pen(name),
    description: pen(description),
  }));
  const provider = new CombinedAutocompleteProvider([...COMMANDS, ...skills], project.cwd);
  const suggest = provider.getSuggestions.bind(provider);
  // A file's name may hold control characters.
  provider.getSuggestions = async (...where) => {
    const found = await suggest(...where);
    return found && { ...found, items: found.items.filter(({ value }) => pen(value) === value) };
  };
  screen.editor.setAutocompleteProvider(provider);
}

async function userSkills({ project }: Place): Promise<Skill[]> {
  return (await project.extensions.skills()).filter(({ userInvocable }) => userInvocable);
}
