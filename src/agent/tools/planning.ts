import * as z from "zod/mini";
import { defineTool, described } from "./define.js";
import type { Tool } from "./tool.js";

export const todoWrite: Tool = defineTool({
  name: "TodoWrite",
  description:
    "Replaces the todo list that the user sees. Use it for work of three steps or more: keep one item in_progress, and mark each completed as soon as it is.",
  input: {
    todos: z.array(
      z.looseObject({
        content: z.string(),
        status: z.enum(["pending", "in_progress", "completed"]),
        activeForm: z.optional(described(z.string(), 'Shown while it is in progress, such as "Running the tests"')),
      }),
    ),
  },
  prepare: (input, { state, emit, hideSecrets }) => ({
    input,
    async run() {
      emit({ type: "todos", todos: await state.setTodos(hideSecrets(input.todos)) });
      return { text: "The todo list is saved" };
    },
  }),
});

export const enterPlanMode: Tool = defineTool({
  name: "EnterPlanMode",
  description: "Starts plan mode, in which files are only read. Use it before a large change whose approach is open.",
  input: {},
  prepare: (input, { permissions }) => ({
    input,
    async run() {
      permissions.mode = "plan";
      return { text: "Plan mode is on. Explore, and then present a plan with ExitPlanMode" };
    },
  }),
});

export const exitPlanMode: Tool = defineTool({
  name: "ExitPlanMode",
  description: "Saves a plan and presents it to the user. If they approve, plan mode ends.",
  input: { plan: described(z.string().check(z.minLength(1)), "The plan, in Markdown") },
  async prepare(input, { state, permissions, hideSecrets }) {
    // Saved before it is judged: a plan that is turned down, or that nobody is there to approve, is still wanted.
    await state.setPlan(hideSecrets(input.plan));
    return {
      input,
      async run() {
        if (permissions.mode === "plan") permissions.mode = "default";
        return { text: "The plan is approved. Carry it out" };
      },
    };
  },
});
