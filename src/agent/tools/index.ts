import * as z from "zod/mini";
import type { Skill } from "../../index.js";
import { bash } from "./bash.js";
import { defineTool, described } from "./define.js";
import { edit, write } from "./edit.js";
import { glob } from "./glob.js";
import { grep } from "./grep.js";
import { enterPlanMode, exitPlanMode, todoWrite } from "./planning.js";
import { read } from "./read.js";
import type { Tool } from "./tool.js";

const task = defineTool({
  name: "Task",
  description:
    "Gives a self-contained task to a subagent with a fresh context and your tools, and returns its report. Use it for wide searches and for work whose details you do not need. It sees nothing of this conversation.",
  input: {
    description: z.optional(described(z.string(), "The task in a few words")),
    prompt: z.string().check(z.minLength(1)),
    subagent_type: z.optional(described(z.string(), "general-purpose")),
  },
  prepare: (input, { delegate }) => ({ input, run: () => delegate(input.prompt) }),
});

function skillTool(skills: Skill[]): Tool {
  const listing = skills.map(({ name, description }) => `- ${name}: ${description}`).join("\n");
  return defineTool({
    name: "Skill",
    description: `Loads a skill's instructions. Use it when one of these fits the task:\n${listing}`,
    input: { skill: z.string(), args: z.optional(z.string()) },
    prepare: (input, { useSkill }) => ({
      input,
      run: async () => ({ text: await useSkill(input.skill, input.args, "model") }),
    }),
  });
}

export function builtInTools(skills: Skill[]): Tool[] {
  const usable = skills.filter(({ modelInvocable }) => modelInvocable);
  const always = [read, write, edit, bash, grep, glob, todoWrite, task, enterPlanMode, exitPlanMode];
  return usable.length > 0 ? [...always, skillTool(usable)] : always;
}
