import type { IncomingMessage } from "node:http";

/** Far above what an operation takes, which refuses with better words, and far below what overflows the stack. */
const DEEPEST = 500;
/** Next.js refuses a larger one. */
const MOST_BYTES = 8 * 2 ** 20;
const [QUOTE, BACKSLASH] = Buffer.from('"\\');
const [OPENERS, CLOSERS] = [Buffer.from("[{"), Buffer.from("]}")].map((bytes) => [...bytes]) as [number[], number[]];

function isTooDeep(json: Uint8Array): boolean {
  for (let at = 0, depth = 0, inText = false; at < json.length; at++) {
    const byte = json[at] as number;
    if (byte === QUOTE) inText = !inText;
    else if (inText) at += Number(byte === BACKSLASH);
    else if (CLOSERS.includes(byte)) depth--;
    else if (OPENERS.includes(byte) && ++depth > DEEPEST) return true;
  }
  return false;
}

/** Reads the body and puts it back. That works only before the stream has announced its end, so it cannot await. */
function peek(request: IncomingMessage): Promise<Buffer> {
  return new Promise((resolve) => {
    const chunks: Buffer[] = [];
    let size = 0;
    const finish = (): void => {
      const body = Buffer.concat(chunks);
      request.off("readable", onReadable).off("close", finish);
      if (body.length > 0 && !request.destroyed) request.unshift(body);
      resolve(body);
    };
    const onReadable = (): void => {
      while (request.readableLength > 0) {
        const chunk = request.read() as Buffer;
        chunks.push(chunk);
        size += chunk.length;
      }
      if (request.complete || size > MOST_BYTES) finish();
    };
    request.on("readable", onReadable).on("close", finish);
  });
}

/** React decodes a server action's arguments by recursion, before any code of ours sees them. */
export async function hasTooDeepBody(request: IncomingMessage): Promise<boolean> {
  return isTooDeep(await peek(request));
}
