import { oneLine } from "../../index.js";
import { rootCause } from "../root-cause.js";
import { type Endpoint, ModelError } from "./model.js";

const CONTEXT_FULL = /prompt is too long|context[ _](length|size|window|limit)|maximum context|too many tokens/i;

/** What the errors of both SDKs have in common. */
interface ApiError {
  status?: number;
  headers?: Headers;
  error?: { message?: unknown; error?: { message?: unknown } };
}

/** Turns an SDK's error into one line that names the cause and the way out. */
export function modelError(error: unknown, { baseUrl, key, keyName, model }: Endpoint): ModelError {
  const { status, headers, error: body } = error as ApiError;
  const server = new URL(baseUrl).host;
  const said = oneLine(String(body?.error?.message ?? body?.message ?? rootCause(error)), 300);
  const answered = `${server} answered ${status ?? "with an error"} (${said})`;
  if (status === 413 || ((status === 400 || body) && status !== 429 && CONTEXT_FULL.test(said)))
    return new ModelError("context-full", `The conversation is too long for ${model}: ${answered}`);
  if (status === undefined && !body)
    return new ModelError(
      "unreachable",
      `No complete answer from ${server} (${said}); check the server and its address`,
    );
  if (status === undefined || status === 408 || status === 429 || status >= 500) {
    const seconds = Number.parseFloat(headers?.get("retry-after") ?? "");
    return new ModelError("busy", answered, seconds >= 0 ? seconds * 1000 : undefined);
  }
  if (status === 401 || status === 403)
    return new ModelError("final", `${answered}; ${key ? "check the key in" : "set a key in"} ${keyName}`);
  if (status === 404) return new ModelError("final", `${answered}; check the address and the model's name, ${model}`);
  if (status < 400) {
    const target = oneLine(headers?.get("location") ?? "another address", 200);
    return new ModelError(
      "final",
      `${server} redirects to ${target}, where nothing was sent; set that address if you trust it`,
    );
  }
  return new ModelError("final", answered);
}
