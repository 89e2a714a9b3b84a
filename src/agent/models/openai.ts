import { randomUUID } from "node:crypto";
import OpenAI from "openai";
import type { ContentBlock } from "../../index.js";
import { sameOriginFetch } from "../same-origin-fetch.js";
import { modelError } from "./failure.js";
import { type Endpoint, type ModelRequest, NO_USAGE, type Reply, type Usage } from "./model.js";
import { toChatMessages } from "./openai-messages.js";

/** llama.cpp and vLLM use the first name for thinking, and Ollama the second. */
type Delta = OpenAI.ChatCompletionChunk.Choice.Delta & { reasoning_content?: string; reasoning?: string };

interface Call {
  id: string | undefined;
  index: number;
  name: string;
  json: string;
}

const STOP_REASONS: Record<string, string> = { length: "max_tokens", content_filter: "refusal" };

export async function reply(endpoint: Endpoint, request: ModelRequest): Promise<Reply> {
  const { model, baseUrl, key = "none", maxTokens } = endpoint;
  const { system, messages, tools, signal, onDelta } = request;
  const client = new OpenAI({
    baseURL: baseUrl,
    apiKey: key,
    adminAPIKey: null,
    organization: null,
    project: null,
    fetch: sameOriginFetch,
    maxRetries: 0,
    logLevel: "off",
  });
  const offered = tools.map(({ name, description, inputSchema: parameters }) => ({
    type: "function" as const,
    function: { name, description, parameters },
  }));
  try {
    const body: OpenAI.ChatCompletionCreateParamsStreaming = {
      model,
      max_tokens: maxTokens,
      messages: toChatMessages(system, messages),
      ...(tools.length > 0 && { tools: offered }),
      stream: true,
      stream_options: { include_usage: true },
    };
    return await collect(await client.chat.completions.create(body, { signal }), model, onDelta);
  } catch (error) {
    throw modelError(error, endpoint);
  }
}

async function collect(
  chunks: AsyncIterable<OpenAI.ChatCompletionChunk>,
  requested: string,
  onDelta: ModelRequest["onDelta"],
): Promise<Reply> {
  const seen = { id: "", model: "", finish: "", text: "", thinking: "", usage: NO_USAGE };
  const calls: Call[] = [];
  for await (const chunk of chunks) {
    const choice = chunk.choices?.[0];
    const delta: Delta = choice?.delta ?? {};
    seen.id ||= chunk.id;
    seen.model ||= chunk.model;
    seen.finish ||= choice?.finish_reason ?? "";
    if (chunk.usage) seen.usage = toUsage(chunk.usage);
    for (const [kind, text] of [
      ["thinking", delta.reasoning_content ?? delta.reasoning],
      ["text", delta.content],
    ] as const) {
      if (!text) continue;
      seen[kind] += text;
      onDelta?.(kind, text);
    }
    for (const part of delta.tool_calls ?? []) addPart(calls, part);
  }
  if (!seen.finish) throw new Error("the reply broke off");
  const content: ContentBlock[] = [
    ...(seen.thinking ? [{ type: "thinking", thinking: seen.thinking, signature: "" }] : []),
    ...(seen.text ? [{ type: "text", text: seen.text }] : []),
    ...calls.map(({ id, name, json }) => ({
      type: "tool_use",
      id: id || `call_${randomUUID()}`,
      name,
      input: parseInput(json),
    })),
  ];
  return {
    id: seen.id || `msg_${randomUUID()}`,
    role: "assistant",
    model: seen.model || requested,
    content,
    stop_reason: STOP_REASONS[seen.finish] ?? (calls.length > 0 ? "tool_use" : "end_turn"),
    usage: seen.usage,
  };
}

function addPart(calls: Call[], part: OpenAI.ChatCompletionChunk.Choice.Delta.ToolCall): void {
  // Some servers give every call the index 0, and tell them apart by id.
  let call = calls.findLast(({ id, index }) => index === part.index && (!part.id || part.id === id));
  if (!call) {
    call = { id: part.id, index: part.index, name: "", json: "" };
    calls.push(call);
  }
  call.name ||= part.function?.name ?? "";
  call.json += part.function?.arguments ?? "";
}

/** What is not a JSON object is kept, and then fails the tool's own check, which tells the model. */
function parseInput(json: string): unknown {
  try {
    const input = JSON.parse(json || "{}");
    return input?.constructor === Object ? input : { invalid_json: json };
  } catch {
    return { invalid_json: json };
  }
}

function toUsage({ prompt_tokens = 0, completion_tokens = 0, prompt_tokens_details }: OpenAI.CompletionUsage): Usage {
  const cached = prompt_tokens_details?.cached_tokens ?? 0;
  return {
    ...NO_USAGE,
    input_tokens: prompt_tokens - cached,
    output_tokens: completion_tokens,
    cache_read_input_tokens: cached,
  };
}
