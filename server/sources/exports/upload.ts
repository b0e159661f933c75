import { Fault } from "@/server/model/fault";
import type { FileInput } from "./input";
import { checkSize } from "./limits";

/** The files that one request's body holds end to end. They must be read in order. */
export function splitUpload(body: AsyncIterable<Uint8Array>, files?: { name: string; size: number }[]): FileInput[] {
  if (!files) return [{ name: "the upload", open: () => body }];
  checkSize(
    "The upload",
    files.reduce((sum, { size }) => sum + size, 0),
  );
  const chunks = body[Symbol.asyncIterator]();
  let spare: Uint8Array = new Uint8Array();

  async function hasMore(): Promise<boolean> {
    while (spare.length === 0) {
      const next = await chunks.next();
      if (next.done) return false;
      spare = next.value;
    }
    return true;
  }

  async function* take(name: string, size: number, isLast: boolean): AsyncGenerator<Uint8Array> {
    for (let left = size; left > 0;) {
      if (!(await hasMore())) throw new Fault("bad-input", `The upload of ${name} was cut short. Send it again.`);
      const part = spare.subarray(0, left);
      [spare, left] = [spare.subarray(part.length), left - part.length];
      yield part;
    }
    if (isLast && (await hasMore()))
      throw new Fault("bad-input", "The upload is longer than its files' sizes add up to.");
  }

  return files.map(({ name, size }, at) => ({ name, size, open: () => take(name, size, at === files.length - 1) }));
}
