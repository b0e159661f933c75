import type { AuditEntry } from "@/server/model/audit";
import { Claims } from "@/server/model/kubernetes/storage";
import type { Principal } from "@/server/model/principal";
import { refKey, type Ref } from "@/server/model/ref";
import { linkOfPageId, parsePageId } from "@/server/model/volume-address";
import { MINUTE } from "@/server/model/words";
import type { Db } from "@/server/store/connection";
import { entriesAbout, uidsByKey, type Subject } from "./audit-entries";
import { causesOf, type Cause } from "./causes";
import { eventsOf, inferredEvents, newestFirst, type SeenEvent } from "./events";
import type { Gap } from "./gaps";
import { startOf, volumeAt, volumesKnownAs } from "./records";
import { isClaim, type SeenVolume } from "./seen-volume";
import { gapsOf } from "./volume-gaps";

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
