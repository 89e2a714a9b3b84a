import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { getRequestListener, type HttpBindings } from "@hono/node-server";
import { Hono } from "hono";
import { BelayError, codeOf, type ErrorCode, explain } from "../errors.js";
import type { Home } from "../index.js";
import { MESSAGE_STYLE } from "../render/style.js";
import { holdsToken, refusal, sameOriginOnly } from "./guards.js";
import { catalogRoutes } from "./routes/catalog.js";
import { Restores } from "./routes/restore.js";
import { sessionRoutes } from "./routes/session.js";

export interface Viewer {
  /** Holds the token. */
  url: string;
  /** Lets a rewind that has begun finish. */
  close(): Promise<void>;
}

const HOST = "127.0.0.1";

const STATUSES: Partial<Record<ErrorCode, 400 | 403 | 404 | 500>> = {
  INVALID_INPUT: 400,
  READ_ONLY: 403,
  NOT_FOUND: 404,
  SESSION_NOT_FOUND: 404,
  IO_ERROR: 500,
};

/** @param port 0 for any that is free. */
export async function startViewer(home: Home, port: number): Promise<Viewer> {
  const token = randomBytes(24).toString("base64url");
  const restores = new Restores(home);
  const app = createApp(home, token, restores);
  const server = createServer(getRequestListener(app.fetch, { overrideGlobalObjects: false }));
  await once(server.listen(port, HOST), "listening").catch((error) => {
    if (codeOf(error) !== "EADDRINUSE") throw explain(error, `listen on port ${port}`);
    throw new BelayError("IO_ERROR", `Port ${port} is in use; give another, or leave --port out to take a free one`);
  });
  return {
    url: `http://${HOST}:${(server.address() as AddressInfo).port}/?token=${token}`,
    async close(): Promise<void> {
      server.close();
      server.closeAllConnections();
      await restores.idle();
    },
  };
}

function createApp(home: Home, token: string, restores: Restores): Hono<{ Bindings: HttpBindings }> {
  const asset = (name: string): string => readFileSync(new URL(`page/${name}`, import.meta.url), "utf8");
  const [page, script, style] = [asset("index.html"), asset("page.js"), MESSAGE_STYLE + asset("page.css")];
  const app = new Hono<{ Bindings: HttpBindings }>().use(sameOriginOnly);

  // These three are the same for everyone. A page that has kept the token from an earlier visit works despite the 401.
  app.get("/", (context) => context.html(page, holdsToken(context, token) ? 200 : 401));
  app.get("/page.js", (context) => context.body(script, 200, { "Content-Type": "text/javascript; charset=utf-8" }));
  app.get("/page.css", (context) => context.body(style, 200, { "Content-Type": "text/css; charset=utf-8" }));

  app.use(async (context, next) => {
    if (holdsToken(context, token)) return next();
    return context.json(refusal("UNAUTHORIZED", "Open the whole address that `belay ui` printed"), 401);
  });
  app.route("/api", catalogRoutes(home));
  app.route("/api/sessions", sessionRoutes(home, restores));
  app.notFound((context) => context.json(refusal("NOT_FOUND", "There is no such address"), 404));
  app.onError(async (thrown, context) => {
    const error = explain(thrown);
    if (error instanceof BelayError)
      return context.json(refusal(error.code, error.message), STATUSES[error.code] ?? 409);
    const message = `Unexpected error in the viewer: ${thrown.message}`;
    home.scope.notify(message);
    return context.json(refusal("UNEXPECTED", message), 500);
  });
  return app;
}
