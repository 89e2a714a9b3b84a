import { BelayError, type ContentBlock, type Message } from "../../index.js";

/** A tool as a model is told of it. */
export interface ToolSpec {
  name: string;
  description: string;
  /** A JSON Schema of type `object`. */
  inputSchema: Record<string, unknown>;
}

export interface ModelRequest {
  system: string;
  messages: Message[];
  tools: ToolSpec[];
  signal?: AbortSignal;
  onDelta?: (kind: "text" | "thinking", text: string) => void;
}

/** In Anthropic's field names for every provider. `input_tokens` leaves out what the cache served. */
export type Usage = {
  input_tokens: number;
  output_tokens: number;
  cache_creation_input_tokens: number;
  cache_read_input_tokens: number;
};

export const NO_USAGE: Readonly<Usage> = {
  input_tokens: 0,
  output_tokens: 0,
  cache_creation_input_tokens: 0,
  cache_read_input_tokens: 0,
};

/** An assistant message, in the shape that is stored. */
export type Reply = {
  id: string;
  role: "assistant";
  model: string;
  content: ContentBlock[];
  stop_reason: string;
  usage: Usage;
};

export interface Model {
  readonly name: string;
  /** In tokens. */
  readonly contextWindow: number;
  /** Makes one attempt. A failure is a ModelError, whose `kind` tells the agent what to try next. */
  reply(request: ModelRequest): Promise<Reply>;
}

export type ModelFailure = "busy" | "unreachable" | "context-full" | "final";

export class ModelError extends BelayError {
  constructor(
    readonly kind: ModelFailure,
    message: string,
    /** How long the server asked to be left alone. */
    readonly retryAfterMs?: number,
  ) {
    super("MODEL_ERROR", message);
  }
}

/** Where a model is, and the key for that address. */
export interface Endpoint {
  model: string;
  baseUrl: string;
  /** The variable that the key is read from. */
  keyName: string;
  key: string | undefined;
  maxTokens: number | undefined;
}
