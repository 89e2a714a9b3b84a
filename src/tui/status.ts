import type { AgentEvent } from "../agent/index.js";
import { type PermissionMode, type Progress, plural, type Todo } from "../index.js";
import { paint, pen } from "./theme.js";
import { todoLines } from "./tool-view.js";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;
const MOST_TODOS = 8;

const MODE_LABELS: Record<PermissionMode, string> = {
  default: "",
  acceptEdits: paint.green("accept edits"),
  plan: paint.cyan("plan mode"),
  dontAsk: paint.yellow("never asks"),
  bypassPermissions: paint.red("permissions bypassed"),
};

/** What is going on: the lines above the editor, and the one below it. */
export class Status {
  todos: Todo[] = [];
  /** What was typed while the agent worked. */
  readonly queued: string[] = [];
  model = "no model";
  /** The share of the context in use after the last reply. */
  context: number | undefined;
  /** Takes the place of the usual hint. */
  hint = "";
  private activity = "";
  private checkpoint = "";
  private startedAt = 0;
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly redraw: () => void) {}

  start(): void {
    this.activity = "Working";
    this.startedAt = Date.now();
    this.timer ??= setInterval(this.redraw, FRAME_MS);
  }

  stop(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.checkpoint = "";
  }

  follow(event: AgentEvent): void {
    if (event.type === "todos") this.todos = event.todos;
    if (event.type === "context" && !event.agentId) this.context = event.tokens / event.window;
    if (event.type === "compacted" && !event.agentId) this.context = undefined;
    this.activity = activityOf(event) ?? this.activity;
  }

  showProgress({ phase, files, total = 0 }: Progress): void {
    const found = `Saving a checkpoint: found ${plural(files, "file")}`;
    const saved = `Saving a checkpoint: ${Math.floor((files / total) * 100)}% of ${plural(total, "file")}`;
    this.checkpoint = { finding: found, saving: saved, done: "" }[phase];
  }

  above(): string[] {
    const next = this.todos.findIndex(({ status }) => status !== "completed");
    const first = Math.max(0, Math.min(next - 1, this.todos.length - MOST_TODOS));
    const elapsed = Date.now() - this.startedAt;
    const spinner = paint.cyan(FRAMES[Math.floor(elapsed / FRAME_MS) % FRAMES.length] as string);
    const clock = paint.dim(`(${Math.floor(elapsed / 1000)}s · Esc to interrupt)`);
    return [
      ...(this.timer ? [`${spinner} ${pen(this.checkpoint || this.activity)} ${clock}`] : []),
      ...(next < 0 ? [] : todoLines(this.todos.slice(first, first + MOST_TODOS))),
      ...this.queued.map((text) => pen(`  queued: ${text}`, "dim")),
    ];
  }

  below(mode: PermissionMode): string {
    const context = this.context && `${Math.ceil(this.context * 100)}% of context`;
    const facts = [this.model, context, "Esc Esc undo", "/help"].filter(Boolean).join(" · ");
    return ` ${[MODE_LABELS[mode], this.hint ? paint.yellow(this.hint) : pen(facts, "dim")].filter(Boolean).join(paint.dim(" · "))}`;
  }
}

function activityOf(event: AgentEvent): string | undefined {
  switch (event.type) {
    case "request":
    case "thinking":
      return event.agentId ? "The subagent is thinking" : "Thinking";
    case "text":
      return "Writing";
    case "tool_start":
      return `Running ${event.call.name}`;
    case "compacting":
      return "Compacting the conversation";
    case "retry":
      return `Trying again in ${Math.ceil(event.delayMs / 1000)}s: ${event.message}`;
    default:
      return undefined;
  }
}
