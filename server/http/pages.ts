import type { IncomingMessage, Server, ServerResponse } from "node:http";
import { createRequire } from "node:module";
import type next from "next";
import { localHostOf } from "./listen";

export interface PagesOptions {
  server: Server;
  host: string;
  port: number;
  /** The Next.js project: the checkout when `dev`, else the built one. */
  dir: string;
  dev: boolean;
}

type Handler = (request: IncomingMessage, response: ServerResponse) => Promise<void>;

async function load({ server, host, port, dir, dev }: PagesOptions): Promise<Handler> {
  Object.assign(process.env, { NEXT_TELEMETRY_DISABLED: "1", NODE_ENV: dev ? "development" : "production" });
  // Loaded only now, since React reads NODE_ENV as it loads.
  const createApp = createRequire(import.meta.url)("next") as typeof next;
  const app = createApp({ dev, dir, hostname: localHostOf(host), port, httpServer: server, quiet: true });
  await app.prepare();
  return app.getRequestHandler();
}

/** Next.js, loaded when the first page is asked for. Until then its time and memory are left to reading the sources. */
export function pagesOnDemand(options: PagesOptions): Handler {
  let loaded: Promise<Handler> | undefined;
  return async (request, response) => (await (loaded ??= load(options)))(request, response);
}
