import type { SignIn } from "@/server/auth/sign-in";
import { Fault } from "@/server/model/fault";
import { listOf } from "@/server/model/words";
import { isOnlyOwner, teamsOf } from "@/server/questions/access";
import type { Runtime } from "@/server/runtime/runtime";
import { describeError, redirectResponse, valueResponse } from "./responses";

type Handler = (request: Request, url: URL) => Promise<Response> | Response;

/** A code in the URL and not a sentence, so that nobody can put their own words on our sign-in page. */
function backToSignIn(error: unknown): Response {
  return redirectResponse(`/sign-in?problem=${describeError(error).code}`);
}

/** The only routes, with the health check, that need no sign-in. */
export function authRoutes(signIn: SignIn, runtime: Runtime): Record<string, Handler> {
  async function finish(url: URL, headers: Headers): Promise<Response> {
    if (!signIn.finish) return redirectResponse("/");
    const { principal, location, cookies } = await signIn.finish(url, headers);
    const onlyOwner = isOnlyOwner(principal, runtime.config);
    const allowed = principal.grants.length > 0 || onlyOwner;
    const how = onlyOwner ? `, with no role, to answer for ${listOf(teamsOf(principal, runtime.config))}` : "";
    const summary = allowed ? `Signed in${how}.` : "Signed in at the provider, but is in no group that has a role.";
    await runtime.audit.append({
      who: principal.name,
      action: "session.start",
      outcome: allowed ? "succeeded" : "refused",
      summary,
    });
    if (!allowed) throw new Fault("forbidden", summary);
    return redirectResponse(location, cookies);
  }

  async function begin(url: URL): Promise<Response> {
    const { location, cookies } = (await signIn.begin?.(url)) ?? { location: "/sign-in", cookies: [] };
    return redirectResponse(location, cookies);
  }

  return {
    "GET /api/auth/method": () => valueResponse({ method: signIn.method }),
    "GET /api/auth/begin": (_request, url) => begin(url).catch(backToSignIn),
    "GET /api/auth/callback": ({ headers }, url) => finish(url, headers).catch(backToSignIn),
    // The sign-in form posts the token, which keeps it out of the browser's history and any proxy's log.
    "POST /api/auth/callback": async (request, url) => {
      if (Number(request.headers.get("content-length") ?? Infinity) > 4096)
        throw new Fault("too-large", "That is too long to be a token.");
      return finish(new URL(`?${await request.text()}`, url), request.headers).catch(backToSignIn);
    },
    "POST /api/auth/sign-out": () => redirectResponse("/sign-in", signIn.signOut()),
  };
}
