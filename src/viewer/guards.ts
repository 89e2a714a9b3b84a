import { createHash, timingSafeEqual } from "node:crypto";
import type { HttpBindings } from "@hono/node-server";
import type { Context, MiddlewareHandler } from "hono";

const POLICY = [
  "default-src 'none'",
  "script-src 'self'",
  "style-src 'self'",
  "connect-src 'self'",
  "img-src data:",
  "base-uri 'none'",
  "form-action 'none'",
  "frame-ancestors 'none'",
];

const HEADERS = {
  "Content-Security-Policy": POLICY.join("; "),
  "Referrer-Policy": "no-referrer",
  "X-Content-Type-Options": "nosniff",
  "X-DNS-Prefetch-Control": "off",
  "Cross-Origin-Opener-Policy": "same-origin",
  "Cross-Origin-Resource-Policy": "same-origin",
  "Cache-Control": "no-store",
};

export function refusal(code: string, message: string): { error: { code: string; message: string } } {
  return { error: { code, message } };
}

/** Refuses other names for this address (DNS rebinding) and requests from other pages, those on other ports too. */
export const sameOriginOnly: MiddlewareHandler<{ Bindings: HttpBindings }> = async (context, next) => {
  for (const [name, value] of Object.entries(HEADERS)) context.header(name, value);
  const { headers, socket } = context.env.incoming;
  const own = ["127.0.0.1", "localhost"].map((name) => new URL(`http://${name}:${socket.localPort}`));
  const origin = own.find(({ host }) => host === headers.host)?.origin;
  if (!origin || (headers.origin ?? origin) !== origin)
    return context.json(refusal("FORBIDDEN", "The viewer answers only its own page, at the address it printed"), 403);
  await next();
};

/** The token is never a cookie: a browser would send that to every other port of 127.0.0.1 as well. */
export function holdsToken({ req }: Context, token: string): boolean {
  const given = req.path === "/" ? req.query("token") : req.header("Authorization")?.replace(/^Bearer /, "");
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(given ?? ""), digest(token));
}
