import { identityIn } from "@/server/model/identity";
import { conditionOf, timeOf } from "@/server/model/kubernetes/object";
import type { Claim } from "@/server/model/kubernetes/storage";
import { defineTopic } from "@/server/model/notes";
import type { Ref } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import type { Inventory } from "./inventory";
import { hasUnseenPv } from "./scope";
import { hasLapsed, Visits, type Visit } from "./visits";

/** What we last saw of a volume. Only changes are written, so a volume that is in use costs no writes. */
export interface LastSeen {
  /** Where it was seen, as `watchedPlace` gives it. */
  place: string;
  state: "in-use" | "held" | "unwanted";
  /** When we last saw it go from having no user to having one. */
  usedFrom?: number;
  /** When we first saw it with no user, whether or not we saw one go. Absent while it is in use. */
  unusedFrom?: number;
  /** When we saw its last user go. */
  usedUntil: number | null;
  /** When we saw its last user or holder go. */
  wantedUntil: number | null;
  /** Set while it is attached with no user that we know, as when a person has mounted it. Then, when we saw that end. */
  attached?: true;
  attachedUntil?: number;
  lastWorkload: Ref | null;
  /** Set when it is kept under a claim's UID only because the PV was out of sight. */
  pvUnseen?: true;
  /** Under a PV: the claim that is bound to it, by which this is found if the PV goes out of sight. */
  claimUid?: string;
  /** For a backend's object: the name of the PV that stands on it, or last did. */
  lastPv?: string;
  /** And the claim of that PV. */
  lastClaim?: Ref;
}

export const LastSeenNotes = defineTopic<LastSeen>("sighting");

/** The PV outlives its claim, so its history tells who a Released PV belonged to. */
export function lastSeenKey({ pv, head }: Volume): string {
  return (pv ?? head).uid;
}

/** A backend's object outlives the PV in turn, and takes its history on. */
export function lastSeenKeys(volume: Volume): string[] {
  return [...new Set([lastSeenKey(volume), volume.backend?.uid ?? []].flat())];
}

/**
 * A source's id can be pointed at another cluster, whose reading says nothing of the first one's volumes. What is noted
 * of one namespace keeps its place when the source is given other namespaces.
 */
export function placeOfNotes(source: string, inventory: Inventory, namespace?: string | null): string {
  return identityIn(inventory.source(source)?.identity ?? source, [namespace]);
}

/** For what is learnt by watching: a source that reads only some namespaces vouches for each, and not for the cluster. */
export function watchedPlace(source: string, inventory: Inventory, namespace?: string | null): string {
  const place = placeOfNotes(source, inventory, namespace);
  return inventory.source(source)?.namespaces ? `${place}|${namespace ?? ""}` : place;
}

export function isAttached({ attachments, disks }: Volume): boolean {
  return attachments.length > 0 || disks.some((disk) => disk.attachments.length > 0);
}

export function visitOf(volume: Volume, inventory: Inventory): Visit | undefined {
  const visit = inventory.recall(Visits, lastSeenKey(volume));
  return visit && !visit.over && hasLapsed(visit, inventory) ? { ...visit, over: true } : visit;
}

/** What Kubernetes itself says, where it keeps the condition. Any pod counts there, a helper too. */
export function unusedSince(claim: Claim): number | null {
  const unused = conditionOf(claim, "Unused");
  return unused?.status === "True" ? timeOf(unused.lastTransitionTime) : null;
}

/** The keys that a claim's history had before its PV went out of sight. */
export function keysOfUnseenPv({ claim, pv }: Volume, inventory: Inventory): string[] {
  if (!claim || pv || !hasUnseenPv(inventory.at(claim), claim)) return [];
  const keys: string[] = [];
  for (const [key, { claimUid }] of inventory.recallAll(LastSeenNotes)) if (claimUid === claim.uid) keys.push(key);
  return keys;
}

function later(a: number | null | undefined, b: number | null | undefined): number | null {
  return Math.max(a ?? 0, b ?? 0) || null;
}

/** Some holders were out of sight with the PV. So a volume that was wanted before is taken to have been until now. */
function rejoined(withPv: LastSeen, withoutPv: LastSeen): LastSeen {
  const sawUseEnd = withPv.state === "in-use" && withoutPv.usedUntil !== null;
  return {
    ...withPv,
    state: withoutPv.state !== "unwanted" ? withoutPv.state : sawUseEnd ? "held" : withPv.state,
    usedUntil: later(withPv.usedUntil, withoutPv.usedUntil),
    wantedUntil: later(withPv.wantedUntil, withoutPv.wantedUntil),
    lastWorkload: withoutPv.lastWorkload ?? withPv.lastWorkload,
  };
}

/** One history, whether or not its PV has always been in sight. */
export function lastSeenOf(volume: Volume, inventory: Inventory): LastSeen | undefined {
  const own = inventory.recall(LastSeenNotes, lastSeenKey(volume));
  const withoutPv = seenWithoutPv(volume, inventory);
  if (withoutPv) return own ? rejoined(own, withoutPv) : withoutPv;
  const [earlierKey] = own?.pvUnseen ? [] : keysOfUnseenPv(volume, inventory);
  return earlierKey ? inventory.recall(LastSeenNotes, earlierKey) : own;
}

/** What was noted under a claim while its PV was out of sight. */
export function seenWithoutPv({ claim, pv }: Volume, inventory: Inventory): LastSeen | undefined {
  const seen = claim && pv && inventory.recall(LastSeenNotes, claim.uid);
  return seen?.pvUnseen ? seen : undefined;
}
