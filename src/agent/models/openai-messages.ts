import type OpenAI from "openai";
import { blocksOf, type ContentBlock, contentOf, type Message, textOf } from "../../index.js";

type ChatMessage = OpenAI.ChatCompletionMessageParam;

/** Stored messages as a chat completion takes them. Thinking is left out: its signatures mean nothing there. */
export function toChatMessages(system: string, messages: Message[]): ChatMessage[] {
  const chat: ChatMessage[] = [{ role: "system", content: system }];
  for (const { role, content } of messages) {
    const blocks = blocksOf(content);
    if (role === "assistant") {
      const calls = blocks.filter(({ type }) => type === "tool_use").map(toCall);
      chat.push({ role, content: textOf(blocks), ...(calls.length > 0 && { tool_calls: calls }) });
      continue;
    }
    for (const result of blocks.filter(({ type }) => type === "tool_result")) {
      const text = asText(blocksOf(contentOf({ type: "user", content: result.content })));
      chat.push({
        role: "tool",
        tool_call_id: String(result.tool_use_id),
        content: `${result.is_error ? "Error: " : ""}${text}`,
      });
    }
    const text = asText(blocks);
    const last = chat.at(-1);
    // Many local models' chat templates refuse two user messages in a row.
    if (text && last?.role === "user") last.content = `${last.content}\n\n${text}`;
    else if (text) chat.push({ role, content: text });
  }
  return chat;
}

function toCall({ id, name, input }: ContentBlock): OpenAI.ChatCompletionMessageToolCall {
  return { id: String(id), type: "function", function: { name: String(name), arguments: JSON.stringify(input) } };
}

function asText(blocks: ContentBlock[]): string {
  const note = { type: "text", text: "[An image, which is not sent to this model]" };
  return textOf(blocks.map((block) => (block.type === "image" ? note : block)));
}
