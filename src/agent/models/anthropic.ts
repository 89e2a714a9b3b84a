import Anthropic from "@anthropic-ai/sdk";
import { blocksOf, type Message } from "../../index.js";
import { sameOriginFetch } from "../same-origin-fetch.js";
import { modelError } from "./failure.js";
import { type Endpoint, type ModelRequest, NO_USAGE, type Reply } from "./model.js";

const MAX_TOKENS = 32_000;
const CACHED = { cache_control: { type: "ephemeral" } } as const;
/** Version 4.6 and later. Older models refuse the setting. */
const THINKS_ADAPTIVELY = /^claude-[a-z]+-(4-[6-9]|[5-9])\b/;

export async function reply(endpoint: Endpoint, request: ModelRequest): Promise<Reply> {
  const { model, baseUrl, key = "none", maxTokens = MAX_TOKENS } = endpoint;
  const { system, messages, tools, signal, onDelta } = request;
  // Given no key, the SDK would look for one of its own.
  const client = new Anthropic({
    baseURL: baseUrl.replace(/\/v1\/?$/, ""),
    apiKey: key,
    authToken: null,
    fetch: sameOriginFetch,
    maxRetries: 0,
    logLevel: "off",
  });
  const offered = tools.map(({ name, description, inputSchema }) => ({
    name,
    description,
    input_schema: inputSchema as Anthropic.Tool.InputSchema,
  }));
  try {
    const body: Anthropic.MessageStreamParams = {
      model,
      max_tokens: maxTokens,
      system: [{ type: "text", text: system, ...CACHED }],
      messages: withCacheMarks(messages) as Anthropic.MessageParam[],
      ...(tools.length > 0 && { tools: offered }),
      ...(THINKS_ADAPTIVELY.test(model) && { thinking: { type: "adaptive" } }),
    };
    const { parsed_output: _sdkOwn, ...message } = await client.messages
      .stream(body, { signal })
      .on("text", (text) => onDelta?.("text", text))
      .on("thinking", (text) => onDelta?.("thinking", text))
      .finalMessage();
    return { ...message, usage: { ...NO_USAGE, ...message.usage } } as unknown as Reply;
  } catch (error) {
    throw modelError(error, endpoint);
  }
}

/** Marks the last two user messages: the newest writes the cache, and the one before finds the last request's. */
function withCacheMarks(messages: Message[]): Message[] {
  const marked = messages.filter(({ role }) => role === "user").slice(-2);
  return messages.map((message) => {
    if (!marked.includes(message)) return message;
    const blocks = blocksOf(message.content);
    const content = blocks.map((block, at) => (at === blocks.length - 1 ? { ...block, ...CACHED } : block));
    return { ...message, content };
  });
}
