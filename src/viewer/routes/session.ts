// What concerns one session.

import { type Context, Hono } from "hono";
import type { Home } from "../../index.js";
import { listChanges, showChanges } from "../changes.js";
import { outlineOf } from "../outline.js";
import { timelinePage } from "../timeline.js";
import { type ViewedSession, ViewedSessions } from "../viewed.js";
import { count } from "./input.js";
import type { Restores } from "./restore.js";

export function sessionRoutes(home: Home, restores: Restores): Hono {
  const viewed = new ViewedSessions(home);
  const sessionOf = ({ req }: Context): ViewedSession => viewed.get(req.param("id") as string);
  return new Hono()
    .get("/:id/stamp", (context) => context.json(sessionOf(context).tail(context.req.query("agent")).stamp()))
    .get("/:id/timeline", async (context) => {
      const { agent, leaf, at, whole } = context.req.query();
      const [before, after] = [count(context, "before"), count(context, "after")];
      return context.json(
        await timelinePage(sessionOf(context), { agent, leaf, at, before, after, whole: Boolean(whole) }),
      );
    })
    .get("/:id/outline", async (context) =>
      context.json(await outlineOf(home, sessionOf(context), context.req.query("agent"))),
    )
    .get("/:id/changes", async (context) => {
      const { turn, brief } = context.req.query();
      const review = await sessionOf(context).review();
      const diff = await (turn === undefined ? review.diff() : review.turnDiff(turn));
      return context.json(brief ? listChanges(diff) : showChanges(diff));
    })
    .post("/:id/restore", async (context) =>
      context.json(await restores.run(sessionOf(context).id, await context.req.text())),
    );
}
