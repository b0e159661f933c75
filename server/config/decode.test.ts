import { describe, expect, test } from "vitest";
import { decode, decodeStream } from "./decode";

const le = (text: string) => Buffer.from(text, "utf16le");
const be = (text: string) => le(text).swap16();

const ENCODINGS: Record<string, (text: string) => Buffer> = {
  "UTF-8": (text) => Buffer.from(text),
  "UTF-8 with a mark": (text) => Buffer.from(`\ufeff${text}`),
  "UTF-16LE": le,
  "UTF-16LE with a mark": (text) => le(`\ufeff${text}`),
  "UTF-16BE": be,
  "UTF-16BE with a mark": (text) => be(`\ufeff${text}`),
};

/** In pieces of 1,001 bytes, which part characters and colour codes. */
async function streamed(bytes: Buffer) {
  async function* chunks() {
    for (let at = 0; at < bytes.length; at += 1001) yield bytes.subarray(at, at + 1001);
  }
  let text = "";
  for await (const piece of decodeStream(chunks())) text += piece;
  return text;
}

describe.each(Object.entries(ENCODINGS))("%s", (_, encode) => {
  test.each([
    ["one short line", "grace: 1h", "grace: 1h"],
    ["accents and emoji", "name: día 😀\n".repeat(200), "name: día 😀\n".repeat(200)],
    ["Japanese", "# 日本語の設定です\ngrace: 1h\n", "# 日本語の設定です\ngrace: 1h\n"],
    ["an accent after a long run of ASCII", `${"a".repeat(5000)}é`, `${"a".repeat(5000)}é`],
    ["text that names another charset", '<meta charset="koi8-r"> é', '<meta charset="koi8-r"> é'],
    ["colour codes", "\u001b[1;34ma\u001b[0m: 1\r\n".repeat(200), "a: 1\n".repeat(200)],
    ["joined files and Ctrl-Z", "a: 1\r\r\n\ufeffb: 2\r\u001a", "a: 1\nb: 2\n"],
    ["nothing", "", ""],
  ])("reads %s", async (_, text, wanted) => {
    expect([decode(encode(text)), await streamed(encode(text))]).toEqual([wanted, wanted]);
  });
});

test("a byte that is not UTF-8 spoils only itself", () => {
  expect(decode(Buffer.from("# día\ngrace: 1h\n", "latin1"))).toBe("# d\ufffda\ngrace: 1h\n");
});
