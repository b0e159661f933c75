import { identityIn } from "@/server/model/identity";
import { WATCH_NOTED_EVERY_MS } from "@/server/model/timeline";
import type { Prisma } from "@/server/store/connection";

export type PeriodRow = Prisma.WatchPeriodGetPayload<object>;

/** A stretch of a volume's life of which the timeline says nothing, or not all. */
export interface Gap {
  reason: "before-first-seen" | "not-watching" | "expired" | "uses-dropped";
  since: number;
  /** Null while it goes on. */
  until: number | null;
  summary: string;
}

/** While one source spoke for a volume. */
export interface Stretch {
  source: string;
  namespace: string | null;
  since: number;
  /** Null while it still does. */
  until: number | null;
}

/** A period that is going on is noted only now and then, and a note may be late. */
const STILL_WATCHING_MS = 3 * WATCH_NOTED_EVERY_MS;

/** The periods that had the volume in sight: its namespace was read, and the source still led to its cluster. */
function covering(periods: readonly PeriodRow[], { source, namespace, since }: Stretch): PeriodRow[] {
  const inScope = periods
    .filter((period) => period.source === source && period.until >= since)
    .filter(({ namespaces }) => !namespaces || !namespace || (JSON.parse(namespaces) as string[]).includes(namespace))
    .sort((a, b) => a.since - b.since);
  const placeOf = ({ identity }: PeriodRow): string | null => identity && identityIn(identity, [namespace]);
  const home = inScope[0] && placeOf(inScope[0]);
  // One who reads only some namespaces knows the cluster by another identity, so only like is compared with like.
  return inScope.filter((period) => !period.namespaces !== !inScope[0]?.namespaces || placeOf(period) === home);
}

/** A crash loses the end of a period. `sightings` are times at which we were still watching, since we saw the volume. */
export function gapsIn(
  stretch: Stretch,
  periods: readonly PeriodRow[],
  sightings: readonly number[],
  now: number,
): Gap[] {
  const end = stretch.until ?? now;
  const gaps: Gap[] = [];
  const add = (noted: number, until: number | null): void => {
    const since = Math.max(
      noted,
      ...sightings.filter((at) => at < Math.min(until ?? Infinity, noted + STILL_WATCHING_MS)),
    );
    const summary = `Unberth ${until === null ? "is" : "was"} not watching ${stretch.source}.`;
    gaps.push({ reason: "not-watching", since, until, summary });
  };
  let watchedUntil = stretch.since;
  for (const { since, until } of covering(periods, stretch)) {
    if (watchedUntil >= end) break;
    if (since > watchedUntil) add(watchedUntil, Math.min(since, end));
    watchedUntil = Math.max(watchedUntil, until);
  }
  if (end - watchedUntil > STILL_WATCHING_MS) add(watchedUntil, stretch.until);
  return gaps;
}
