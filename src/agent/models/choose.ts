import { BelayError, type Project, requireValid, type Settings } from "../../index.js";
import type { Endpoint, Model } from "./model.js";

/** The variables that hold a model's key. No tool's process gets them. */
export const KEY_NAMES = ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "OPENAI_API_KEY"];

const ANTHROPIC = { baseUrl: "https://api.anthropic.com", model: "claude-sonnet-5-6", contextWindow: 200_000 };
const OPENAI_CONTEXT_WINDOW = 128_000;

type Env = Record<string, string | undefined>;

/** The model that settings and the environment name. Throws, saying how to add one, if they name none. */
export async function configuredModel(project: Project, name?: string): Promise<Model> {
  const settings = await project.config.settings();
  requireValid(settings, "baseUrl", "provider", "env", "model");
  const { provider = "anthropic", maxTokens, contextWindow } = settings.values;
  const env = { ...project.env, ...settings.values.env };
  const chosen = { model: name ?? settings.values.model, baseUrl: addressFor(provider, settings) };
  const found = provider === "openai" ? openAiEndpoint(chosen, env) : anthropicEndpoint(chosen, env);
  const endpoint = checked({ ...found, key: env[found.keyName]?.trim() || undefined, maxTokens });
  return {
    name: endpoint.model,
    contextWindow: contextWindow ?? (provider === "openai" ? OPENAI_CONTEXT_WINDOW : ANTHROPIC.contextWindow),
    async reply(request) {
      const { reply } = await (provider === "openai" ? import("./openai.js") : import("./anthropic.js"));
      return reply(endpoint, request);
    },
  };
}

/** A `baseUrl` belongs to the provider that was set beside or below it, so changing provider never redirects a key. */
function addressFor(provider: string, { layers }: Settings): string | undefined {
  let owner: string | undefined;
  let address: string | undefined;
  for (const { values } of layers) {
    owner = values.provider ?? owner;
    if (values.baseUrl && (owner ?? provider) === provider) address = values.baseUrl;
  }
  return address;
}

interface Chosen {
  model: string | undefined;
  baseUrl: string | undefined;
}

type Place = Pick<Endpoint, "model" | "baseUrl" | "keyName">;

function anthropicEndpoint({ model, baseUrl }: Chosen, env: Env): Place {
  const keyName = !env.ANTHROPIC_API_KEY && env.ANTHROPIC_AUTH_TOKEN ? "ANTHROPIC_AUTH_TOKEN" : "ANTHROPIC_API_KEY";
  const address = baseUrl ?? env.ANTHROPIC_BASE_URL;
  if (!address && !env[keyName]?.trim()) {
    throw new BelayError(
      "MODEL_ERROR",
      "No model is configured. Set ANTHROPIC_API_KEY, or use a local server: belay --provider openai --base-url http://localhost:11434/v1 --model NAME",
    );
  }
  return { model: model || env.ANTHROPIC_MODEL || ANTHROPIC.model, baseUrl: address || ANTHROPIC.baseUrl, keyName };
}

function openAiEndpoint({ model, baseUrl }: Chosen, env: Env): Place {
  const address = baseUrl ?? env.OPENAI_BASE_URL;
  if (!address)
    throw new BelayError("MODEL_ERROR", "The openai provider needs an address: --base-url http://localhost:11434/v1");
  if (!model) throw new BelayError("MODEL_ERROR", "The openai provider needs a model's name: --model NAME");
  return { model, baseUrl: address, keyName: "OPENAI_API_KEY" };
}

function checked(endpoint: Endpoint): Endpoint {
  const { baseUrl, key, keyName } = endpoint;
  if (!/^https?:\/\//i.test(baseUrl) || !URL.canParse(baseUrl))
    throw new BelayError("INVALID_SETTINGS", "The model's address must be a URL that starts with http:// or https://");
  const { username, password } = new URL(baseUrl);
  if (username || password)
    throw new BelayError("INVALID_SETTINGS", `The model's address cannot hold a password; put the key in ${keyName}`);
  if (key && /[^\x20-\x7e]/.test(key))
    throw new BelayError("INVALID_SETTINGS", `${keyName} holds a line break or another character that no key has`);
  return endpoint;
}
