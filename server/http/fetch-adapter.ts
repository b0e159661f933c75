import type { IncomingMessage, ServerResponse } from "node:http";
import { Readable } from "node:stream";
import { pipeline } from "node:stream/promises";
import { promisify } from "node:util";
import { gzip } from "node:zlib";

const SMALL_BYTES = 4096;

/** The body is read only as it is asked for. One that is given up leaves the connection open, for the refusal. */
function bodyOf(request: IncomingMessage): ReadableStream<Uint8Array> {
  const chunks = request[Symbol.asyncIterator]() as AsyncIterator<Uint8Array>;
  return new ReadableStream(
    {
      async pull(controller) {
        const next = await chunks.next();
        if (next.done) controller.close();
        else controller.enqueue(next.value);
      },
    },
    { highWaterMark: 0 },
  );
}

/** Node's request as the Fetch API's. HEAD is answered as GET, and Node leaves out the body. */
export function requestOf(request: IncomingMessage, url: URL): Request {
  const method = request.method === "HEAD" ? "GET" : request.method;
  const headers = Object.entries(request.headers).map(([name, value]): [string, string] => [name, String(value)]);
  const body = method === "GET" ? undefined : { body: bodyOf(request), duplex: "half" };
  return new Request(url, { method, headers, ...body });
}

/** In one write, with its length: the thread may be busy between two. */
async function sendWhole(body: Buffer, response: ServerResponse): Promise<void> {
  const takesGzip = /\bgzip\b(?!\s*;\s*q=0(\.0*)?\s*(,|$))/.test(response.req.headers["accept-encoding"] ?? "");
  if (!takesGzip || body.length < SMALL_BYTES) return void response.end(body);
  response.setHeader("content-encoding", "gzip").setHeader("vary", "accept-encoding");
  response.end(await promisify(gzip)(body, { level: 1 }));
}

export async function send({ status, headers, body }: Response, response: ServerResponse): Promise<void> {
  // A browser reads no answer until it has sent all, so what is left of a refused upload is read and dropped.
  response.req.removeAllListeners("readable").on("data", () => {});
  response.setHeaders(headers).statusCode = status;
  if (!body || response.req.method === "HEAD") {
    response.end();
    return body?.cancel();
  }
  // A download may be far larger than our memory.
  if (headers.get("content-type") === "application/json" && !headers.has("content-disposition"))
    return sendWhole(Buffer.from(await new Response(body).arrayBuffer()), response);
  await pipeline(Readable.fromWeb(body as never), response).catch((error: NodeJS.ErrnoException) => {
    // That is how an event stream ends: the caller leaves.
    if (error.code !== "ERR_STREAM_PREMATURE_CLOSE") throw error;
  });
}
