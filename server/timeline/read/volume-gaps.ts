import { hasRoleAt, type Principal } from "@/server/model/principal";
import { LATEST_USES_KEPT } from "@/server/model/timeline";
import { formatDuration, MINUTE } from "@/server/model/words";
import type { Db } from "@/server/store/connection";
import type { EventType, SeenEvent } from "./events";
import { gapsIn, type Gap, type Stretch } from "./gaps";
import { startOf } from "./records";
import { isDisk, isPv, type SeenVolume } from "./seen-volume";

/** The first of these to be dropped. The first mount and the first attachment stay. */
const USES = ["unmounted", "detached"] as const;

/** An object keeps the time of these itself, so they have one even when we were not watching. */
const SELF_DATED = new Set<EventType>(["created", "bound", "released"]);

/** Its cluster speaks for it until it is a bare disk, and then its cloud does. */
function stretchesOf(volume: SeenVolume, events: readonly SeenEvent[], since: number): Stretch[] {
  const { place, links, hasLeft, deletedAt } = volume;
  const until = hasLeft ? (events[0]?.at ?? since) : deletedAt;
  const [pv, disk] = [links.findLast(isPv), links.findLast(isDisk)];
  const bareSince = events.find(({ type, target }) => type === "deleted" && target.uid === pv?.uid)?.at;
  if (!disk || bareSince === undefined) return [{ ...place, since, until }];
  return [
    { ...place, since, until: bareSince },
    { ...place, source: disk.source, since: Math.max(since, bareSince), until },
  ];
}

/** A volume that is used every few minutes would fill the timeline, so the recorder keeps only the ends of that. */
async function droppedUses(db: Db, { key }: SeenVolume, events: readonly SeenEvent[]): Promise<Gap[]> {
  const row = await db.volumeRecord.findUnique({ where: { key }, select: { state: true } });
  const { uses = {} } = JSON.parse(row?.state ?? "{}") as { uses?: Record<string, number> };
  const oldestKept = USES.flatMap((type) =>
    (uses[type] ?? 0) > LATEST_USES_KEPT
      ? (events.filter((event) => event.type === type)[LATEST_USES_KEPT - 1]?.at ?? [])
      : [],
  );
  const first = events.findLast(({ type }) => type === "first-mounted" || type === "mounted" || type === "attached");
  if (!first || oldestKept.length === 0) return [];
  const summary = `It was used more often than is listed. Only the first and the latest ${LATEST_USES_KEPT} mounts and attachments are kept.`;
  return [{ reason: "uses-dropped", since: first.at, until: Math.max(...oldestKept), summary }];
}

/** `events` are newest first. */
export async function gapsOf(
  db: Db,
  principal: Principal,
  volume: SeenVolume,
  events: readonly SeenEvent[],
  { keepFor, now }: { keepFor: number; now: number },
): Promise<Gap[]> {
  const { createdAt, firstSeenAt, pastWithheld } = volume;
  const seenFrom = pastWithheld ? (events.at(-1)?.at ?? now) : firstSeenAt;
  const keptFrom = now - keepFor;
  const gaps = await droppedUses(db, volume, events);
  const wasThereBefore = events.some(({ type }) => type === "first-seen");
  if (wasThereBefore && createdAt !== null && firstSeenAt - createdAt > MINUTE) {
    const summary = "Unberth had not seen this volume yet.";
    gaps.push({ reason: "before-first-seen", since: createdAt, until: firstSeenAt, summary });
  }
  if (seenFrom < keptFrom) {
    const summary = `Events are kept for ${formatDuration(keepFor)}, so those of this time are gone.`;
    gaps.push({ reason: "expired", since: seenFrom, until: keptFrom, summary });
  }
  // One that was made during a break has its own creation time, from before we saw it.
  const since = Math.max(keptFrom, wasThereBefore || pastWithheld ? seenFrom : Math.min(seenFrom, startOf(volume)));
  const sightings = events.flatMap(({ type, at, notBefore }) =>
    notBefore === undefined && !SELF_DATED.has(type) ? at : [],
  );
  for (const stretch of stretchesOf(volume, events, since)) {
    if (!hasRoleAt(principal, "viewer", stretch)) continue;
    const periods = await db.watchPeriod.findMany({ where: { source: stretch.source, until: { gte: stretch.since } } });
    gaps.push(...gapsIn(stretch, periods, [firstSeenAt, ...sightings], now));
  }
  return gaps;
}
