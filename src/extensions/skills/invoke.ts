import { dirname } from "node:path";
import { BelayError } from "../../errors.js";
import type { Context } from "../context.js";
import { pluginVariables } from "../plugins/active.js";
import { discoverSkills } from "./discover.js";
import type { Skill } from "./skill.js";

export interface SkillCall {
  /** What followed the name, as typed. */
  arguments?: string | undefined;
  sessionId?: string | undefined;
  /** Who asks. A skill can refuse either; without this, none is refused. */
  by?: "user" | "model";
}

export interface InvokedSkill extends Skill {
  /** The instructions, with arguments and variables filled in. Nothing in them has been run. */
  prompt: string;
}

const PLACEHOLDER = /(\\?)\$(?:ARGUMENTS\[(\d+)\]|(\d+)(?![.,]?\w)|\{(\w+)\}|([A-Za-z_]\w*))/g;

export async function invokeSkill(context: Context, name: string, call: SkillCall = {}): Promise<InvokedSkill> {
  const found = (await discoverSkills(context)).get(name.replace(/^\//, ""));
  if (!found) throw new BelayError("NOT_FOUND", `There is no skill named ${name}; \`belay skills\` lists them`);
  const { skill, body, argumentNames, plugin } = found;
  if ((call.by === "user" && !skill.userInvocable) || (call.by === "model" && !skill.modelInvocable)) {
    throw new BelayError("INVALID_INPUT", `The skill ${skill.name} is not for the ${call.by} to call`);
  }
  const given = call.arguments?.trim() ?? "";
  const words = splitArguments(given);
  const values = new Map<string, string | undefined>([
    ...argumentNames.map((argument, index): [string, string] => [argument, words[index] ?? ""]),
    ...Object.entries(pluginVariables(plugin)),
    ["ARGUMENTS", given],
    ["CLAUDE_SKILL_DIR", dirname(skill.path)],
    ["CLAUDE_PROJECT_DIR", context.root],
    ["CLAUDE_SESSION_ID", call.sessionId],
  ]);
  // One pass, so that an argument which looks like a placeholder stays as it was typed.
  const filled = body.replace(PLACEHOLDER, (whole, backslash, index, position, braced, bare) => {
    const value = (index ?? position) ? words[Number(index ?? position)] : values.get(braced ?? bare);
    return value === undefined ? whole : backslash ? whole.slice(1) : value;
  });
  const isLeftOver = given !== "" && !/(?<!\\)\$\{?ARGUMENTS\b/.test(body);
  return { ...skill, prompt: isLeftOver ? `${filled}\n\nARGUMENTS: ${given}` : filled };
}

/** Words, where quotes around one keep its spaces. An apostrophe inside a word is just that. */
function splitArguments(text: string): string[] {
  return [...text.matchAll(/"([^"]*)"(?!\S)|'([^']*)'(?!\S)|\S+/g)].map(
    ([word, double, single]) => double ?? single ?? word,
  );
}
