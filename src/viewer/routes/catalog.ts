// What spans sessions: listing, search, usage and disk use.
import { Hono } from "hono";
import type { Home } from "../../index.js";
import { locateSession, type SessionLocation } from "../../transcript/layout.js";
import { infoOf, Projects } from "../projects.js";
import type { Hit, HomeInfo, UsageByAll } from "../protocol.js";
import { count } from "./input.js";

const MOST_HITS = 30;

export function catalogRoutes(home: Home): Hono {
  const { dir, userHome, readOnly } = home.scope;
  const projects = new Projects(home);
  return new Hono()
    .get("/home", (context) => context.json({ dir, userHome, isReadOnly: readOnly } satisfies HomeInfo))
    .get("/projects", (context) => context.json(projects.list()))
    .get("/disk", async (context) => context.json(await home.upkeep.diskUse()))
    .get("/sessions", async (context) => {
      const [project, limit] = [context.req.query("project"), count(context, "limit")];
      return context.json(
        project === undefined ? await home.listSessions({ limit }) : projects.sessionsOf(project, limit),
      );
    })
    .get("/search", async (context) => {
      const { text = "", session } = context.req.query();
      const hits = await home.search(text, { limit: MOST_HITS, sessionId: session });
      const ids = new Set(hits.map(({ sessionId }) => sessionId));
      const titles = new Map(
        infoOf(
          home,
          [...ids].flatMap((id) => located(dir, id)),
        ).map(({ id, title }) => [id, title]),
      );
      return context.json(hits.map((hit): Hit => ({ ...hit, title: titles.get(hit.sessionId) ?? "" })));
    })
    .get("/usage", async (context) => {
      const since = context.req.query("since");
      const day = await home.usage({ by: "day", since });
      const model = await home.usage({ by: "model", since });
      return context.json({ day, model, project: await home.usage({ by: "project", since }) } satisfies UsageByAll);
    });
}

/** A subagent's transcript can outlive its session's. */
function located(dir: string, id: string): SessionLocation[] {
  try {
    return [locateSession(dir, id)];
  } catch {
    return [];
  }
}
