import { randomBytes } from "node:crypto";
import type { IncomingMessage, RequestListener, Server, ServerResponse } from "node:http";
import { createRequire } from "node:module";
import type next from "next";
import { log } from "@/server/log";
import { hasTooDeepBody } from "./action-body";
import { refusalOf, securityHeaders, type Site } from "./guard";
import { localHostOf } from "./listen";
import { movedTo } from "./moved";

export interface WebOptions extends Site {
  server: Server;
  port: number;
  /** The Next.js project: the checkout when `dev`, else the built one. */
  dir: string;
  dev: boolean;
  visitorOf(headers: Headers): Promise<Visitor>;
}

/** An `owner` has no role, and may only answer their team's questions. */
export type Visitor = "stranger" | "owner" | "user";

const ALIASES = new Map([["/metrics", "/api/v1/metrics"]]);
const OPEN_TO_ALL = /^\/(api\/|_next\/|__nextjs|sign-in$|icon\.svg$|favicon\.ico$)/;
const OPEN_TO_OWNERS = /^\/questions(\/[^/]+)?$/;

function sendError(response: ServerResponse, status: number, code: string, message: string): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error: { code, message } }));
}

const STARTING_PAGE = `<!doctype html><html lang="en"><meta http-equiv="refresh" content="2"><meta name="color-scheme" content="light dark">
<title>Unberth</title><link rel="icon" href="data:,"><body style="display:grid;place-items:center;height:90vh;font-family:system-ui">Unberth is starting…</html>`;

/** Answers until the sources are open and the pages loaded. A browser tries again by itself. */
export const stillStarting: RequestListener = (request, response) => {
  response.setHeader("retry-after", "2");
  if (request.headers.accept?.includes("text/html"))
    response.writeHead(503, { "content-type": "text/html; charset=utf-8" }).end(STARTING_PAGE);
  else sendError(response, 503, "unavailable", "Unberth is starting.");
};

function credentialsOf({ headers: { cookie = "", authorization = "" } }: IncomingMessage): Headers {
  return new Headers({ cookie, authorization });
}

/** Pages hold no data, so sending a visitor to sign in is a courtesy. Each operation checks the caller itself. */
function redirectFor(visitor: Visitor, url: URL): string | null {
  if (visitor === "stranger") return `/sign-in?${new URLSearchParams({ next: url.pathname + url.search })}`;
  return visitor === "owner" && !OPEN_TO_OWNERS.test(url.pathname) ? "/questions" : null;
}

function rewritten(url: URL): URL {
  const token = url.pathname === "/" ? url.searchParams.get("token") : null;
  return new URL(
    token === null
      ? (ALIASES.get(url.pathname) ?? url.pathname) + url.search
      : `/api/auth/callback?${new URLSearchParams({ token })}`,
    url,
  );
}

/** Next.js behind our own checks and headers. */
export async function webListener(options: WebOptions): Promise<RequestListener> {
  const { server, host, port, dir, dev, publicUrl } = options;
  Object.assign(process.env, { NEXT_TELEMETRY_DISABLED: "1", NODE_ENV: dev ? "development" : "production" });
  // Loaded only now, since React reads NODE_ENV as it loads.
  const createApp = createRequire(import.meta.url)("next") as typeof next;
  const app = createApp({
    dev,
    dir,
    hostname: localHostOf(host),
    port,
    httpServer: server,
    quiet: true,
  });
  await app.prepare();
  const handle = app.getRequestHandler();

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const nonce = randomBytes(16).toString("base64");
    const headers = securityHeaders(nonce, { https: publicUrl?.startsWith("https:") ?? false, dev });
    response.setHeaders(new Map(Object.entries(headers)));
    const url = rewritten(new URL(`http://unberth.invalid/${request.url?.replace(/^\/+/, "")}`));
    const refusal =
      url.pathname === "/api/health" ? null : refusalOf(request.headers, request.method ?? "GET", options);
    if (refusal) return sendError(response, 403, "forbidden", refusal);
    if (request.method === "POST" && !url.pathname.startsWith("/api/") && (await hasTooDeepBody(request))) {
      request.resume();
      return sendError(response, 400, "bad-input", "The input is nested too deeply.");
    }

    // Not permanent: a browser would remember that after a return to an earlier release.
    const moved = movedTo(url);
    if (moved) return void response.writeHead(307, { location: moved }).end();

    const isGuarded = request.method === "GET" && !OPEN_TO_ALL.test(url.pathname);
    const visitor = isGuarded ? await options.visitorOf(credentialsOf(request)) : null;
    const location = visitor && redirectFor(visitor, url);
    if (location) return void response.writeHead(303, { location }).end();
    // Next.js takes the nonce for its own scripts from the request's policy header.
    Object.assign(request.headers, { "x-nonce": nonce, "content-security-policy": headers["content-security-policy"] });
    // It only picks the frame around the page.
    request.headers["x-visitor"] = visitor ?? "";
    request.url = url.pathname + url.search;
    await handle(request, response);
  }

  return (request, response) => {
    serve(request, response).catch((error: unknown) => {
      log.error({ err: error }, "A request failed");
      if (response.headersSent) response.destroy();
      else sendError(response, 500, "internal", "Something went wrong on the server. Its log has the details.");
    });
  };
}
