const MOST_REDIRECTS = 3;

/** A `fetch` that follows a redirect only within one origin, so that a key stays with the address it was set for. */
export async function sameOriginFetch(input: string | URL | Request, init?: RequestInit): Promise<Response> {
  let url = new URL(input instanceof Request ? input.url : input);
  for (let followed = 0; ; followed++) {
    const response = await fetch(url, { ...init, redirect: "manual" });
    const location = [307, 308].includes(response.status) && response.headers.get("location");
    const next = location ? new URL(location, url) : undefined;
    if (next?.origin !== url.origin || followed === MOST_REDIRECTS) return response;
    await response.body?.cancel();
    url = next;
  }
}
