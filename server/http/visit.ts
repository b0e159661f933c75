import type { Visit } from "@/server/actions/gateway";
import { describeError } from "./responses";
import { requireRead } from "./routes";

/** How long a page waits for a read. After that it is sent without, and the browser asks. */
export const PATIENCE_MS = 800;
/** Once it has waited in vain, as a page's reads come one after another. */
const IMPATIENCE_MS = 50;

/** The reads of one page. `call` has the caller. */
export function visitOf(
  version: string,
  call: (name: string, input: unknown, cluster?: string) => Promise<unknown>,
): Visit {
  let patience = PATIENCE_MS;

  async function answer(name: string, input: unknown, cluster?: string): Promise<string> {
    try {
      requireRead(name);
      // As the API would get it, with no `undefined`.
      const value = await call(name, JSON.parse(JSON.stringify(input)), cluster);
      return JSON.stringify({ ok: true, value: value ?? null });
    } catch (error) {
      return JSON.stringify({ ok: false, error: describeError(error) });
    }
  }

  return {
    version,
    read: (name, input, cluster) =>
      new Promise((resolve) => {
        const timer = setTimeout(() => {
          patience = IMPATIENCE_MS;
          resolve(null);
        }, patience);
        void answer(name, input, cluster)
          .then(resolve)
          .finally(() => clearTimeout(timer));
      }),
  };
}
