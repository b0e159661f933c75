import type { Finding } from "@/server/model/finding";
import { defineTopic } from "@/server/model/notes";
import { DAY } from "@/server/model/words";
import { PLACE_OF, type PlaceName } from "./finding-place";
import { addTo, emptySum, sumOf, type Sum } from "./tally";
import type { Viewer } from "./viewer";

/** By day, as `2026-12-26`: what the orphans of each source came to. */
export const WasteSamples = defineTopic<Record<string, Sum>>("waste-sample");

const TREND_DAYS = 90;

export interface WasteGroup extends Sum {
  /** Null for orphans that have no such thing. */
  name: string | null;
  /** How many of them have no price, and so are missing from `monthlyCost`. */
  unpriced: number;
}

export interface TrendPoint extends Sum {
  day: string;
  /** False before sampling began, where all we can count is the orphans that are still there. */
  sampled: boolean;
}

export function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

export function wasteOf(viewer: Viewer, verdict: Finding["verdict"] = "orphan"): Finding[] {
  return viewer.findings().filter((finding) => finding.verdict === verdict);
}

/** Dearest first, then largest. */
export function wasteBy(place: PlaceName, orphans: readonly Finding[], viewer: Viewer): WasteGroup[] {
  const groups = new Map<string | null, WasteGroup>();
  for (const finding of orphans) {
    const name = PLACE_OF[place](finding, viewer);
    const group = groups.get(name) ?? { name, unpriced: 0, ...emptySum() };
    groups.set(name, group);
    addTo(group, finding.bytes, finding.monthlyCost);
    if (finding.monthlyCost === null) group.unpriced++;
  }
  return [...groups.values()].sort((a, b) => (b.monthlyCost ?? 0) - (a.monthlyCost ?? 0) || b.bytes - a.bytes);
}

/** What these orphans came to at each time asked for, which must be in rising order. */
function growthOf(orphans: readonly Finding[]): (time: number) => Sum {
  const latestFirst = orphans.filter(({ since }) => since !== null).sort((a, b) => (b.since ?? 0) - (a.since ?? 0));
  const sum = emptySum();
  return (time) => {
    for (let next = latestFirst.at(-1); next && (next.since ?? 0) <= time; next = latestFirst.at(-1)) {
      addTo(sum, next.bytes, next.monthlyCost);
      latestFirst.pop();
    }
    return { ...sum };
  };
}

function totalOf(sums: readonly Sum[]): Sum {
  return { ...sumOf(sums), count: sums.reduce((all, { count }) => all + count, 0) };
}

/** A day on which the server did not run has no point. Someone limited to namespaces gets no samples. */
export function wasteTrend(orphans: readonly Finding[], viewer: Viewer, now: number): TrendPoint[] {
  const inventory = viewer.inventoryService.inventory();
  const samples = new Map<string, Sum[]>();
  const isChosen = (source: string): boolean => viewer.only?.has(source) ?? true;
  for (const [day, bySource] of inventory.recallAll(WasteSamples)) {
    const seen = Object.entries(bySource).flatMap(([source, sum]) =>
      viewer.sees({ source }) && isChosen(source) ? sum : [],
    );
    if (seen.length > 0) samples.set(day, seen);
  }
  // Only live sources are sampled, and an export's orphans would otherwise all seem to have come today.
  // So would a cluster's leaked disks, which are sampled with the rest of their cloud account.
  const unsampled = new Set(inventory.sources().flatMap(({ id, live }) => (live && isChosen(id) ? [] : id)));
  const [all, others] = [growthOf(orphans), growthOf(orphans.filter(({ subject }) => unsampled.has(subject.source)))];
  const [first = ""] = [...samples.keys(), dayOf(now)].sort();
  return Array.from({ length: TREND_DAYS }, (_, i) => now - (TREND_DAYS - 1 - i) * DAY).flatMap(
    (time): TrendPoint[] => {
      const [day, sample] = [dayOf(time), samples.get(dayOf(time))];
      if (time === now) return [{ day, sampled: true, ...sumOf(orphans) }];
      if (day < first) return [{ day, sampled: false, ...all(time) }];
      return sample ? [{ day, sampled: true, ...totalOf([...sample, others(time)]) }] : [];
    },
  );
}
