import { once } from "node:events";
import { ProcessTerminal, type Terminal } from "@mariozechner/pi-tui";
import { type Agent, type AgentEvent, type AgentOptions, openAgent } from "../agent/index.js";
import { BelayError, explain, type Home, type Progress } from "../index.js";
import { askApproval } from "./approval.js";
import { equipEditor, handleLine } from "./input.js";
import { globalKeys } from "./keys.js";
import { type Place, showConversation, showModel, warnOfCutOffWork } from "./place.js";
import { undoLastTurn } from "./rewind.js";
import { Screen } from "./screen.js";
import { paint } from "./theme.js";

export interface AppOptions extends Omit<AgentOptions, "onEvent" | "approve"> {
  home: Home;
  /** The process's own by default. */
  terminal?: Terminal;
  /** Called when a turn or other work has ended, however it did. */
  afterWork?: () => void;
}

/** The agent in a terminal. It does one thing at a time, and queues what is typed meanwhile. */
export class App {
  private readonly screen: Screen;
  private readonly leaving = new AbortController();
  /** A warning is shown once, though every prompt may meet its cause again. */
  private readonly notices = new Set<string>();
  private task: Promise<void> | undefined;
  private interrupter: AbortController | undefined;

  constructor(private readonly options: AppOptions) {
    this.screen = new Screen(options.terminal ?? new ProcessTerminal(), options.project);
  }

  /** Resolves when the user has left, to the id of the session if there is one. */
  async run(): Promise<string | undefined> {
    const { screen, options } = this;
    const agent: Agent = await openAgent({
      ...options,
      onEvent: (event) => this.show(event),
      approve: (request) => askApproval(screen, agent, request),
    });
    const place: Place = { ...options, agent, screen, working: (work) => this.working(work), quit: () => this.quit() };
    await showConversation(place);
    for (const message of this.notices) screen.chat.note(message, paint.yellow);
    await showModel(place);
    this.listen(place);
    const restoreTerminal = (): void => screen.tui.stop();
    process.once("exit", restoreTerminal);
    screen.tui.start();
    // After the first frame, which waits for neither.
    const timer = setTimeout(() => this.begin(place, () => equipEditor(place).then(() => warnOfCutOffWork(place))), 1);

    if (!this.leaving.signal.aborted) await once(this.leaving.signal, "abort");
    clearTimeout(timer);
    screen.stopAsking();
    this.interrupt();
    await this.task;
    const id = agent.session?.id;
    await agent.close();
    await screen.leave();
    process.off("exit", restoreTerminal);
    return id;
  }

  quit(): void {
    this.leaving.abort();
  }

  notify(message: string): void {
    this.show({ type: "notice", message });
  }

  showProgress(progress: Progress): void {
    this.screen.status.showProgress(progress);
    this.screen.redraw();
  }

  private listen(place: Place): void {
    const { screen } = this;
    screen.mode = () => place.agent.mode;
    screen.editor.onSubmit = (line) => {
      if (line && this.task) screen.status.queued.push(line);
      else if (line) this.begin(place, () => handleLine(place, line));
    };
    const takesKey = globalKeys(place, {
      isBusy: () => this.interrupter !== undefined,
      interrupt: () => this.interrupt(),
      undo: () => this.begin(place, () => undoLastTurn(place)),
    });
    screen.tui.addInputListener((key) => ({ consume: takesKey(key) }));
  }

  /** Runs `work` once the task under way has ended, and then whatever was queued. */
  private begin(place: Place, work: () => Promise<void>): void {
    const task = Promise.resolve(this.task)
      .then(work)
      .catch((error) => this.report(error))
      .then(() => {
        this.screen.redraw();
        if (this.task !== task) return;
        this.task = undefined;
        const next = this.screen.status.queued.shift();
        if (next) this.begin(place, () => handleLine(place, next));
      });
    this.task = task;
  }

  private async working<T>(work: (signal: AbortSignal) => Promise<T>): Promise<T> {
    const { status, chat } = this.screen;
    this.interrupter = new AbortController();
    status.start();
    try {
      return await work(AbortSignal.any([this.interrupter.signal, this.leaving.signal]));
    } finally {
      this.interrupter = undefined;
      status.stop();
      chat.settle();
      this.options.afterWork?.();
    }
  }

  private interrupt(): void {
    const { screen } = this;
    this.interrupter?.abort();
    screen.giveBack(screen.status.queued.splice(0).join("\n"));
  }

  private show(event: AgentEvent): void {
    const { chat, status } = this.screen;
    if (event.type === "notice") {
      if (this.notices.has(event.message)) return;
      this.notices.add(event.message);
    }
    chat.show(event);
    status.follow(event);
    this.screen.redraw();
  }

  private async report(thrown: unknown): Promise<void> {
    const { chat } = this.screen;
    const error = explain(thrown);
    if (error instanceof BelayError)
      return chat.note(error.message, error.code === "NOTHING_TO_DO" ? paint.dim : paint.red);
    if ((error as Error | undefined)?.name === "AbortError") return chat.note("Interrupted.", paint.yellow);
    const logged = await this.options.project.config.logError(error).catch(() => undefined);
    chat.note(
      `Unexpected error${logged ? `: ${logged.message} (the stack trace is in ${logged.file})` : ""}`,
      paint.red,
    );
  }
}
