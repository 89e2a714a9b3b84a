import { randomUUID } from "node:crypto";
import {
  BelayError,
  type PermissionMode,
  type PermissionModeName,
  type Permissions,
  type Project,
  type Session,
  type SessionState,
  type Todo,
} from "../index.js";
import { asOutput, shortened } from "./calls.js";
import { compact } from "./compaction.js";
import type { AgentEvent, Approval, ApprovalRequest, ToolOutput } from "./events.js";
import { systemPrompt } from "./instructions.js";
import { type Outcome, runLoop } from "./loop.js";
import { McpServers } from "./mcp-servers.js";
import { configuredModel, KEY_NAMES } from "./models/choose.js";
import { type Model, NO_USAGE, type Usage } from "./models/model.js";
import { Secrets } from "./secrets.js";
import { runCommand } from "./shell.js";
import { useSkill } from "./skills.js";
import type { Tool } from "./tools/tool.js";
import { type Scribe, store, storeNote, type Turn } from "./turn.js";

export interface AgentOptions {
  project: Project;
  /** One of the project's sessions, to go on with. Without, one is started at the first prompt. */
  session?: Session;
  /** A model of your own, or a name on the configured server. The `model` setting by default. */
  model?: Model | string;
  mode?: PermissionModeName;
  /** Offered beside the built-in tools. */
  tools?: Tool[];
  /** The most requests that one prompt may lead to. No limit by default. */
  maxRequests?: number;
  onEvent?: (event: AgentEvent) => void;
  /** Answers for the user. Without it, whatever would ask is denied. */
  approve?: (request: ApprovalRequest) => Promise<Approval>;
}

export interface TurnOptions {
  signal?: AbortSignal;
}

export interface TurnResult extends Outcome {
  requests: number;
  usage: Usage;
}

export async function openAgent(options: AgentOptions): Promise<Agent> {
  const secrets = new Secrets();
  await secrets.learnFrom(options.project);
  return new Agent({ ...options }, await options.project.permissions({ mode: options.mode }), secrets);
}

/** A coding agent in one project. It does one thing at a time, prints nothing, and tells what it does in events. */
export class Agent {
  private readonly mcp: McpServers;
  private readonly seenFiles = new Map<string, string>();
  private isBusy = false;

  /** @internal */
  constructor(
    private readonly options: AgentOptions,
    private permissions: Permissions,
    private readonly secrets: Secrets,
  ) {
    this.mcp = new McpServers(options.project, secrets, this.notify);
    for (const { message } of permissions.warnings) this.notify(message);
  }

  /** Undefined until the first prompt. Rewind it, or read it, while the agent is idle. */
  get session(): Session | undefined {
    return this.options.session;
  }

  get mode(): PermissionMode {
    return this.permissions.mode;
  }

  set mode(name: PermissionModeName) {
    this.permissions.mode = name;
  }

  /** The model that the next prompt goes to. Throws, saying how to add one, if none is configured. */
  async model(): Promise<Model> {
    const { project, model } = this.options;
    return typeof model === "object" ? model : configuredModel(project, model);
  }

  useModel(model: Model | string): void {
    this.options.model = model;
  }

  /** Closes the session and goes on with another or, given none, with a new one at the next prompt. */
  async useSession(session?: Session): Promise<void> {
    const earlier = this.session;
    this.options.session = session;
    this.seenFiles.clear();
    await earlier?.close();
  }

  /** Saves a prompt and works until it is answered. `/name arguments` runs the skill of that name, if there is one. */
  send(prompt: string, options: TurnOptions = {}): Promise<TurnResult> {
    if (!prompt.trim()) return Promise.reject(new BelayError("INVALID_INPUT", "The prompt is empty"));
    return this.inTurn({ ...options, prompt }, async (turn) => {
      const [, name, args] = /^\/(\S+)\s*(.*)/s.exec(prompt) ?? [];
      if (name && (await turn.project.extensions.skills()).some((skill) => skill.name === name))
        await storeNote(turn, await useSkill(turn, name, args, "user"));
      return this.answer(turn);
    });
  }

  /** Goes on with a turn that failed or was cut off, with no new prompt. */
  async retry(options: TurnOptions = {}): Promise<TurnResult> {
    if ((await this.session?.messages())?.at(-1)?.role !== "user")
      throw new BelayError("NOTHING_TO_DO", "No prompt is waiting for an answer");
    return this.inTurn(options, (turn) => this.answer(turn));
  }

  /** Replaces the context by a summary. `focus` says what it must keep. */
  async compact(focus = "", options: TurnOptions = {}): Promise<void> {
    if (!this.session) throw new BelayError("NOTHING_TO_DO", "There is nothing to compact yet");
    await this.inTurn(options, (turn) => compact(turn, "manual", focus));
  }

  /** Runs a command of the user's own as a turn that can be rewound. It needs no model, though the model sees it later. */
  shell(command: string, { signal = new AbortController().signal }: TurnOptions = {}): Promise<ToolOutput> {
    return this.exclusively(async () => {
      const { session, state } = await this.begin(`<bash-input>${command}</bash-input>`);
      const scribe = this.scribe(session, signal);
      const call = { id: randomUUID(), name: "Bash", input: { command } };
      this.emit({ type: "tool_start", call, by: "user" });
      const outcome = await runCommand(command, Number.POSITIVE_INFINITY, { ...scribe, state }).catch(asOutput);
      const output = await shortened(this.hideSecrets(outcome), session);
      await store(scribe, {
        type: "user",
        message: { role: "user", content: `<bash-stdout>${output.text}</bash-stdout>` },
      });
      this.emit({ type: "tool_end", call, output });
      return output;
    });
  }

  async todos(): Promise<Todo[]> {
    return this.session ? (await this.options.project.stateOf(this.session)).todos() : [];
  }

  /** For whatever else you store or show of the conversation. */
  readonly hideSecrets = <T>(value: T): T => this.secrets.hide(value);

  /** Ends the MCP servers and closes the session, which writes its summary. */
  async close(): Promise<void> {
    await Promise.all([this.useSession(), this.mcp.close()]);
  }

  private emit(event: AgentEvent): void {
    this.options.onEvent?.(this.secrets.hide(event));
  }

  private get notify(): (message: string) => void {
    return (message) => this.emit({ type: "notice", message });
  }

  private async answer(turn: Turn): Promise<TurnResult> {
    const { project, tools: own = [] } = this.options;
    const [{ builtInTools }, skills, fromServers, system] = await Promise.all([
      import("./tools/index.js"),
      project.extensions.skills(),
      this.mcp.tools(turn.signal),
      systemPrompt(project, turn.permissions, this.notify),
    ]);
    const byName = new Map([...builtInTools(skills), ...fromServers, ...own].map((tool) => [tool.name, tool]));
    // With nobody to approve a plan, there would be no way out again.
    if (!turn.approve) byName.delete("EnterPlanMode");
    const outcome = await runLoop({ ...turn, system, tools: [...byName.values()] });
    return { ...this.hideSecrets(outcome), ...turn.spent };
  }

  private inTurn<T>(
    { prompt, signal }: TurnOptions & { prompt?: string },
    work: (turn: Turn) => Promise<T>,
  ): Promise<T> {
    return this.exclusively(async () => {
      const { project, approve, maxRequests = Number.POSITIVE_INFINITY } = this.options;
      const model = await this.model();
      // Read again, so that a rule which the user has just added counts.
      this.permissions = await project.permissions({ mode: this.mode });
      const { session, state } = await this.begin(prompt);
      const stopper = new AbortController();
      const turn: Turn = {
        ...this.scribe(session, signal ? AbortSignal.any([signal, stopper.signal]) : stopper.signal),
        project,
        session,
        state,
        model,
        approve,
        maxRequests,
        permissions: this.permissions,
        seenFiles: this.seenFiles,
        stop: () => stopper.abort(),
        system: "",
        tools: [],
        grants: [],
        forbiddenTools: new Set(),
        spent: { requests: 0, usage: { ...NO_USAGE } },
      };
      return work(turn).finally(() => {
        for (const grant of turn.grants) grant.revoke();
      });
    });
  }

  private async begin(prompt: string | undefined): Promise<{ session: Session; state: SessionState }> {
    const { project } = this.options;
    await this.secrets.learnFrom(project);
    this.options.session ??= await project.startSession();
    const { session } = this.options;
    if (prompt !== undefined) this.emit({ type: "record", record: await session.prompt(this.hideSecrets(prompt)) });
    return { session, state: await project.stateOf(session, { withoutEnv: KEY_NAMES }) };
  }

  private scribe(conversation: Session, signal: AbortSignal): Scribe {
    return { conversation, signal, emit: (event) => this.emit(event), hideSecrets: this.hideSecrets };
  }

  private async exclusively<T>(work: () => Promise<T>): Promise<T> {
    if (this.isBusy) throw new BelayError("SESSION_BUSY", "The agent is still working; wait for it, or interrupt it");
    this.isBusy = true;
    try {
      return await work();
    } catch (error) {
      // A server may quote the key that it refuses.
      if (error instanceof Error && this.hideSecrets(error.message) !== error.message) {
        error.message = this.hideSecrets(error.message);
        error.stack = this.hideSecrets(error.stack);
      }
      throw error;
    } finally {
      this.isBusy = false;
      await this.session?.flush();
    }
  }
}
