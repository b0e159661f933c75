import { defineTopic } from "@/server/model/notes";
import { HOUR } from "@/server/model/words";
import type { Inventory } from "./inventory";

/** A restart or a short outage is no break: an hour in a grace period of a day, and as much less in a shorter one. */
const LONGEST_PAUSE_MS = HOUR;
const PAUSE_SHARE = 1 / 24;
const MOST_PAUSES = 32;

type Pause = [from: number, to: number];

/** When the reading of a place began, and the times since then when something there went unread. */
export interface WatchSpan {
  since: number;
  /** Oldest first. The first release recorded none. */
  pauses?: Pause[];
  /** Up to this time it was kept by the first release, and may hide pauses of up to an hour. */
  roughUntil?: number;
}

/** By what could not be read: since when. */
export type Unread = Record<string, number>;

/** What all replicas and their forerunners have read of a place, up to when that was last confirmed. */
export interface Watch extends WatchSpan {
  until: number;
  /** Whoever comes to read one of these makes a pause of the time when nobody did. */
  unread?: Unread;
}

/** This process's own reading of a place. It starts over whenever it comes to read something more. */
export interface Reading {
  since: number;
  unread: Unread;
}

/** By place, as `watchedPlace` gives it. */
export const Watches = defineTopic<Watch>("watch");

/** The places that this process is reading now. Never stored, and with no end, so verdicts need no heartbeat. */
export const OpenWatches = defineTopic<WatchSpan>("open-watch");

export function readingAfter(before: Reading | undefined, unread: readonly string[], now: number): Reading {
  const readsNoMore = before && Object.keys(before.unread).every((what) => unread.includes(what));
  return {
    since: readsNoMore ? before.since : now,
    unread: Object.fromEntries(unread.map((what) => [what, before?.unread[what] ?? now])),
  };
}

/** The record with one process's reading added. That fills any pause which another replica took for everyone's. */
export function continued(watch: Watch | undefined, reading: Reading, now: number): Watch {
  if (!watch) return { since: reading.since, until: now, pauses: [], unread: reading.unread };
  const regained = Object.entries(watch.unread ?? {}).flatMap(([what, at]) => (what in reading.unread ? [] : at));
  const lostAt = Math.min(watch.until, ...regained);
  const earlier = watch.pauses ?? [];
  const latest: Pause = [Math.min(lostAt, ...earlier.flatMap(([from, to]) => (to >= lostAt ? from : []))), Infinity];
  const pauses = [...earlier.filter(([, to]) => to < lostAt), latest]
    .map(([from, to]): Pause => [from, Math.min(to, reading.since)])
    .filter(([from, to]) => from < to);
  const cut = pauses.findLastIndex(([from, to], i) => to - from > LONGEST_PAUSE_MS || i < pauses.length - MOST_PAUSES);
  const roughUntil = watch.pauses ? watch.roughUntil : watch.until;
  const unread = Object.entries(reading.unread).map(([what, at]) => [what, Math.min(at, watch.unread?.[what] ?? at)]);
  return {
    since: Math.min(Math.max(watch.since, pauses[cut]?.[1] ?? 0), reading.since),
    until: now,
    pauses: pauses.slice(cut + 1),
    unread: Object.fromEntries(unread) as Unread,
    ...(roughUntil !== undefined && { roughUntil }),
  };
}

/** Up to now. Undefined where nobody has read the place, or not for longer than `longestPause`. */
function spanOf(place: string, longestPause: number, inventory: Inventory): WatchSpan | undefined {
  const open = inventory.recall(OpenWatches, place);
  if (open) return open;
  const watch = inventory.recall(Watches, place);
  if (!watch || inventory.now - watch.until > longestPause) return undefined;
  const { since, until, pauses, roughUntil } = watch;
  return { since, pauses: [...(pauses ?? []), [until, inventory.now]], roughUntil: pauses ? roughUntil : until };
}

/** Whether the latest reading of a place had begun by `time`. */
export function hadWatchBegun(place: string, time: number, inventory: Inventory): boolean {
  const watch = inventory.recall(OpenWatches, place) ?? inventory.recall(Watches, place);
  return watch !== undefined && watch.since <= time;
}

export interface Watched {
  /** As long ago as the time that was watched since the last break. Pauses do not count. */
  since: number;
  isUnbroken: boolean;
}

/** How much of the time from `time` until now a place was watched. Null unless it still is. */
export function watchedAfter(place: string, time: number, inventory: Inventory): Watched | null {
  const longestPause = Math.min(LONGEST_PAUSE_MS, inventory.settings.graceMs * PAUSE_SHARE);
  const span = spanOf(place, longestPause, inventory);
  if (!span) return null;
  const start = Math.max(time, span.since, longestPause < LONGEST_PAUSE_MS ? (span.roughUntil ?? 0) : 0);
  const later = (span.pauses ?? []).flatMap(([from, to]): Pause[] => (to > start ? [[Math.max(from, start), to]] : []));
  let watched: Watched = { since: time, isUnbroken: true };
  for (const [from, to] of [[time, start] satisfies Pause, ...later])
    watched =
      to - from > longestPause ? { since: to, isUnbroken: false } : { ...watched, since: watched.since + to - from };
  return watched;
}
