import { randomBytes } from "node:crypto";
import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { finished } from "node:stream";
import { log } from "@/server/log";
import { isLoopback } from "@/server/model/loopback";
import { hasTooDeepBody } from "./action-body";
import { requestOf, send } from "./fetch-adapter";
import type { HttpGateway, Visitor } from "./gateway";
import { refusalOf, securityHeaders, type Site } from "./guard";
import { movedTo } from "./moved";
import { pagesOnDemand, type PagesOptions } from "./pages";

export interface WebOptions extends Site, PagesOptions {
  gateway: HttpGateway;
}

const ALIASES = new Map([["/metrics", "/api/v1/metrics"]]);
const API_METHODS = ["DELETE", "GET", "HEAD", "OPTIONS", "POST"];
const OPEN_TO_ALL = /^\/(_next\/|__nextjs|sign-in$|icon\.svg$|favicon\.ico$)/;
const OPEN_TO_OWNERS = /^\/questions(\/[^/]+)?$/;

function sendError(response: ServerResponse, status: number, code: string, message: string): void {
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify({ error: { code, message } }));
}

const STARTING_PAGE = `<!doctype html><html lang="en"><meta http-equiv="refresh" content="2"><meta name="color-scheme" content="light dark">
<title>Unberth</title><link rel="icon" href="data:,"><body style="display:grid;place-items:center;height:90vh;font-family:system-ui">Unberth is starting…</html>`;

/** Answers until the sources are open. A browser tries again by itself. */
export const stillStarting: RequestListener = (request, response) => {
  response.setHeader("retry-after", "2");
  if (request.headers.accept?.includes("text/html"))
    response.writeHead(503, { "content-type": "text/html; charset=utf-8" }).end(STARTING_PAGE);
  else sendError(response, 503, "unavailable", "Unberth is starting.");
};

function credentialsOf({ headers: { cookie = "", authorization = "" } }: IncomingMessage): Headers {
  return new Headers({ cookie, authorization });
}

/** A courtesy, and no guard: a page's data comes from operations, and each of those checks the caller itself. */
function redirectFor(visitor: Visitor, url: URL): string | null {
  if (visitor === "stranger") return `/sign-in?${new URLSearchParams({ next: url.pathname + url.search })}`;
  return visitor === "owner" && !OPEN_TO_OWNERS.test(url.pathname) ? "/questions" : null;
}

function rewritten(url: URL): URL {
  const token = url.pathname === "/" ? url.searchParams.get("token") : null;
  const path = url.pathname.replace(/^(\/api\/.+|\/metrics)\/$/, "$1");
  return new URL(
    token === null ? (ALIASES.get(path) ?? path) + url.search : `/api/auth/callback?${new URLSearchParams({ token })}`,
    url,
  );
}

async function serveApi(gateway: HttpGateway, request: IncomingMessage, url: URL): Promise<Response> {
  const headers = { allow: API_METHODS.join(", ") };
  // A load balancer may check our health with it.
  if (request.method === "OPTIONS") return new Response(null, { status: 204, headers });
  if (!API_METHODS.includes(request.method ?? "")) return new Response(null, { status: 405, headers });
  return gateway.handle(requestOf(request, url));
}

/** The API and the pages, behind our own checks and headers. */
export function webListener(options: WebOptions): RequestListener {
  const { dev, publicUrl, gateway } = options;
  const pages = pagesOnDemand(options);

  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const nonce = randomBytes(16).toString("base64");
    const headers = securityHeaders(nonce, { https: publicUrl?.startsWith("https:") ?? false, dev });
    response.setHeaders(new Map(Object.entries(headers)));
    const url = rewritten(new URL(`http://unberth.invalid/${request.url?.replace(/^\/+/, "")}`));
    const refusal =
      url.pathname === "/api/health" ? null : refusalOf(request.headers, request.method ?? "GET", options);
    if (refusal) return sendError(response, 403, "forbidden", refusal);
    // To a browser on this machine, compressing takes longer than it saves.
    if (isLoopback(request.headers.host?.replace(/:\d+$/, "") ?? "")) delete request.headers["accept-encoding"];
    if (url.pathname.startsWith("/api/")) return send(await serveApi(gateway, request, url), response);
    if (request.method === "POST" && (await hasTooDeepBody(request))) {
      request.resume();
      return sendError(response, 400, "bad-input", "The input is nested too deeply.");
    }

    // Not permanent: a browser would remember that after a return to an earlier release.
    const moved = movedTo(url);
    if (moved) return void response.writeHead(307, { location: moved }).end();

    const isGuarded = request.method === "GET" && !OPEN_TO_ALL.test(url.pathname);
    const visit = isGuarded ? await gateway.beginVisit(nonce, credentialsOf(request)) : null;
    if (visit) finished(response, visit.end);
    const location = visit && redirectFor(visit.visitor, url);
    if (location) return void response.writeHead(303, { location }).end();
    // Next.js takes the nonce for its own scripts from the request's policy header.
    Object.assign(request.headers, { "x-nonce": nonce, "content-security-policy": headers["content-security-policy"] });
    // It only picks the frame around the page.
    request.headers["x-visitor"] = visit?.visitor ?? "";
    request.url = url.pathname + url.search;
    await pages(request, response);
  }

  return (request, response) => {
    serve(request, response).catch((error: unknown) => {
      log.error({ err: error }, "A request failed");
      if (response.headersSent) response.destroy();
      else sendError(response, 500, "internal", "Something went wrong on the server. Its log has the details.");
    });
  };
}
