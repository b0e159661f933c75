import { plus, type Amount } from "./amount";

/** Stands for no owner in a metric or a spreadsheet. No label can have this value. */
export const NO_OWNER = "(none)";

/** What one owner has in one namespace of a source. */
export interface SampleLine {
  namespace: string | null;
  /** For a safety copy in a cloud: the cluster in which whoever sees it needs a role too. */
  cluster: string | null;
  owner: string | null;
  volumes: Amount;
  waste: Amount;
}

/** The samples of one source on some days of one month, added up. */
export interface Samples {
  /** Days of the month, from 1. */
  days: number[];
  /** Those on which something could not be read that may have kept an orphan from being found. */
  partialDays: number[];
  lines: SampleLine[];
}

export interface MonthOfSamples {
  earlier: Samples;
  /** Of one day. */
  latest: Samples;
}

const NO_SAMPLES: Samples = { days: [], partialDays: [], lines: [] };

/** One line for each place and owner. */
export function mergeLines(lines: Iterable<SampleLine>): SampleLine[] {
  const merged = new Map<string, SampleLine>();
  for (const line of lines) {
    const key = JSON.stringify([line.namespace, line.cluster, line.owner]);
    const sum = merged.get(key);
    merged.set(
      key,
      sum ? { ...line, volumes: plus(sum.volumes, line.volumes), waste: plus(sum.waste, line.waste) } : line,
    );
  }
  return [...merged.values()];
}

export function allSamplesOf({ earlier, latest }: MonthOfSamples): Samples {
  return {
    days: [...earlier.days, ...latest.days],
    partialDays: [...earlier.partialDays, ...latest.partialDays],
    lines: mergeLines([...earlier.lines, ...latest.lines]),
  };
}

/** A day's last sample stands, unless it is partial and an earlier one was not. A day that is over never changes. */
export function withSample(month: MonthOfSamples | undefined, sample: Samples): MonthOfSamples {
  if (!month) return { earlier: NO_SAMPLES, latest: sample };
  const [[day = 0], [latestDay = 0]] = [sample.days, month.latest.days];
  if (day > latestDay) return { earlier: allSamplesOf(month), latest: sample };
  const isWorse = sample.partialDays.length > month.latest.partialDays.length;
  return day < latestDay || isWorse ? month : { ...month, latest: sample };
}
