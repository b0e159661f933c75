import { sqltag, type Sql } from "@prisma/client/runtime/client";
import { addUnder } from "@/server/model/lists";
import type { Page } from "@/server/model/page";
import type { Principal } from "@/server/model/principal";
import type { Db } from "@/server/store/connection";
import { actsAround } from "./audit-entries";
import { causesOf, type Cause } from "./causes";
import { eventItem, type EventItem } from "./event-item";
import { eventsOf, newestFirst, seenEvent, type EventRow, type SeenEvent } from "./events";
import { volumesByKey } from "./records";
import { volumeNames, type SeenVolume, type VolumeNames } from "./seen-volume";
import { selectEvents, type EventFilter, type Selection } from "./select-events";
import { allOf } from "./sql";

/** A page that no index can answer reads at most this many events, so it takes no longer on a long timeline. */
export const SCAN_WINDOW = 50_000;
const MOST_COUNTED = 10_000;

export interface ListedEvent extends EventItem {
  volume: VolumeNames;
}

export interface EventPage extends Page<ListedEvent> {
  /** False when `total` is only a floor. */
  totalIsExact: boolean;
  /** Set when the page is short because the search stopped at this time. `nextCursor` goes on from there. */
  searchedBackTo: number | null;
}

/** From the later to the earlier, both included. */
interface Span {
  top: number;
  floor: number | null;
}

async function spanFrom(db: Db, { isIndexed }: Selection, top: number, from: number | undefined): Promise<Span> {
  if (isIndexed) return { top, floor: null };
  const where = { at: { lte: top, gte: from } };
  const last = await db.timelineEvent.findFirst({
    where,
    orderBy: { at: "desc" },
    skip: SCAN_WINDOW,
    select: { at: true },
  });
  return { top, floor: last?.at ?? null };
}

function within({ where, inferred }: Selection, { top, floor }: Span): { from: Sql; inferred: SeenEvent[] } {
  return {
    from: sqltag`FROM "TimelineEvent" e WHERE ${allOf([sqltag`e."at" <= ${top}`, floor !== null && sqltag`e."at" >= ${floor}`, where])}`,
    inferred: inferred.filter(({ at }) => at <= top && at >= (floor ?? -Infinity)),
  };
}

async function totalOf(db: Db, selection: Selection, span: Span): Promise<Pick<EventPage, "total" | "totalIsExact">> {
  const { from, inferred } = within(selection, span);
  const [counted] = await db.$queryRaw<{ n: bigint }[]>(
    sqltag`SELECT COUNT(*) AS n FROM (SELECT 1 AS one ${from} LIMIT ${MOST_COUNTED}) counted`,
  );
  const stored = Number(counted?.n);
  return {
    total: stored + inferred.length,
    totalIsExact: span.floor === null && stored < MOST_COUNTED && !selection.couldInferMore,
  };
}

/** At least the newest `wanted`. Those that share the last one's time all come, since only here can they be ordered. */
async function newest(
  db: Db,
  principal: Principal,
  selection: Selection,
  span: Span,
  wanted: number,
): Promise<SeenEvent[]> {
  const [last] = await db.$queryRaw<{ at: number }[]>(
    sqltag`SELECT e."at" ${within(selection, span).from} ORDER BY e."at" DESC LIMIT 1 OFFSET ${wanted - 1}`,
  );
  const { from, inferred } = within(selection, { ...span, floor: last?.at ?? span.floor });
  const rows = await db.$queryRaw<EventRow[]>(sqltag`SELECT e.* ${from}`);
  return [...rows.map((row) => seenEvent(row, principal)), ...inferred].sort(newestFirst);
}

/** Most volumes were never touched by a run, and cost one look at an index here. */
async function causesIn(db: Db, principal: Principal, volumes: SeenVolume[]): Promise<Map<string, Cause>> {
  const links = volumes.flatMap((volume) => volume.links);
  const actsOn = await actsAround(db, principal, links);
  const touched = volumes.filter((volume) => volume.links.some((link) => actsOn(link).length > 0));
  const events = new Map<string, SeenEvent[]>();
  const touchedKeys = touched.map(({ key }) => key);
  for (const event of await eventsOf(db, principal, touchedKeys)) addUnder(events, event.volumeKey, event);
  return new Map(
    touched.flatMap((volume) => {
      const entries = [...new Set(volume.links.flatMap(actsOn))];
      return [...causesOf(volume, events.get(volume.key) ?? [], entries)];
    }),
  );
}

async function listed(db: Db, principal: Principal, events: SeenEvent[]): Promise<ListedEvent[]> {
  const keys = events.map(({ volumeKey }) => volumeKey);
  const volumes = await volumesByKey(db, principal, keys);
  const names = new Map(volumes.map((volume) => [volume.key, volumeNames(volume)]));
  const causes = await causesIn(db, principal, volumes);
  return events.flatMap((event) => {
    const volume = names.get(event.volumeKey);
    return volume ? { ...eventItem(event, causes.get(event.id)), volume } : [];
  });
}

/** Newest first. A cursor is the time that its page starts at, and how many events of that time came before. */
export async function listEvents(
  db: Db,
  principal: Principal,
  { limit, cursor, ...filter }: EventFilter & { limit: number; cursor?: string },
): Promise<EventPage> {
  const selection = await selectEvents(db, principal, filter);
  const whole = await spanFrom(db, selection, filter.to ?? Number.MAX_SAFE_INTEGER, filter.from);
  const [top = whole.top, passed = 0] = cursor?.split("-").map(Number) ?? [];
  const span = cursor ? await spanFrom(db, selection, top, filter.from) : whole;
  const events = await newest(db, principal, selection, span, passed + limit + 1);
  const next = events[passed + limit];
  const onward = next && `${next.at}-${passed + limit - events.findIndex(({ at }) => at === next.at)}`;
  return {
    items: await listed(db, principal, events.slice(passed, passed + limit)),
    ...(await totalOf(db, selection, whole)),
    nextCursor: onward ?? (span.floor === null ? null : `${span.floor - 1}-0`),
    searchedBackTo: next ? null : span.floor,
  };
}
