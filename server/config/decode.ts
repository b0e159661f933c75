import iconv from "iconv-lite";
import { chardet } from "jschardet";
import { tidy, unfinishedFrom, withoutEscapes } from "./tidy";

/** Windows PowerShell saves UTF-16, and other tools then drop its byte order mark. */
const UNICODE = { includeEncodings: ["utf-8", "utf-16", "utf-16-le", "utf-16-be"], noMatchEncoding: "utf-8" };

function decoderFor(bytes: Uint8Array): ReturnType<typeof iconv.getDecoder> {
  return iconv.getDecoder(chardet.detect(withoutEscapes(bytes.subarray(0, 512)), UNICODE).encoding ?? "utf-8");
}

export function decode(bytes: Uint8Array): string {
  const decoder = decoderFor(bytes);
  return tidy(decoder.write(Buffer.from(bytes)) + (decoder.end() ?? ""));
}

/** `decode` for input of any size. The first chunk must be long enough to tell the encoding by. */
export async function* decodeStream(chunks: AsyncIterable<Uint8Array>): AsyncGenerator<string> {
  let decoder: ReturnType<typeof decoderFor> | undefined;
  let held = "";
  for await (const chunk of chunks) {
    const text = held + (decoder ??= decoderFor(chunk)).write(Buffer.from(chunk));
    const cut = unfinishedFrom(text);
    held = text.slice(cut);
    yield tidy(text.slice(0, cut));
  }
  yield tidy(held + (decoder?.end() ?? ""));
}
