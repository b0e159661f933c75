import { hasRoleAt, type Principal } from "@/server/model/principal";
import { TIMELINE_EVENT_TYPES, type TimelineEvent } from "@/server/model/timeline";
import { MINUTE, SECOND } from "@/server/model/words";
import { inBatches, type Db, type Prisma } from "@/server/store/connection";
import { reachOf } from "@/server/store/reach";
import { isClaim, isDisk, isPv, type SeenVolume } from "./seen-volume";

/** In the order in which things that share a time must have happened. `first-seen` is never stored. */
export const EVENT_TYPES = [
  "created",
  "first-seen",
  ...TIMELINE_EVENT_TYPES.filter((type) => type !== "created"),
] as const;
export type EventType = (typeof EVENT_TYPES)[number];

export type EventRow = Prisma.TimelineEventGetPayload<object>;

export interface SeenEvent extends Omit<TimelineEvent, "type"> {
  type: EventType;
  source: string;
  namespace: string | null;
  /** Set on what a volume's record proves, though nobody saw it happen. */
  inferred?: true;
}

/** What the API server calls a client that gave no name. */
const NAMELESS = "unknown";

/** The row is within the principal's limit. What is on its other side may not be. */
export function seenEvent({ event, ...row }: EventRow, principal: Principal): SeenEvent {
  const { other, manager, ...rest } = JSON.parse(event) as TimelineEvent;
  const isShown = other && (!other.namespace || hasRoleAt(principal, "viewer", other));
  return {
    ...rest,
    ...row,
    type: row.type as EventType,
    ...(isShown && { other }),
    ...(manager !== NAMELESS && { manager }),
  };
}

export async function eventsOf(db: Db, principal: Principal, keys: readonly string[]): Promise<SeenEvent[]> {
  const events: SeenEvent[] = [];
  for (const batch of inBatches(keys)) {
    const where = { volumeKey: { in: batch }, ...reachOf(principal, "viewer") };
    for (const row of await db.timelineEvent.findMany({ where })) events.push(seenEvent(row, principal));
  }
  return events;
}

/** For a volume whose creation is not among its events. `createdSeenAt` is the time of the earliest that is. */
export function inferredEvents(volume: SeenVolume, createdSeenAt: number | null): SeenEvent[] {
  const { key, links, createdAt, firstSeenAt, pastWithheld } = volume;
  // A later link may have been made before our eyes. The clocks of a cluster and a cloud differ a little.
  const wasSeen =
    createdSeenAt !== null && createdSeenAt <= Math.min(firstSeenAt + SECOND, (createdAt ?? Infinity) + MINUTE);
  const target = links.find(isClaim) ?? links.find(isPv) ?? links[0];
  if (wasSeen || pastWithheld || !target) return [];
  const { source, namespace = null } = isClaim(target) ? target : volume.place;
  const event = { volumeKey: key, target, source, namespace, inferred: true } as const;
  return [
    ...(createdAt === null ? [] : [{ ...event, id: `${target.uid}:created`, type: "created", at: createdAt } as const]),
    { ...event, id: `${target.uid}:first-seen`, type: "first-seen", at: firstSeenAt },
  ];
}

export function depthOf({ target }: Pick<SeenEvent, "target">): number {
  return isClaim(target) ? 0 : isPv(target) ? 1 : isDisk(target) ? 3 : 2;
}

/**
 * Of those that share a time, the order in which they must have happened: a claim is made before its PV, and goes
 * before its PV is released.
 */
export function rankOf(event: SeenEvent): number {
  const depth = depthOf(event);
  const isClaimGone = event.type === "deleted" && depth === 0;
  return isClaimGone ? EVENT_TYPES.indexOf("released") * 4 - 0.5 : EVENT_TYPES.indexOf(event.type) * 4 + depth;
}

export function newestFirst(a: SeenEvent, b: SeenEvent): number {
  return b.at - a.at || rankOf(b) - rankOf(a) || (a.id < b.id ? -1 : 1);
}
