import { Container } from "@mariozechner/pi-tui";
import type { AgentEvent, ToolCall, ToolOutput } from "../agent/index.js";
import {
  asTyped,
  blocksOf,
  type ContentBlock,
  contentOf,
  isPrompt,
  plural,
  type TranscriptRecord,
  textOf,
} from "../index.js";
import { Block, hanging, markdown, wrapped } from "./blocks.js";
import { type Paint, paint, safe } from "./theme.js";
import { type Caller, resultLines, ToolView } from "./tool-view.js";

const MOST_REPLAYED = 200;

/** The conversation as it scrolls by: prompts, replies, tool calls and notes. */
export class Chat extends Container {
  private streaming: { kind: "text" | "thinking"; text: string; block: Block } | undefined;
  /** The blocks of the reply that is coming in, which a retry takes back. */
  private replyBlocks: Block[] = [];
  /** The calls that have not ended, innermost last. */
  private running: ToolView[] = [];
  private lastOutput: ToolOutput | undefined;

  constructor(private readonly root: string) {
    super();
  }

  add(draw: (width: number) => string[]): Block {
    const block = new Block(draw);
    this.addChild(block);
    return block;
  }

  /** Lines that are safe already. */
  say(...lines: string[]): void {
    this.add((width) => ["", ...wrapped(lines, width)]);
  }

  note(message: string, colour: Paint = paint.dim): void {
    this.add((width) => ["", ...hanging("  ", colour(safe(message)), width)]);
  }

  prompt(text: string): void {
    this.add((width) => ["", ...hanging(paint.magenta("> "), paint.bold(safe(asTyped(text))), width)]);
  }

  /** Shows the edit that the running call wants approved. */
  propose(patch: string | undefined): void {
    this.running.at(-1)?.propose(patch);
  }

  expandLastOutput(): void {
    const output = this.lastOutput;
    if (output) this.add((width) => ["", ...resultLines(output, width, Number.POSITIVE_INFINITY)]);
  }

  show(event: AgentEvent): void {
    switch (event.type) {
      case "record":
        if (event.record.promptId) this.prompt(textOf(contentOf(event.record)));
        break;
      case "request":
        this.streaming = undefined;
        this.replyBlocks = [];
        break;
      case "text":
      case "thinking":
        if (!event.agentId) this.stream(event.type, event.text);
        break;
      case "retry":
        for (const block of this.replyBlocks.splice(0)) this.removeChild(block);
        this.streaming = undefined;
        break;
      case "tool_start":
        this.running.push(this.startCall(event.call, event.agentId ? "subagent" : event.by));
        break;
      case "tool_output":
        this.running.at(-1)?.addOutput(event.text);
        break;
      case "tool_end":
        this.endCall(this.running.pop(), event.output);
        break;
      case "compacted":
        this.note("The conversation was compacted. /rewind still reaches the earlier turns.");
        break;
      case "notice":
        this.note(event.message, paint.yellow);
    }
  }

  /** Forgets what was under way when a turn ended. */
  settle(): void {
    this.running = [];
    this.replyBlocks = [];
    this.streaming = undefined;
  }

  /** Shows a stored conversation, or the end of a long one. */
  replay(records: TranscriptRecord[]): void {
    if (records.length > MOST_REPLAYED)
      this.note(`${plural(records.length - MOST_REPLAYED, "earlier message")} not shown; \`belay show\` prints all.`);
    const calls = new Map<unknown, ToolView>();
    for (const record of records.slice(-MOST_REPLAYED)) {
      const content = contentOf(record);
      const [, shellOutput] = /^<bash-stdout>(.*)<\/bash-stdout>/s.exec(textOf(content)) ?? [];
      if (record.isCompactSummary) this.show({ type: "compacted" });
      else if (isPrompt(record)) this.prompt(textOf(content));
      else if (record.type === "user" && shellOutput !== undefined)
        this.endCall(this.startCall({ id: "", name: "Bash", input: {} }, "user"), { text: shellOutput });
      else for (const block of blocksOf(content)) this.replayBlock(block, record.type, calls);
    }
    for (const view of calls.values())
      view.end({ text: "Cut off: it may have run in full, in part or not at all", isError: true });
  }

  private replayBlock(block: ContentBlock, role: string, calls: Map<unknown, ToolView>): void {
    const view = calls.get(block.tool_use_id);
    if (block.type === "text" && role === "assistant") this.add((width) => replyLines("text", textOf([block]), width));
    if (block.type === "tool_use")
      calls.set(
        block.id,
        this.startCall({ id: String(block.id), name: String(block.name), input: Object(block.input) }),
      );
    if (block.type === "tool_result" && view) {
      this.endCall(view, {
        text: textOf(contentOf({ type: "user", content: block.content })),
        isError: block.is_error === true,
      });
      calls.delete(block.tool_use_id);
    }
  }

  private stream(kind: "text" | "thinking", text: string): void {
    if (this.streaming?.kind !== kind) {
      const part: NonNullable<Chat["streaming"]> = {
        kind,
        text: "",
        block: this.add((width) => replyLines(kind, part.text, width)),
      };
      this.streaming = part;
      this.replyBlocks.push(part.block);
    }
    this.streaming.text += text;
    this.streaming.block.invalidate();
  }

  private startCall(call: ToolCall, caller: Caller = "model"): ToolView {
    const view = new ToolView(call, this.root, caller);
    this.addChild(view.block);
    return view;
  }

  private endCall(view: ToolView | undefined, output: ToolOutput): void {
    this.lastOutput = output;
    view?.end(output);
  }
}

function replyLines(kind: "text" | "thinking", text: string, width: number): string[] {
  if (!text.trim()) return [];
  if (kind === "text") return ["", ...markdown("● ", text, width)];
  return ["", ...hanging(paint.dim("· "), paint.dim(paint.italic(safe(text.trim()))), width)];
}
