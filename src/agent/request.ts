import { randomUUID } from "node:crypto";
import type { TranscriptRecord } from "../index.js";
import type { AgentEvent } from "./events.js";
import { type ModelRequest, NO_USAGE, type Reply, type Usage } from "./models/model.js";
import { replyWithRetries } from "./models/retry.js";
import { store, type Turn } from "./turn.js";

/** Asks the model and counts what that used. With `isShown`, the reply is streamed, and kept even if it is interrupted. */
export async function askModel(
  turn: Turn,
  request: Pick<ModelRequest, "system" | "messages" | "tools">,
  { isShown }: { isShown: boolean },
): Promise<Reply> {
  const { model, signal, spent } = turn;
  let shown = "";
  const emit = (event: AgentEvent): void => {
    if (event.type === "retry") shown = "";
    if (event.type === "text") shown += event.text;
    turn.emit(event);
  };
  const onDelta: ModelRequest["onDelta"] = (type, text) => isShown && emit({ type, text });
  try {
    const system = turn.hideSecrets(request.system);
    const reply = await replyWithRetries(model, { ...request, system, signal, onDelta }, emit);
    for (const field of Object.keys(NO_USAGE) as (keyof Usage)[]) spent.usage[field] += reply.usage[field] ?? 0;
    return reply;
  } catch (error) {
    if (signal.aborted && shown.trim()) {
      const content = [{ type: "text", text: shown }];
      const id = `msg_${randomUUID()}`;
      await store(
        turn,
        replyRecord({ id, role: "assistant", model: model.name, content, stop_reason: "interrupted", usage: NO_USAGE }),
      );
    }
    throw error;
  }
}

/** Usage is counted once for each message id and request id, and some local servers use one message id again and again. */
export function replyRecord(message: Reply): TranscriptRecord {
  return { type: "assistant", requestId: `req_${randomUUID()}`, message };
}
