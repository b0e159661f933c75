import type { AuditEntry } from "@/server/model/audit";
import { Claims } from "@/server/model/kubernetes/storage";
import { hasRoleAt, type Principal } from "@/server/model/principal";
import { refKey, type Ref } from "@/server/model/ref";
import { linkOfPageId, parsePageId } from "@/server/model/volume-address";
import { formatDuration, MINUTE } from "@/server/model/words";
import type { Db } from "@/server/store/connection";
import { entriesAbout, uidsByKey, type Subject } from "./audit-entries";
import { causesOf, type Cause } from "./causes";
import { eventsOf, inferredEvents, newestFirst, type SeenEvent } from "./events";
import { gapsIn, type Gap, type Stretch } from "./gaps";
import { startOf, volumeAt, volumesKnownAs } from "./records";
import { isClaim, isDisk, isPv, type SeenVolume } from "./seen-volume";

/** A volume that exists now. */
export interface LiveVolume {
  links: Ref[];
  /** The reference keys of those, and of the ones that it has lost. */
  keys: string[];
}

export interface HistoryRequest {
  /** A page id. */
  id: string;
  live?: LiveVolume;
  keepFor: number;
  now: number;
}

/** All that is known of one volume, as one principal may see it. */
export interface History {
  /** Absent for an export's volume, and for one that went before there was a timeline. */
  volume: SeenVolume | undefined;
  /** Newest first. */
  events: SeenEvent[];
  causes: Map<string, Cause>;
  /** Oldest first. */
  entries: AuditEntry[];
  gaps: Gap[];
}

/** A live volume goes by its UIDs, since an earlier one may have had its name. */
export async function recordOf(
  db: Db,
  principal: Principal,
  id: string,
  live?: LiveVolume,
): Promise<SeenVolume | undefined> {
  if (!live) return volumeAt(db, principal, id);
  const uids = live.links.flatMap(({ uid }) => uid ?? []);
  const found = await volumesKnownAs(db, principal, uids);
  // An export of a cluster that we also watch has the same UIDs, and is not what the record is of.
  const own = found.filter(({ links }) => links.some(({ source }) => source === live.links[0]?.source));
  return own.find(({ deletedAt }) => deletedAt === null) ?? own[0];
}

async function subjectOf(
  db: Db,
  principal: Principal,
  { id, live }: HistoryRequest,
  volume?: SeenVolume,
): Promise<Subject> {
  const { key, uid } = parsePageId(id);
  const links = [...(volume?.links ?? []), ...(live?.links ?? [])];
  const uids = uidsByKey(links, live?.keys ?? (volume ? [] : [key]));
  if (!volume && uid) uids.get(key)?.add(uid);
  const claimKeys = new Set([...uids.keys()].filter((each) => linkOfPageId(each).kind === Claims.kind));
  if (!volume) return { uids, claimKeys, since: -Infinity, until: Infinity };
  const namesakes = live ? [] : await volumesKnownAs(db, principal, links.filter(isClaim).map(refKey));
  const next = namesakes.map(startOf).findLast((start) => start > startOf(volume));
  // The act that makes a claim is on record a moment before the claim is.
  return { uids, claimKeys, since: startOf(volume) - MINUTE, until: (next ?? Infinity) - MINUTE };
}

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

async function gapsOf(
  db: Db,
  principal: Principal,
  volume: SeenVolume,
  events: readonly SeenEvent[],
  { keepFor, now }: HistoryRequest,
): Promise<Gap[]> {
  const { createdAt, firstSeenAt, pastWithheld } = volume;
  const seenFrom = pastWithheld ? (events.at(-1)?.at ?? now) : firstSeenAt;
  const keptFrom = now - keepFor;
  const gaps: Gap[] = [];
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
  for (const stretch of stretchesOf(volume, events, since)) {
    if (!hasRoleAt(principal, "viewer", stretch)) continue;
    const periods = await db.watchPeriod.findMany({ where: { source: stretch.source, until: { gte: stretch.since } } });
    gaps.push(...gapsIn(stretch, periods, now));
  }
  return gaps;
}

export async function readHistory(db: Db, principal: Principal, request: HistoryRequest): Promise<History> {
  const volume = await recordOf(db, principal, request.id, request.live);
  const entries = await entriesAbout(db, principal, await subjectOf(db, principal, request, volume));
  if (!volume) return { volume, events: [], causes: new Map(), entries, gaps: [] };
  const stored = (await eventsOf(db, principal, [volume.key])).sort(newestFirst);
  const createdSeenAt = stored.findLast(({ type }) => type === "created")?.at ?? null;
  const events = [...stored, ...inferredEvents(volume, createdSeenAt)].sort(newestFirst);
  const gaps = await gapsOf(db, principal, volume, events, request);
  return { volume, events, causes: causesOf(volume, events, entries), entries, gaps };
}
