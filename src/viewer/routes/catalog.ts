// What spans sessions: listing, search, usage and disk use.
import { dirname } from "node:path";
import { Hono } from "hono";
import { listSessions } from "../../catalog/listing.js";
import type { Home, SessionInfo } from "../../index.js";
import { locateSession, type SessionLocation } from "../../transcript/layout.js";
import type { Hit, HomeInfo, UsageByAll } from "../protocol.js";
import { count } from "./input.js";

const MOST_HITS = 30;

export function catalogRoutes(home: Home): Hono {
  const { dir, userHome, readOnly, cacheDir } = home.scope;
  return new Hono()
    .get("/home", (context) => context.json({ dir, userHome, isReadOnly: readOnly } satisfies HomeInfo))
    .get("/projects", async (context) => context.json(await home.listProjects()))
    .get("/disk", async (context) => context.json(await home.upkeep.diskUse()))
    .get("/sessions", async (context) => {
      const [project, limit] = [context.req.query("project"), count(context, "limit")];
      if (project === undefined) return context.json(await home.listSessions({ limit }));
      const folders = (await home.listProjects()).filter(({ path }) => path === project).map(({ folder }) => folder);
      return context.json(listSessions(folders, cacheDir, { limit }));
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

/** What a listing says of these sessions. Only their own projects are looked at. */
export function infoOf(home: Home, sessions: SessionLocation[]): SessionInfo[] {
  const folders = [...new Set(sessions.map(({ file }) => dirname(file)))];
  const filter = ({ file }: SessionInfo): boolean => sessions.some((session) => session.file === file);
  return listSessions(folders, home.scope.cacheDir, { limit: sessions.length, filter });
}

/** A subagent's transcript can outlive its session's. */
function located(dir: string, id: string): SessionLocation[] {
  try {
    return [locateSession(dir, id)];
  } catch {
    return [];
  }
}
