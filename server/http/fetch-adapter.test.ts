import { once } from "node:events";
import { createServer, request as httpRequest } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { expect, onTestFinished, test } from "vitest";
import { Download } from "@/server/operations/operation";
import { requestOf, send } from "./fetch-adapter";
import { redirectResponse, valueResponse } from "./responses";

async function serving(answer: (request: Request) => Response | Promise<Response>): Promise<string> {
  const server = createServer(async (request, response) =>
    send(await answer(requestOf(request, new URL("http://unberth.invalid/"))), response),
  );
  onTestFinished(() => server.close().closeAllConnections());
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

test("sends each cookie", async () => {
  const url = await serving(() => redirectResponse("/", ["a=1", "b=2"]));
  expect((await fetch(url, { redirect: "manual" })).headers.getSetCookie()).toEqual(["a=1", "b=2"]);
});

test.each([
  ["gzip, br", "gzip"],
  ["gzip;q=0", null],
  ["identity", null],
])("to a caller who takes %s, a large answer has the encoding %s", async (accepted, encoding) => {
  const value = "a".repeat(10_000);
  const response = await fetch(await serving(() => Response.json(value)), { headers: { "accept-encoding": accepted } });
  expect([response.headers.get("content-encoding"), await response.json()]).toEqual([encoding, value]);
});

test("an upload that is refused half-way is let finish, as a browser reads no answer before that", async () => {
  const url = await serving(async ({ body }) => {
    await body!.getReader().read();
    return Response.json("refused", { status: 413 });
  });
  const upload = httpRequest(url, { method: "POST" }).end(Buffer.alloc(32 * 2 ** 20));
  const [[response]] = await Promise.all([once(upload, "response"), once(upload, "finish")]);
  expect([response.statusCode, await text(response)]).toEqual([413, '"refused"']);
});

test("a stream is stopped when its caller leaves", async () => {
  let cancel = (): void => {};
  const stopped = new Promise((resolve) => (cancel = () => resolve(true)));
  const url = await serving(
    () => new Response(new ReadableStream({ start: (out) => out.enqueue(Buffer.from("a")), cancel })),
  );
  await (await fetch(url)).body!.cancel();
  expect(await stopped).toBe(true);
});

test("a JSON download is sent as it is made, and stopped when its caller leaves", async () => {
  let stop = (): void => {};
  const stopped = new Promise((resolve) => (stop = () => resolve(true)));
  let isWhole = false;
  async function* rows(): AsyncIterable<string> {
    try {
      for (let row = 0; row < 1000; row++) yield " ".repeat(2 ** 16);
      isWhole = true;
    } finally {
      stop();
    }
  }
  const url = await serving(() => valueResponse(new Download("audit.json", "application/json", rows())));
  await (await fetch(url)).body!.cancel();
  await stopped;
  expect(isWhole).toBe(false);
});
