import { pipeline, Readable } from "node:stream";
import { ReadableStream, type ReadableWritablePair } from "node:stream/web";
import { createGunzip } from "node:zlib";
import { createTarDecoder, type ParsedTarEntry } from "modern-tar";
import { Fault, isFault, messageOf } from "@/server/model/fault";
import { isHidden, type Chunks, type Entry } from "./input";
import type { Budget } from "./limits";

/** A tar's first header, and enough text to tell its encoding by. */
const HEAD = 512;
const LONGEST_PATH = 1000;

export interface Opened {
  type: "tar" | "zip" | "other";
  /** The first chunk, which `chunks` still begins with. */
  head: Uint8Array;
  chunks: Chunks;
}

export async function* counted(chunks: Chunks, count: (bytes: number) => void): Chunks {
  for await (const chunk of chunks) {
    count(chunk.length);
    yield chunk;
  }
}

function damaged(name: string, error: unknown): Fault {
  if (isFault(error)) return error;
  const cause = messageOf(error).replace(/\.$/, "");
  return new Fault("bad-input", `${name} is cut short or damaged (${cause}). Copy it again.`, { cause: error });
}

async function* inflated(name: string, chunks: Chunks): Chunks {
  try {
    yield* pipeline(Readable.from(chunks), createGunzip({ chunkSize: 2 ** 17 }), () => undefined);
  } catch (error) {
    throw damaged(name, error);
  }
}

async function withHead<T>(source: Chunks, read: (head: Buffer, chunks: Chunks) => Promise<T>): Promise<T> {
  const iterator = source[Symbol.asyncIterator]();
  try {
    let head = Buffer.alloc(0);
    while (head.length < HEAD) {
      const next = await iterator.next();
      if (next.done) break;
      head = Buffer.concat([head, next.value]);
    }
    const all = async function* (): Chunks {
      yield head;
      yield* { [Symbol.asyncIterator]: () => iterator };
    };
    return await read(head, all());
  } finally {
    // Not waited for, since a pipe that has stalled would hold up the fault.
    iterator.return?.().catch(() => undefined);
  }
}

function typeOf(head: Buffer): Opened["type"] {
  if (/^ustar(\0| {2}\0)/.test(head.toString("latin1", 257, 265))) return "tar";
  return ["504b0304", "d0cf11e0"].includes(head.toString("hex", 0, 4)) ? "zip" : "other";
}

/** Hands `read` a file's bytes, unzipped, and closes it afterwards. What it is goes by its bytes, never by its name. */
export function withOpened<T>(
  name: string,
  source: Chunks,
  budget: Budget,
  read: (opened: Opened) => Promise<T>,
): Promise<T> {
  const plain = (head: Buffer, chunks: Chunks): Promise<T> => read({ type: typeOf(head), head, chunks });
  return withHead(source, (head, chunks) => {
    if (head.toString("hex", 0, 2) !== "1f8b") return plain(head, chunks);
    return withHead(
      counted(inflated(name, chunks), (bytes) => budget.addInflated(bytes)),
      plain,
    );
  });
}

/** The entries of a tar, as they stream by. Nothing is written anywhere. */
export async function* tarEntries(archive: string, chunks: Chunks): AsyncGenerator<Entry & { size: number }> {
  try {
    // The browser's types and Node's describe the same streams.
    const decoder = createTarDecoder({ strict: true }) as unknown as ReadableWritablePair<ParsedTarEntry, Uint8Array>;
    for await (const { header, body } of ReadableStream.from(chunks).pipeThrough(decoder)) {
      // A body is always read to its end: cancelling one can make the decoder lose the next.
      const reader = body.getReader();
      const content = async function* (): Chunks {
        try {
          for (let next = await reader.read(); !next.done; next = await reader.read()) yield next.value;
        } catch (error) {
          throw damaged(archive, error);
        }
      };
      const path = header.name.slice(-LONGEST_PATH).replace(/^(\.?\/)+/, "");
      const about = { name: `${archive}/${path}`, size: header.size };
      if (header.type === "directory") yield { ...about, type: "folder" };
      else if (isHidden(path)) yield { ...about, type: "hidden" };
      else if (header.type !== "file") yield { ...about, type: "link" };
      else yield { ...about, type: "file", savedAt: header.mtime?.getTime(), open: content };
      while (!(await reader.read()).done);
    }
  } catch (error) {
    throw damaged(archive, error);
  }
}
