import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { hasTooDeepBody } from "./action-body";

const server = createServer((request, response) => {
  void hasTooDeepBody(request).then(async (tooDeep) =>
    response.writeHead(tooDeep ? 400 : 200).end(await text(request)),
  );
});
beforeAll(() => once(server.listen(0, "127.0.0.1"), "listening"));
afterAll(() => server.close().closeAllConnections());

test.for([
  ["nothing", "", 200],
  ["a plan", '["plans.create",{"options":{"items":[{}]}}]', 200],
  ["brackets in text", JSON.stringify([`\\"${"[".repeat(2000)}`, "{".repeat(2000)]), 200],
  ["many parts side by side", JSON.stringify(Array.from({ length: 200_000 }, () => ({ a: [] }))), 200],
  ["more than is read ahead", `"${"a".repeat(9 * 2 ** 20)}"`, 200],
  ["deep lists", `["\\\\",${"[".repeat(100_000)}`, 400],
  ["deep objects", '{"a":'.repeat(501), 400],
] as const)("a body with %s is judged, and can still be read whole", async ([, body, status]) => {
  const response = await fetch(`http://127.0.0.1:${(server.address() as AddressInfo).port}`, { method: "POST", body });
  expect([response.status, (await response.text()) === body]).toEqual([status, true]);
});
