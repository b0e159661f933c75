import type { Gateway } from "@/server/actions/gateway";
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

export function createGateway(runtime: Runtime, signIn: SignIn): Gateway {
  const open = {
    ...authRoutes(signIn, runtime),
    "GET /api/health": () => valueResponse({ status: "ok" }),
  } as ReturnType<typeof authRoutes>;

  async function requirePrincipal(headers: Headers, { ownersToo = true } = {}): Promise<Principal> {
    const principal = await authenticate(headers, signIn, runtime.store);
    if (!principal) throw new Fault("unauthenticated", "Sign in, or send a valid token as Authorization: Bearer.");
    if (!hasRole(principal, "viewer") && !(ownersToo && isOnlyOwner(principal, runtime.config)))
      throw new Fault("forbidden", "You are in no group that has a role here.");
    return principal;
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
      return eventStream(runtime.changes, () =>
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
