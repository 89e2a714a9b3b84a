import { useState } from "preact/hooks";
import { withQuery } from "../protocol.js";
import { useWindowEvent } from "./events.js";

export interface Route {
  view: string;
  id: string;
  query: Record<string, string | undefined>;
  /** Counts navigations, those to the place that is shown already too. */
  visit: number;
}

function read(visit: number): Route {
  const [, view = "", id = "", query] = /^#\/(\w*)\/?([^?]*)\??(.*)/.exec(location.hash) ?? [];
  return {
    view,
    id: new URLSearchParams(`id=${id}`).get("id") ?? "",
    query: Object.fromEntries(new URLSearchParams(query)),
    visit,
  };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(() => read(0));
  useWindowEvent("hashchange", () => setRoute(({ visit }) => read(visit + 1)));
  useWindowEvent("click", (event) => {
    if ((event.target as Element).closest("a")?.href === location.href) go(location.hash);
  });
  return route;
}

export function go(hash: string): void {
  if (hash === location.hash) dispatchEvent(new HashChangeEvent("hashchange"));
  else location.hash = hash;
}

export function projectLink(project?: string): string {
  return withQuery("#/", { project });
}

export function changesLink(id: string, turn?: string): string {
  return withQuery(`#/changes/${encodeURIComponent(id)}`, { turn });
}
