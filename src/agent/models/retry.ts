import { setTimeout as sleep } from "node:timers/promises";
import type { AgentEvent } from "../events.js";
import { type Model, ModelError, type ModelFailure, type ModelRequest, type Reply } from "./model.js";

/** A server that is down rarely comes back within seconds, and its user wants to hear of it. */
const RETRIES: Record<ModelFailure, number> = { busy: 6, unreachable: 2, "context-full": 0, final: 0 };
const FIRST_DELAY_MS = 500;
const LONGEST_DELAY_MS = 120_000;

/** The SDKs' own retries would be silent, and would not cover a stream that breaks off. */
export async function replyWithRetries(
  model: Model,
  request: ModelRequest,
  emit: (event: AgentEvent) => void,
): Promise<Reply> {
  for (let attempt = 1; ; attempt++) {
    try {
      return await model.reply(request);
    } catch (error) {
      request.signal?.throwIfAborted();
      if (!(error instanceof ModelError) || attempt > RETRIES[error.kind]) throw error;
      const delayMs = error.retryAfterMs ?? FIRST_DELAY_MS * 2 ** (attempt - 1);
      if (delayMs > LONGEST_DELAY_MS) throw error;
      emit({ type: "retry", message: error.message, attempt, delayMs });
      await sleep(delayMs, undefined, { signal: request.signal });
    }
  }
}
