import type { SignIn } from "@/server/auth/sign-in";
import type { FaultData } from "@/server/model/fault";

/** A value, since an error thrown by a server action reaches the browser without its message. */
export type Result<T> = { ok: true; value: T } | { ok: false; error: FaultData };

/** One request for a page. It holds the caller, so the page needs no credentials. */
export interface Visit {
  /** Of the changes, from before the first read. The page hands it to the event stream. */
  version: string;
  /** A read's `Result` as JSON, or null if it is too slow for the page to wait. It never rejects. */
  read(name: string, input: unknown, cluster?: string): Promise<string | null>;
}

/**
 * All that the web bundle sees of the server. The runtime is built apart from it and met on `globalThis`, so pages
 * carry no SDK or database client, and `scan` needs no web build.
 */
export interface Gateway {
  signInMethod: SignIn["method"];
  /** The request that has this nonce, while it is being answered, and only if its caller is signed in. */
  visit(nonce: string): Visit | undefined;
  /** Signs the caller in from these headers, then calls the operation. */
  call(name: string, input: unknown, headers: Headers): Promise<Result<unknown>>;
}

const shared = globalThis as { unberthGateway?: Gateway };

export function provideGateway(provided: Gateway): void {
  shared.unberthGateway = provided;
}

export function gateway(): Gateway {
  if (!shared.unberthGateway)
    throw new Error("The web app was started on its own. Start it with `npm start` or `npm run dev`.");
  return shared.unberthGateway;
}
