import { Fault, messageOf } from "@/server/model/fault";
import { isRecord } from "@/server/model/json";
import { formatBytes } from "@/server/model/words";
import { EXPORT_AGAIN, type DocumentPart, type Shrink } from "./splitter";

const [NEWLINE, QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = [10, 34, 92, 91, 93, 123, 125];
/** Within the longest string that V8 can make. */
const LARGEST_PIECE = 500 * 2 ** 20;

/**
 * Finds where one document, and the objects in its top lists, begin and end, and leaves the parsing of each to
 * `JSON.parse`, which is many times faster than a streaming parser. The frame is what is left around them.
 */
export class JsonSplitter {
  private readonly open: number[] = [];
  private inString = false;
  private escaped = false;
  private readonly frame: { text: string; line: number; items: unknown[] };
  private item: { text: string; line: number; depth: number } | null = null;

  constructor(
    private readonly name: string,
    private readonly shrink: Shrink,
    /** The line that it has come to. */
    public line: number,
  ) {
    this.frame = { text: "", line, items: [] };
  }

  isWhole(): boolean {
    return this.open.length === 0;
  }

  /** Returns how much of `text` belongs to the document. */
  scan(text: string): number {
    const { open } = this;
    let { inString, escaped, line } = this;
    let [from, at, ended] = [0, 0, false];
    for (; at < text.length && !ended; at++) {
      const code = text.charCodeAt(at);
      if (code === NEWLINE) line++;
      if (inString) {
        if (escaped) escaped = false;
        else if (code === BACKSLASH) escaped = true;
        else if (code === QUOTE) inString = false;
      } else if (code === QUOTE) inString = true;
      else if (code === OPEN_OBJECT || code === OPEN_LIST) {
        if (
          code === OPEN_OBJECT &&
          !this.item &&
          open.at(-1) === OPEN_LIST &&
          (open.length === 1 || (open.length === 2 && open[0] === OPEN_OBJECT))
        ) {
          this.keep(text.slice(from, (from = at)));
          this.item = { text: "", line, depth: open.length };
        }
        open.push(code);
      } else if (code === CLOSE_OBJECT || code === CLOSE_LIST) {
        open.pop();
        ended = open.length === 0;
        if (open.length === this.item?.depth)
          this.endItem(this.item.text + text.slice(from, (from = at + 1)), this.item.line, line);
      }
    }
    [this.inString, this.escaped, this.line] = [inString, escaped, line];
    this.keep(text.slice(from, at));
    return at;
  }

  private keep(text: string): void {
    const piece = this.item ?? this.frame;
    if (piece.text.length + text.length > LARGEST_PIECE)
      throw new Fault(
        "too-large",
        `${this.name}, line ${piece.line}: one object is over ${formatBytes(LARGEST_PIECE)}.`,
      );
    piece.text += text;
  }

  /** An empty object stands in for the item, with its line ends, so that the frame's faults have the right line. */
  private endItem(text: string, firstLine: number, lastLine: number): void {
    this.frame.items.push(this.shrink(this.parse(text, firstLine)));
    this.item = null;
    this.keep(`{"":${this.frame.items.length - 1}}${"\n".repeat(lastLine - firstLine)}`);
  }

  finish(): DocumentPart {
    const { text, line, items } = this.frame;
    const refill = (value: unknown): unknown =>
      Array.isArray(value)
        ? value.map((entry: unknown) => (isRecord(entry) ? items[entry[""] as number] : entry))
        : value;
    const frame = this.parse(text, line);
    const fields = isRecord(frame) && Object.entries(frame).map(([key, value]) => [key, refill(value)]);
    const document = fields ? this.shrink(Object.fromEntries(fields)) : refill(frame);
    return { type: "json", document, line, lastLine: this.line };
  }

  private parse(text: string, firstLine: number): unknown {
    try {
      return JSON.parse(text);
    } catch (error) {
      const position = /at position (\d+)/.exec(messageOf(error))?.[1];
      if (!position) throw this.fault(firstLine, "the value that starts here is not valid JSON");
      throw this.fault(firstLine + text.slice(0, Number(position)).split("\n").length - 1, "this is not valid JSON");
    }
  }

  private fault(line: number, problem: string): Fault {
    return new Fault("bad-input", `${this.name}, line ${line}: ${problem}. ${EXPORT_AGAIN}`);
  }
}
