import type { Permissions, Project, Session, SessionState } from "../../index.js";
import type { AgentEvent, ToolOutput } from "../events.js";
import type { ToolSpec } from "../models/model.js";

export interface ToolContext {
  project: Project;
  /** Whatever may change files runs in one of its steps. */
  session: Session;
  state: SessionState;
  permissions: Permissions;
  /** The folder that the shell is in, which relative paths start from. */
  cwd: string;
  signal: AbortSignal;
  emit(event: AgentEvent): void;
  /** Output is masked anyway. A tool that shortens text masks it first, so that no half of a key is left. */
  hideSecrets<T>(value: T): T;
  /** For each file that the model has read, a hash of its text at the time. */
  seenFiles: Map<string, string>;
  /** Gives a task to a subagent, and resolves to its answer. */
  delegate(prompt: string): Promise<ToolOutput>;
  /** Lets a skill's rules hold until the turn ends, and resolves to its instructions. */
  useSkill(name: string, args: string | undefined, by: "user" | "model"): Promise<string>;
}

/** A call that is ready to be judged. */
export interface ToolAction {
  /** What the permission check sees: exactly what `run` will use. */
  input: Record<string, unknown>;
  /** The hunks that the call would write. */
  preview?(): Promise<string | undefined>;
  run(): Promise<ToolOutput>;
}

export interface Tool extends ToolSpec {
  /** Checks the input, and changes no file of the user's. What it or `run` throws is told to the model. */
  prepare(input: Record<string, unknown>, context: ToolContext): Promise<ToolAction>;
}
