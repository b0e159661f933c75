import type { Evidence, Finding } from "@/server/model/finding";
import { sentences } from "@/server/model/words";
import type { Answer } from "@/server/views/why/answer";
import type { Link } from "@/server/views/why/links";
import type { State } from "@/server/views/why/standing";
import { LOOKS, paint, printable, wrap, type Style, type Terminal } from "./report";

const COLOURS: Partial<Record<State, Style>> = {
  stuck: LOOKS.stuck.colour,
  "at-risk": LOOKS["at-risk"].colour,
  unknown: LOOKS.unknown.colour,
  waiting: "yellow",
};
const [LABEL_WIDTH, GUTTER] = ["Not looked at".length + 2, "  "];
/** A narrower terminal has each label on a line of its own. */
const NARROW = 56;
const MOST_EVIDENCE = 8;

interface Paragraph {
  text: string;
  style?: Style;
  bullet?: boolean;
}

/** A word that no line can hold, such as a disk's id, is cut, after a slash where it has one. */
function fit(text: string, width: number): string[] {
  if (width === Infinity) return [printable(text)];
  const room = Math.max(width, 1);
  const piece = new RegExp(`.{1,${room}}$|.{0,${room - 1}}/|.{${room}}`, "gu");
  return wrap(text, room).flatMap((line) => line.match(piece) ?? []);
}

function marginOf({ width }: Terminal): number {
  return width < NARROW ? GUTTER.length : LABEL_WIDTH;
}

function labelled(label: string, lines: readonly string[], terminal: Terminal, style: Style = "bold"): string[] {
  const margin = marginOf(terminal);
  const [title, indented] = [paint(style, label, terminal), lines.map((line) => " ".repeat(margin) + line)];
  if (lines.length === 0) return [];
  if (label.length >= margin) return [title, ...indented];
  return [title + " ".repeat(margin - label.length) + lines[0], ...indented.slice(1)];
}

function section(label: string, paragraphs: readonly Paragraph[], terminal: Terminal, labelStyle?: Style): string[] {
  const lines = paragraphs.flatMap(({ text, style, bullet }) =>
    fit(text, terminal.width - marginOf(terminal) - (bullet ? 2 : 0)).map((line, at) => {
      const marked = bullet ? `${at === 0 ? "-" : " "} ${line}` : line;
      return style ? paint(style, marked, terminal) : marked;
    }),
  );
  return labelled(label, lines, terminal, labelStyle);
}

function chainLines(chain: readonly Link[], terminal: Terminal): string[] {
  const room = terminal.width - marginOf(terminal);
  const rows = chain.map((link) => ({
    ...link,
    name: printable(link.name ?? ""),
    about: printable([link.state ?? [], link.details].flat().join(", ")),
  }));
  // Long names do not push the others' states out of line.
  const column = Math.max(
    0,
    ...rows.map(({ name, about }) => (about && name.length <= Math.min(room / 2, 32) ? name.length : 0)),
  );
  return rows.flatMap(({ role, name, about, faulty }) => {
    const styled = (text: string): string => paint(faulty ? "red" : "dim", text, terminal);
    const lead = name && about ? name.padEnd(column) + GUTTER : name;
    const lines =
      lead.length + about.length <= room
        ? [lead + (about && styled(about))]
        : [...(name ? fit(name, room) : []), ...(about ? fit(about, room).map(styled) : [])];
    return labelled(role === "Claim" ? "PVC" : role, lines, terminal, "dim");
  });
}

function evidenceOf(evidence: readonly Evidence[]): Paragraph[] {
  const shown = evidence.length > MOST_EVIDENCE + 1 ? evidence.slice(0, MOST_EVIDENCE) : evidence;
  const more = evidence.length - shown.length;
  const texts = [...shown.map(({ text }) => text), ...(more > 0 ? [`And ${more} more, which --json has.`] : [])];
  return texts.map((text) => ({ text, bullet: texts.length > 1 }));
}

function adviceOf(nextStep: string | null | undefined, finding: Finding | null): Paragraph[] {
  const [remedy] = finding?.remedies ?? [];
  const offer = remedy && sentences(`The dashboard offers the remedy "${remedy.title}".`, remedy.caution);
  return [nextStep, offer].flatMap((text) => (text ? { text } : []));
}

function causeLines({ state, object, cause, evidence, nextStep }: Answer, terminal: Terminal): string[] {
  const isOwn = cause?.subject.uid === object.uid && !cause?.subjects;
  const text = cause && ((isOwn && cause.cause?.text) || cause.summary);
  // A summary often ends with its first piece of evidence.
  const news = evidence.filter((item) => !text?.includes(item.text));
  return [
    ...section(state === "stuck" ? "Cause" : "Likely cause", text ? [{ text }] : [], terminal),
    ...section("Evidence", evidenceOf(news), terminal),
    ...section("Next step", adviceOf(nextStep, cause), terminal),
  ];
}

function findingLines(finding: Finding, terminal: Terminal): string[] {
  const label = finding.verdict === "stuck" ? "Also stuck" : "At risk";
  const paragraphs = [{ text: finding.summary }, ...adviceOf(finding.nextStep, finding)];
  return section(label, paragraphs, terminal, LOOKS[finding.verdict].colour);
}

export function whyReport(answer: Answer, terminal: Terminal): string {
  const { state, summary, chain, findings, notLookedAt } = answer;
  const headline = fit(summary, terminal.width).map((line) => paint("bold", line, terminal));
  const colour = COLOURS[state];
  const unread = notLookedAt.map((text): Paragraph => ({ text, style: "dim", bullet: notLookedAt.length > 1 }));
  const blocks = [
    colour ? headline.map((line) => paint(colour, line, terminal)) : headline,
    chainLines(chain, terminal),
    causeLines(answer, terminal),
    ...findings.map((finding) => findingLines(finding, terminal)),
    section("Not looked at", unread, terminal, "dim"),
  ];
  return `${blocks.flatMap((lines) => (lines.length > 0 ? lines.join("\n") : [])).join("\n\n")}\n`;
}
