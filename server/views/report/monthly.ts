import { amountOf, dividedBy, NO_AMOUNT, plus, type Amount } from "@/server/model/amount";
import { daysIn, monthOf } from "@/server/model/month";
import { allSamplesOf, withSample, type MonthOfSamples, type Samples } from "@/server/model/owner-sample";
import type { StorageResult } from "@/server/runs/results/result";
import type { Viewer } from "../viewer";
import { presentSamples } from "./sample";

/** The average of the days that were sampled. */
export interface Average extends Amount {
  /** What those days cost together, each as one day's share of the month. Other days add nothing. */
  accruedCost: number | null;
}

export interface ReportFigures {
  /** Both are null in a month that has no samples. */
  capacity: Average | null;
  waste: Average | null;
  saved: Amount;
}

export interface OwnerRow extends ReportFigures {
  /** Null for what has no owner. */
  owner: string | null;
  /** The fewest of any source in which it had something. */
  daysSampled: number;
}

export interface SourceCoverage {
  source: string;
  daysSampled: number;
  /** Of those, the days on which it could not be read in full. */
  partialDays: number;
  /** False for an export, which counts once, as today's sample. */
  live: boolean;
}

export interface MonthlyReport {
  month: string;
  daysInMonth: number;
  /** Today included. */
  daysSoFar: number;
  /** On which any source was sampled. */
  daysSampled: number;
  sources: SourceCoverage[];
  /** Dearest first, then largest. */
  rows: OwnerRow[];
  totals: ReportFigures;
}

export interface ReportInput {
  month: string;
  now: number;
  stored: ReadonlyMap<string, MonthOfSamples>;
  /** What the runs that ended in the month saved. */
  saved: readonly StorageResult[];
}

/** Samples are kept by source, so a cluster's report leaves its disks with no PV to their cloud account's. */
function isChosen({ only }: Viewer, source: string): boolean {
  return only?.has(source) ?? true;
}

/** What is stored, as far as this person may see it, and in the present month what is there now as today's sample. */
function samplesSeenBy(viewer: Viewer, { month, now, stored }: ReportInput): Map<string, Samples> {
  const months = new Map([...stored].filter(([source]) => viewer.knowsOf(source) && isChosen(viewer, source)));
  if (month === monthOf(now))
    for (const [source, sample] of presentSamples(viewer, now))
      if (isChosen(viewer, source) && (sample.storable || !months.has(source)))
        months.set(source, withSample(months.get(source), sample));
  return new Map(
    [...months].map(([source, samples]) => {
      const all = allSamplesOf(samples);
      const lines = all.lines.filter(
        ({ namespace, cluster }) =>
          viewer.sees({ source, namespace }) && (!cluster || viewer.sees({ source: cluster, namespace })),
      );
      return [source, { ...all, lines }];
    }),
  );
}

/** Adds up the lines of one owner, or of all. */
class Totals {
  daysSampled = Infinity;
  saved = NO_AMOUNT;
  private readonly average = { volumes: NO_AMOUNT, waste: NO_AMOUNT };
  private readonly sum = { volumes: NO_AMOUNT, waste: NO_AMOUNT };

  /** Each source is averaged over its own days, so that one that was unread for a week does not seem to have shrunk. */
  add(line: Record<"volumes" | "waste", Amount>, days: number): void {
    this.daysSampled = Math.min(this.daysSampled, days);
    for (const part of ["volumes", "waste"] as const) {
      this.average[part] = plus(this.average[part], dividedBy(line[part], days));
      this.sum[part] = plus(this.sum[part], line[part]);
    }
  }

  figures(daysInMonth: number, isSampled: boolean): ReportFigures {
    const averageOf = (part: "volumes" | "waste"): Average | null => {
      const accruedCost = dividedBy(withCost(this.sum[part]), daysInMonth).monthlyCost;
      return isSampled ? { ...withCost(this.average[part]), accruedCost } : null;
    };
    return { capacity: averageOf("volumes"), waste: averageOf("waste"), saved: withCost(this.saved) };
  }
}

/** Nothing costs nothing. What has no price does not. */
function withCost(amount: Amount): Amount {
  return amount.count === 0 ? { ...amount, monthlyCost: 0 } : amount;
}

function dearestFirst(a: OwnerRow, b: OwnerRow): number {
  return (
    (b.capacity?.monthlyCost ?? 0) - (a.capacity?.monthlyCost ?? 0) ||
    (b.capacity?.bytes ?? 0) - (a.capacity?.bytes ?? 0) ||
    b.saved.bytes - a.saved.bytes ||
    (a.owner ?? "").localeCompare(b.owner ?? "")
  );
}

export function monthlyReport(viewer: Viewer, input: ReportInput): MonthlyReport {
  const { month, now } = input;
  const samples = samplesSeenBy(viewer, input);
  const [all, byOwner] = [new Totals(), new Map<string | null, Totals>()];
  const totalsFor = (owner: string | null): Totals[] => {
    const own = byOwner.get(owner) ?? new Totals();
    byOwner.set(owner, own);
    return [own, all];
  };
  for (const { days, lines } of samples.values())
    for (const line of lines) for (const totals of totalsFor(line.owner)) totals.add(line, days.length);
  for (const storage of input.saved)
    for (const totals of totalsFor(storage.owner ?? null)) totals.saved = plus(totals.saved, amountOf(storage));

  const [daysInMonth, isPresent] = [daysIn(month), month === monthOf(now)];
  const daysSampled = new Set([...samples.values()].flatMap(({ days }) => days)).size;
  const liveness = new Map(
    isPresent
      ? viewer
          .sources()
          .filter(({ id }) => isChosen(viewer, id))
          .map(({ id, live }) => [id, live])
      : [],
  );
  return {
    month,
    daysInMonth,
    daysSoFar: isPresent ? new Date(now).getUTCDate() : daysInMonth,
    daysSampled,
    sources: [...new Set([...liveness.keys(), ...samples.keys()])].sort().map((source) => ({
      source,
      daysSampled: samples.get(source)?.days.length ?? 0,
      partialDays: samples.get(source)?.partialDays.length ?? 0,
      live: liveness.get(source) ?? true,
    })),
    rows: Array.from(byOwner, ([owner, totals]) => ({
      owner,
      daysSampled: Math.min(totals.daysSampled, daysSampled),
      ...totals.figures(daysInMonth, daysSampled > 0),
    })).sort(dearestFirst),
    totals: all.figures(daysInMonth, daysSampled > 0),
  };
}
