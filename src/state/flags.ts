import { createHash } from "node:crypto";
import { join } from "node:path";
import { parseJson, readJson } from "../disk/read.js";
import { quietly, replaceFile } from "../disk/write.js";
import type { HomeScope } from "../scope.js";
import { isObject, type JsonObject } from "../settings/json.js";
import { maskSecrets } from "../settings/secrets.js";
import type { FlagSettings } from "../settings/types.js";

/** Gives the flags' values. It should stop when `signal` aborts. */
export type FlagSource = (signal: AbortSignal) => JsonObject | Promise<JsonObject>;

export interface FlagOptions {
  /** Used instead of `flags.url`. */
  source?: FlagSource;
  /** Used instead of `flags.ttlSeconds`. */
  ttlSeconds?: number;
  /** Asks the source even if the cached values have not expired. */
  refresh?: boolean;
  /** How long to wait for the source. Three seconds by default. */
  timeoutMs?: number;
}

export interface Flags {
  values: JsonObject;
  /** When the source gave them. Null if it never has. */
  fetchedAt: string | null;
  /** They have expired, and no newer ones could be had. */
  stale: boolean;
  /** Why the last attempt to fetch them failed. */
  error?: string;
}

interface Cached {
  values: JsonObject;
  fetchedAt: string | null;
  failure?: { at: string; error: string };
}

const MAX_BYTES = 1_000_000;
/** Offline, every call would otherwise wait for the source anew. */
const RETRY_SECONDS = 60;

/** Never fails because of the source: the last good values stand in. With no source, it only reads the cache. */
export async function loadFlags(home: HomeScope, settings: FlagSettings, options: FlagOptions = {}): Promise<Flags> {
  const { ttlSeconds = settings.ttlSeconds, refresh = false, timeoutMs = 3000 } = options;
  const url = options.source ? undefined : settings.url;
  const source = url ? (signal: AbortSignal) => download(url, signal) : options.source;
  // Named by a hash, since an address may hold a key.
  const name = url ? createHash("sha256").update(url).digest("hex").slice(0, 16) : "program";
  const file = join(home.dir, "flags", `${name}.json`);
  let cached = readCache(file);
  const isFresh = isWithin(cached.fetchedAt, ttlSeconds);
  const isResting = isWithin(cached.failure?.at, Math.min(ttlSeconds, RETRY_SECONDS));
  if (!source || (!refresh && (isFresh || isResting))) return report(cached, isFresh);
  try {
    cached = { values: await ask(source, timeoutMs), fetchedAt: new Date().toISOString() };
  } catch (error) {
    // Read again, so as not to overwrite what another process has fetched meanwhile.
    cached = { ...readCache(file), failure: { at: new Date().toISOString(), error: reason(error) } };
  }
  if (!home.readOnly) quietly(() => replaceFile(file, `${JSON.stringify(cached)}\n`, { sync: "file" }));
  return report(cached, isFresh || !cached.failure);
}

function report({ values, fetchedAt, failure }: Cached, isFresh: boolean): Flags {
  return { values, fetchedAt, stale: fetchedAt !== null && !isFresh, ...(failure && { error: failure.error }) };
}

function readCache(file: string): Cached {
  const cached = readJson<Cached | null>(file);
  return cached && isObject(cached.values) ? cached : { values: {}, fetchedAt: null };
}

/** A time in the future means that the clock was set back, and does not count. */
function isWithin(time: string | null | undefined, seconds: number): boolean {
  const age = Date.now() - Date.parse(time ?? "");
  return age >= 0 && age < seconds * 1000;
}

async function ask(source: FlagSource, timeoutMs: number): Promise<JsonObject> {
  const controller = new AbortController();
  let timer: NodeJS.Timeout | undefined;
  const timeout = new Promise<never>((_, fail) => {
    timer = setTimeout(() => fail(new Error(`no answer within ${timeoutMs} ms`)), timeoutMs);
  });
  try {
    const values = await Promise.race([source(controller.signal), timeout]);
    if (!isObject(values)) throw new Error("the answer is not a JSON object");
    // The same values now as later from the cache.
    return JSON.parse(JSON.stringify(values));
  } finally {
    clearTimeout(timer);
    controller.abort();
  }
}

async function download(address: string, signal: AbortSignal): Promise<JsonObject> {
  const url = new URL(address);
  const login = url.username && Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString("base64");
  Object.assign(url, { username: "", password: "" });
  const headers = { accept: "application/json", ...(login && { authorization: `Basic ${login}` }) };
  // A redirect would lead to an address that the user did not configure.
  const response = await fetch(url, { signal, headers, redirect: "manual" });
  if (!response.ok) throw new Error(`the server answered ${response.status}`);
  const parts: Uint8Array[] = [];
  let size = 0;
  for await (const part of response.body ?? []) {
    size += part.length;
    if (size > MAX_BYTES) throw new Error("the answer is larger than 1 MB");
    parts.push(part);
  }
  return parseJson(new TextDecoder().decode(Buffer.concat(parts))) as JsonObject;
}

function reason(error: unknown): string {
  if (!(error instanceof Error)) return maskSecrets(String(error));
  return maskSecrets((error.cause instanceof Error && error.cause.message) || error.message);
}
