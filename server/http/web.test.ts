import { once } from "node:events";
import { createServer, request as httpRequest } from "node:http";
import type { AddressInfo } from "node:net";
import { expect, onTestFinished, test } from "vitest";
import { tokenSignIn } from "@/server/auth/single-user";
import { createGateway } from "./gateway";
import { webListener } from "./web";

test.each([
  ["HEAD", "/api/health", 200],
  ["GET", "/api/health/", 200],
  // As HAProxy's health check asks, unless it is told otherwise.
  ["OPTIONS", "/api/health", 204],
  ["PUT", "/api/v1/freeze", 405],
  ["TRACE", "/api/health", 405],
])("%s %s is answered with %i before any sign-in", async (method, path, status) => {
  const server = createServer().listen(0, "127.0.0.1");
  onTestFinished(() => server.close().closeAllConnections());
  await once(server, "listening");
  const [host, { port }] = ["127.0.0.1", server.address() as AddressInfo];
  const gateway = createGateway({} as any, tokenSignIn("the-admin-token", { port, secure: false }));
  server.on("request", webListener({ server, host, port, dir: "", dev: false, gateway }));
  const [response] = await once(httpRequest({ host, port, method, path }).end(), "response");
  expect(response.statusCode).toBe(status);
});
