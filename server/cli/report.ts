import { styleText } from "node:util";
import { timeIn } from "@/server/inventory/time";
import { FINDING_VERDICTS, mainRemedy, type Finding, type FindingVerdict } from "@/server/model/finding";
import { addUnder, sumOfBytes } from "@/server/model/lists";
import { describeRef } from "@/server/model/ref";
import { describeClockSkew, type SourceStatus } from "@/server/model/source";
import { truncated } from "@/server/model/tags";
import { count, formatBytes, formatDuration, formatNumber, listOf } from "@/server/model/words";
import type { Scan } from "./scan";

export interface Terminal {
  width: number;
  colour: boolean;
}

export type Style = Parameters<typeof styleText>[0];

export const LOOKS = {
  stuck: { word: "stuck", colour: "red" },
  "at-risk": { word: "at risk", colour: "magenta" },
  orphan: { word: "orphan", colour: "yellow" },
  unknown: { word: "unknown", colour: "cyan" },
} as const satisfies Record<FindingVerdict, unknown>;
/** That of a label. An annotation can be far longer. */
const LONGEST_OWNER = 63;
const GUTTER = "  ";
const INDENT = " ".repeat("unknown".length) + GUTTER;

/** Text from a cluster must not be able to move the cursor or recolour the terminal. */
export function printable(text: string): string {
  return text.replace(/[\p{Cc}\u202a-\u202e\u2066-\u2069]+/gu, " ");
}

export function paint(style: Style, text: string, { colour }: Terminal): string {
  return colour ? styleText(style, text, { validateStream: false }) : text;
}

export function wrap(text: string, width: number): string[] {
  const lines: string[] = [];
  for (const word of printable(text).split(" ")) {
    const last = lines.at(-1);
    if (last !== undefined && last.length + word.length < width) lines[lines.length - 1] = `${last} ${word}`;
    else lines.push(word);
  }
  return lines;
}

function ownersOf({ owner, owners }: Finding): string[] {
  return (owners ?? [owner]).flatMap((name) => name ?? []);
}

function cells(finding: Finding, { sources }: Scan, showOwner: boolean): string[] {
  const { verdict, bytes, since, subject, idle } = finding;
  const now = timeIn(subject.source, sources, Date.now());
  const age = since === null || idle?.known === false ? "-" : formatDuration(now - since);
  const source = sources.length > 1 ? [printable(subject.source)] : [];
  return [
    LOOKS[verdict].word,
    bytes === null ? "-" : formatBytes(bytes),
    age,
    ...source,
    ...(showOwner ? [truncated(printable(ownersOf(finding).join(", ")), LONGEST_OWNER) || "-"] : []),
    printable(describeRef(subject)),
  ];
}

function table(scan: Scan, terminal: Terminal): string[] {
  const showOwner = scan.findings.some((finding) => ownersOf(finding).length > 0);
  const head = [
    "VERDICT",
    "SIZE",
    "FOR",
    ...(scan.sources.length > 1 ? ["SOURCE"] : []),
    ...(showOwner ? ["OWNER"] : []),
    "SUBJECT",
  ];
  const rows = scan.findings.map((finding) => ({ finding, cells: cells(finding, scan, showOwner) }));
  const widths = head.map((title, at) =>
    rows.reduce((most, row) => Math.max(most, row.cells[at]?.length ?? 0), title.length),
  );
  const pad = (row: string[]): string[] =>
    row.map((cell, at) => (at === row.length - 1 ? cell : cell.padEnd(widths[at] ?? 0)));
  const body = rows.flatMap(({ finding: { verdict, summary, nextStep, remedies }, cells: row }) => {
    const [word = "", ...rest] = pad(row);
    const remedy = mainRemedy(remedies);
    const notes = [summary, ...(nextStep ? [nextStep] : []), ...(remedy ? [`Remedy: ${remedy.title}`] : [])];
    const lines = notes.flatMap((note) => wrap(note, terminal.width - INDENT.length));
    return [
      [paint(LOOKS[verdict].colour, word, terminal), ...rest].join(GUTTER),
      ...lines.map((line) => INDENT + paint("dim", line, terminal)),
    ];
  });
  return [paint("bold", pad(head).join(GUTTER), terminal), ...body, ""];
}

function totals({ findings, sources, volumes }: Scan): string {
  const whole = sources.every(({ state }) => state === "ready");
  const read = `${whole ? "" : "what could be read: "}${count(volumes, "volume")}`;
  if (findings.length === 0) return `No findings in ${read}.`;
  const parts = FINDING_VERDICTS.flatMap((verdict) => {
    const n = findings.filter((finding) => finding.verdict === verdict).length;
    return n === 0 ? [] : count(n, LOOKS[verdict].word, verdict === "orphan" ? undefined : LOOKS[verdict].word);
  });
  const orphans = findings.filter(({ verdict }) => verdict === "orphan");
  const bytes = sumOfBytes(orphans);
  return `${listOf(parts)} in ${read}.${bytes > 0 ? ` The orphans take up ${formatBytes(bytes)}.` : ""}`;
}

export function findingsReport(scan: Scan, terminal: Terminal): string {
  return [...(scan.findings.length > 0 ? table(scan, terminal) : []), totals(scan), ""].join("\n");
}

/** What is out of a source's sight, and what it could not read, with the kinds that share a cause on one line. */
export function gapsReport({ id, kinds, clockAheadMs, scope }: SourceStatus): string[] {
  const byCause = new Map<string, string[]>();
  for (const { kind, state, reason = "", fix = "" } of kinds) {
    const cause = `${reason} ${fix}`.trim();
    if (state !== "complete" && state !== "out-of-scope") addUnder(byCause, cause, kind.split(".")[0] ?? kind);
  }
  const skew = describeClockSkew({ id, clockAheadMs });
  const unread = Array.from(byCause, ([cause, names]) =>
    printable(
      `${id}: ${names.length === kinds.length ? "not read" : `${listOf(names, 5)} not read in full`}. ${cause}`,
    ),
  );
  const ofScope = [scope?.summary || [], scope?.problems ?? []].flat().map((line) => printable(`${id}: ${line}`));
  return [...ofScope, ...unread, ...(skew ? [printable(`${skew}. Verdicts there go by the cluster's clock.`)] : [])];
}

const MOST_NAMES_SHOWN = 10;

/** What an export was warned of, and what was skipped in it. */
export function notesReport({ id, warnings = [], skipped = [] }: SourceStatus): string[] {
  const skips = skipped.flatMap(({ reason, command, count: all, names }) => {
    const shown = names.slice(0, MOST_NAMES_SHOWN);
    const more = all > shown.length ? [`  and ${formatNumber(all - shown.length)} more`] : [];
    const lead =
      all === 1 ? [`${id}: skipped ${shown[0]}. ${reason}`] : [`${id}: skipped ${formatNumber(all)}. ${reason}`];
    return [...lead, ...(command ? [command] : []), ...(all === 1 ? [] : shown.map((name) => `  ${name}`)), ...more];
  });
  return [...warnings.map((warning) => `${id}: warning: ${warning}`), ...skips].map(printable);
}
