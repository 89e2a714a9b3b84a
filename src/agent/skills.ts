import { dirname } from "node:path";
import type { Turn } from "./turn.js";

/** Lets a skill's rules hold until the turn ends, and resolves to its instructions. */
export async function useSkill(
  turn: Turn,
  name: string,
  args: string | undefined,
  by: "user" | "model",
): Promise<string> {
  const skill = await turn.project.extensions.invokeSkill(name, { arguments: args, sessionId: turn.session.id, by });
  turn.grants.push(await turn.permissions.grant(skill.allowedTools));
  // A rule for part of a tool, such as Bash(rm *), forbids all of it.
  for (const rule of skill.disallowedTools) turn.forbiddenTools.add(rule.replace(/\(.*/s, ""));
  return `The skill ${skill.name}, whose files are in ${dirname(skill.path)}:\n\n${skill.prompt}`;
}
