import type { Gateway, Visit } from "@/server/actions/gateway";
import { authenticate } from "@/server/auth/authenticate";
import type { SignIn } from "@/server/auth/sign-in";
import { Fault } from "@/server/model/fault";
import { hasRole, type Principal } from "@/server/model/principal";
import { callByName } from "@/server/operations/call";
import { isOnlyOwner } from "@/server/questions/access";
import type { Runtime } from "@/server/runtime/runtime";
import { authRoutes } from "./auth-routes";
import { eventStream } from "./events";
import { openApiDocument } from "./openapi";
import { describeError, errorResponse, valueResponse } from "./responses";
import { API_ROOT, operationFor } from "./routes";
import { visitOf } from "./visit";

/** An `owner` has no role, and may only answer their team's questions. */
export type Visitor = "stranger" | "owner" | "user";

/** The gateway, with the part that only our own HTTP server uses. */
export interface HttpGateway extends Gateway {
  /** Answers anything under /api. */
  handle(request: Request): Promise<Response>;
  /** Signs in the caller of a page, once for all its reads. `visit(id)` reads as them until `end`. */
  beginVisit(id: string, headers: Headers): Promise<{ visitor: Visitor; end: () => void }>;
}

export function createGateway(runtime: Runtime, signIn: SignIn): HttpGateway {
  const visits = new Map<string, Visit>();
  const open = {
    ...authRoutes(signIn, runtime),
    "GET /api/health": () => valueResponse({ status: "ok" }),
  } as ReturnType<typeof authRoutes>;

  function admit(principal: Principal | null, { ownersToo = true } = {}): Principal {
    if (!principal) throw new Fault("unauthenticated", "Sign in, or send a valid token as Authorization: Bearer.");
    if (!hasRole(principal, "viewer") && !(ownersToo && isOnlyOwner(principal, runtime.config)))
      throw new Fault("forbidden", "You are in no group that has a role here.");
    return principal;
  }

  async function requirePrincipal(headers: Headers, options?: { ownersToo: boolean }): Promise<Principal> {
    return admit(await authenticate(headers, signIn, runtime.store), options);
  }

  async function answer(request: Request): Promise<Response> {
    const url = new URL(request.url);
    const route = `${request.method} ${url.pathname}`;
    const openHandler = open[route];
    if (openHandler) return openHandler(request, url);

    const [isDocument, isStream] = [route === `GET ${API_ROOT}/openapi.json`, route === `GET ${API_ROOT}/events`];
    // These two are no operations, so nothing further on would turn away an owner who has no role.
    const caller = (): Promise<Principal> => requirePrincipal(request.headers, { ownersToo: !isDocument && !isStream });
    const principal = await caller();
    if (isDocument) return valueResponse(openApiDocument());
    if (isStream)
      return eventStream(runtime.changes, request.headers.get("last-event-id") ?? url.searchParams.get("since"), () =>
        caller().then(
          () => true,
          () => false,
        ),
      );
    const { name, input, cluster } = await operationFor(request, url);
    return valueResponse(await callByName({ runtime, principal }, name, input, cluster));
  }

  return {
    handle: (request) => answer(request).catch(errorResponse),
    signInMethod: signIn.method,
    visit: (id) => visits.get(id),
    async beginVisit(id, headers) {
      const principal = await authenticate(headers, signIn, runtime.store);
      const end = (): void => void visits.delete(id);
      if (!principal) return { visitor: "stranger", end };
      visits.set(
        id,
        visitOf(runtime.changes.version, (...read) => callByName({ runtime, principal: admit(principal) }, ...read)),
      );
      return { visitor: isOnlyOwner(principal, runtime.config) ? "owner" : "user", end };
    },
    async call(name, input, headers) {
      try {
        const value = await callByName({ runtime, principal: await requirePrincipal(headers) }, name, input);
        // As the API would send it: React refuses class instances and keeps `undefined`.
        return { ok: true, value: JSON.parse(JSON.stringify(value ?? null)) as unknown };
      } catch (error) {
        return { ok: false, error: describeError(error) };
      }
    },
  };
}
