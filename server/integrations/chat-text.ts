const LONGEST_LINE = 400;
const ZERO_WIDTH = "\u200b";

/** Slack advises at most 4,000 characters. Beyond its limits it cuts the end off, where the deadline and link are. */
const LONGEST_MESSAGE = 4000;
const LONGEST_PARAGRAPH = 1200;
const CUT = "… (cut short)";

function escaped(text: string): string {
  return text
    .replaceAll(/[\p{Cc}\u2028\u2029]+/gu, " ")
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;");
}

function inert(text: string): string {
  return escaped(text).replaceAll(/@|\](?=\()|:(?=\/\/)|\bwww(?=\.)/gi, `$&${ZERO_WIDTH}`);
}

/** Text from a cluster must not mention anyone, link anywhere or start a line, in Slack or a chat that imitates it. */
export function plain(text: string): string {
  return inert(text.slice(0, LONGEST_LINE));
}

function chatLine(line: string, origin: string | null): string {
  const isOurs = (word: string): boolean => word.startsWith(`${origin}/`) && /^[\w:/.%?=&#+~[\]-]+$/.test(word);
  const safe = line
    .slice(0, LONGEST_PARAGRAPH + 1)
    .replaceAll(/[^ ]+/g, (word) => (origin && isOurs(word) ? escaped(word) : inert(word)));
  if (safe.length <= LONGEST_PARAGRAPH) return safe;
  // Neither half an entity nor half a character is left at the end.
  return `${safe.slice(0, LONGEST_PARAGRAPH).replace(/&\w*$|[\ud800-\udbff]$/, "")}…`;
}

/** As many of the first lines as fit in `room`. */
function fitting(lines: readonly string[], room: number): string[] {
  let used = 0;
  const end = lines.findIndex((line) => (used += line.length + 1) > room);
  return lines.slice(0, end < 0 ? undefined : end);
}

/** Many lines of plain text, of which only links to Unberth itself stay links. A long one loses its middle. */
export function chatText(text: string, publicUrl: string | undefined): string {
  const origin = publicUrl ? new URL(publicUrl).origin : null;
  const lines = text.split(/\r?\n/).map((line) => chatLine(line, origin));
  const whole = lines.join("\n");
  if (whole.length <= LONGEST_MESSAGE) return whole;
  const tail = fitting(lines.toReversed(), LONGEST_MESSAGE / 2).toReversed();
  const head = fitting(lines, LONGEST_MESSAGE - [CUT, ...tail].join("\n").length);
  return [...head, CUT, ...tail].join("\n");
}
