import type { ToolCall, ToolOutput } from "../agent/index.js";
import { oneLine, plural, type Todo } from "../index.js";
import { Block, hanging, markdown } from "./blocks.js";
import { hunkLines } from "./diff-view.js";
import { paint, pen, safe } from "./theme.js";

const SHOWN = { outputLines: 6, userOutputLines: 60, patchLines: 40, liveCharacters: 2000 };
const RESULT_MARK = "  └ ";

export type Caller = "model" | "subagent" | "user";

const SUBJECT_FIELDS: Record<string, string[]> = {
  Bash: ["command"],
  Read: ["file_path"],
  Edit: ["file_path"],
  Write: ["file_path"],
  Grep: ["pattern", "path", "glob"],
  Glob: ["pattern", "path"],
  Task: ["description"],
  Skill: ["skill", "args"],
  TodoWrite: [],
  EnterPlanMode: [],
  ExitPlanMode: [],
};

/** One tool call: what was asked, and under it the output so far, the edit to approve, or the result. */
export class ToolView {
  readonly block = new Block((width) => {
    const margin = this.caller === "subagent" ? "    " : "";
    return this.draw(width - margin.length).map((line) => line && margin + line);
  });
  private live = "";
  private proposed: string | undefined;
  private output: ToolOutput | undefined;

  constructor(
    private readonly call: ToolCall,
    private readonly root: string,
    private readonly caller: Caller,
  ) {}

  addOutput(text: string): void {
    this.live = (this.live + text).slice(-SHOWN.liveCharacters);
    this.block.invalidate();
  }

  propose(patch: string | undefined): void {
    this.proposed = patch;
    this.block.invalidate();
  }

  end(output: ToolOutput): void {
    this.output = output;
    this.block.invalidate();
  }

  private draw(width: number): string[] {
    // The user's own command stands above already, as their prompt.
    if (this.caller === "user") return this.result(width, SHOWN.userOutputLines);
    const { name, input } = this.call;
    // In full, however long: this is what the user approves.
    const heading = hanging(paint.cyan("● "), `${paint.bold(pen(name))} ${safe(this.subject())}`, width);
    const plan = name === "ExitPlanMode" && typeof input.plan === "string" ? markdown("    ", input.plan, width) : [];
    const patch = this.proposed ?? this.output?.patch ?? "";
    const hunks = hunkLines(patch, width, this.proposed === undefined ? SHOWN.patchLines : undefined);
    return [
      ...(this.caller === "model" ? [""] : []),
      ...heading,
      ...plan,
      ...hunks,
      ...this.result(width, SHOWN.outputLines),
    ];
  }

  private subject(): string {
    const { name, input } = this.call;
    const fields = Object.hasOwn(SUBJECT_FIELDS, name) ? SUBJECT_FIELDS[name] : undefined;
    if (!fields) return JSON.stringify(input);
    const inProject = (text: string): string =>
      name !== "Bash" && text.startsWith(`${this.root}/`) ? text.slice(this.root.length + 1) : text;
    return fields.flatMap((field) => (typeof input[field] === "string" ? inProject(input[field]) : [])).join("  ");
  }

  private result(width: number, most: number): string[] {
    const { output, call } = this;
    if (!output)
      return this.live
        .trimEnd()
        .split(/\r?\n|\r/)
        .filter(Boolean)
        .slice(-SHOWN.outputLines)
        .map((line) => `    ${pen(line, "dim")}`);
    if (call.name === "Task" && !output.isError) return [];
    const text = summaryOf(call, output);
    return resultLines({ ...output, text }, width, most);
  }
}

function summaryOf({ name }: ToolCall, { text, isError }: ToolOutput): string {
  if (isError) return text;
  if (name === "Read" && /^\d+\t/.test(text)) return plural(text.match(/^\d+\t/gm)?.length ?? 0, "line");
  return name === "Skill" ? "Loaded" : text;
}

/** The first and last lines of a result, where a command says how it ended. */
export function resultLines({ text, isError }: ToolOutput, width: number, most: number): string[] {
  const lines = text.trimEnd().split(/\r?\n/);
  const half = Math.floor(most / 2);
  const isCut = lines.length > most + 1;
  const gap = `… ${plural(lines.length - 2 * half, "more line")} (Ctrl+O shows all)`;
  const kept = isCut ? [...lines.slice(0, half), gap, ...lines.slice(-half)] : lines;
  const short = (line: string): string =>
    Number.isFinite(most) && line.length > width * 4 ? oneLine(line, width * 4) : line;
  const painted = kept.map((line) => pen(short(line), isError ? "red" : "dim")).join("\n");
  return hanging(paint.dim(RESULT_MARK), text.trim() ? painted : paint.dim("(no output)"), width);
}

export function todoLines(todos: Todo[]): string[] {
  return todos.map(({ content, status }) => {
    if (status === "completed") return `  ${paint.green("✓")} ${pen(content, "dim")}`;
    return status === "in_progress"
      ? `  ${paint.cyan("▸")} ${pen(content, "bold")}`
      : `  ${paint.dim("○")} ${pen(content)}`;
  });
}
