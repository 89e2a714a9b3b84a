import { useEffect, useState } from "preact/hooks";

export class Failure extends Error {
  constructor(
    readonly code: string,
    message: string,
  ) {
    super(message);
  }
}

/**
 * Moves the token out of the address bar, so that no link or screenshot holds it. Unlike a cookie, local storage
 * belongs to this port alone. Where it is switched off, the token stays in the address.
 */
function takeToken(): string {
  const given = new URLSearchParams(location.search).get("token");
  try {
    if (given) localStorage.setItem("token", given);
    history.replaceState(null, "", `/${location.hash}`);
    return localStorage.getItem("token") ?? "";
  } catch {
    return given ?? "";
  }
}

const headers = { Authorization: `Bearer ${encodeURIComponent(takeToken())}` };

/** With a `body`, it is a POST. */
export async function request<T>(path: string, body?: unknown): Promise<T> {
  const sending = body === undefined ? {} : { method: "POST", body: JSON.stringify(body) };
  const answer = await fetch(`/api${path}`, { headers, ...sending })
    .then((response) => response.json())
    .catch(() => {
      throw new Failure("OFFLINE", "Start `belay ui` again, and open the address that it prints.");
    });
  if (answer.error) throw new Failure(answer.error.code, answer.error.message);
  return answer;
}

export function sessionPath(id: string, part: string): string {
  return `/sessions/${encodeURIComponent(id)}/${part}`;
}

export interface Loaded<T> {
  /** While `isLoading`, this is the previous answer. */
  value?: T;
  failure?: Failure;
  isLoading: boolean;
  reload(): void;
}

/** Requests `path` whenever it, `body` or `version` changes. Without a path it waits. */
export function useRequest<T>(
  path: string | undefined,
  { body, version }: { body?: unknown; version?: unknown } = {},
): Loaded<T> {
  const [attempt, setAttempt] = useState(0);
  const [answer, setAnswer] = useState<{ key?: string; value?: T; failure?: Failure }>({});
  const key = JSON.stringify([path, body, version, attempt]);
  useEffect(() => {
    let isWanted = true;
    if (path)
      request<T>(path, body).then(
        (value) => isWanted && setAnswer({ key, value }),
        (failure) => isWanted && setAnswer({ key, failure }),
      );
    return () => {
      isWanted = false;
    };
  }, [key]);
  const isLoading = answer.key !== key;
  return {
    value: answer.value,
    failure: isLoading ? undefined : answer.failure,
    isLoading,
    reload: () => setAttempt(attempt + 1),
  };
}
