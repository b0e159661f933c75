import { stripVTControlCharacters } from "node:util";

/** Longer than any colour code or run of carriage returns. */
const LONGEST_CODE = 32;

/** Undoes what editors and terminals add. Joined files have a byte order mark each, and DOS ends one with Ctrl-Z. */
export function tidy(text: string): string {
  const plain = text.includes("\u001b") ? stripVTControlCharacters(text) : text;
  const lines = plain.includes("\r") ? plain.replace(/\r{1,8}\n|\r/g, "\n") : plain;
  return lines.replaceAll("\ufeff", "").replaceAll("\u001a", "");
}

/** Where a colour code or a line end begins that the next piece of text may finish. */
export function unfinishedFrom(text: string): number {
  const tail = text.slice(-LONGEST_CODE);
  const starts = [tail.lastIndexOf("\u001b"), tail.search(/\r+$/)].filter((at) => at >= 0);
  return text.length - tail.length + Math.min(tail.length, ...starts);
}

/** With spaces for the escape bytes of colour codes, which make text look like binary data. */
export function withoutEscapes(bytes: Uint8Array): Uint8Array {
  return bytes.map((byte) => (byte === 0x1b ? 0x20 : byte));
}
