import { ContentHistories } from "@/server/inventory/content-history";
import { DiskHistories } from "@/server/inventory/disks/history";
import { inspectionKeys, Inspections } from "@/server/inventory/inspections";
import type { Inventory } from "@/server/inventory/inventory";
import { KeptClaims, keptClaimKey, KeptPvs, missingClaimOf } from "@/server/inventory/kept-records";
import { lastSeenKeys, LastSeenNotes, watchedPlace } from "@/server/inventory/last-seen";
import { lapsedLeakNotes } from "@/server/inventory/leaked-pvs";
import { lapsedMoveNotes } from "@/server/inventory/move-notes";
import { OwnerQuestions, questionKeys } from "@/server/inventory/owner-questions";
import { PolicyQuarantines } from "@/server/inventory/quarantine";
import { KeptReadings } from "@/server/inventory/readings";
import { extensionsIn } from "@/server/inventory/registered";
import { RememberedLabels } from "@/server/inventory/remembered-labels";
import { ownerKeys, RememberedOwners } from "@/server/inventory/remembered-owners";
import { UnseenWrites } from "@/server/inventory/unseen-writes";
import { Visits } from "@/server/inventory/visits";
import { Disks } from "@/server/model/cloud";
import type { Fact, Kind } from "@/server/model/fact";
import { SnapshotContents } from "@/server/model/kubernetes/snapshots";
import { noteOn, type Note, type Topic } from "@/server/model/notes";
import type { Volume } from "@/server/model/volume";

type Placed = { place: string };

/**
 * Removals for the notes on things that are gone from sources that were read in full. A source that is unread or
 * disconnected keeps its history.
 */
export function lapsedNotes(readInFull: readonly string[], volumes: readonly Volume[], inventory: Inventory): Note[] {
  const unread = inventory.sources().filter(({ id, live }) => live && !readInFull.includes(id));
  // A source that reads only some namespaces cannot tell what has gone from the others.
  const placesOf = (source: string): string[] =>
    (inventory.source(source)?.namespaces ?? [undefined]).map((namespace) =>
      watchedPlace(source, inventory, namespace),
    );
  const places = new Set(readInFull.flatMap(placesOf));
  for (const place of unread.flatMap(({ id }) => placesOf(id))) places.delete(place);

  const all = <T extends Fact>(kind: Kind<T>): T[] =>
    inventory.sources(kind.system).flatMap(({ id }) => inventory.at(id).list(kind));
  const uidsOf = (kind: Kind): string[] => all(kind).map(({ uid }) => uid);
  const allBut = (topic: Topic<Placed | { about: Placed }>, keys: readonly string[]): Note[] => {
    const present = new Set(keys);
    return [...inventory.recallAll(topic)].flatMap(([key, note]) =>
      places.has("place" in note ? note.place : note.about.place) && !present.has(key) ? noteOn(topic, key, null) : [],
    );
  };
  const registered = extensionsIn(inventory.registry)
    .flatMap(({ rules }) => rules?.retention ?? [])
    .filter(({ alsoReads }) => !unread.some(({ system }) => system === alsoReads));
  // A kept manifest is dropped once its volume is whole again, since it would only grow out of date.
  const broken = volumes.flatMap(({ claim, pv }) => (claim && (!pv || pv.deletedAt !== null) ? claim.uid : []));
  const inRescue = volumes.flatMap(({ claim, pv, head: { source } }) => {
    const name = claim
      ? claim.deletedAt !== null && claim.spec.volumeName
      : pv && missingClaimOf(pv, inventory) && pv.name;
    return name ? keptClaimKey({ source, name }, inventory) : [];
  });
  // The disk of a namespace that is not read is no volume, and is still there.
  const unlisted = inventory.sources().some(({ namespaces }) => namespaces) ? uidsOf(Disks) : [];
  return [
    ...allBut(KeptPvs, broken),
    ...allBut(KeptClaims, inRescue),
    ...allBut(LastSeenNotes, [...volumes.flatMap(lastSeenKeys), ...unlisted]),
    ...allBut(KeptReadings, volumes.flatMap(lastSeenKeys)),
    ...allBut(Inspections, volumes.flatMap(inspectionKeys)),
    ...allBut(PolicyQuarantines, volumes.flatMap(lastSeenKeys)),
    ...allBut(Visits, volumes.flatMap(lastSeenKeys)),
    ...allBut(UnseenWrites, volumes.flatMap(lastSeenKeys)),
    ...allBut(RememberedLabels, volumes.flatMap(lastSeenKeys)),
    ...allBut(RememberedOwners, [...volumes.flatMap(ownerKeys), ...uidsOf(Disks)]),
    ...allBut(OwnerQuestions, [...volumes.flatMap((volume) => questionKeys(volume, inventory)), ...uidsOf(Disks)]),
    ...allBut(DiskHistories, uidsOf(Disks)),
    ...allBut(ContentHistories, uidsOf(SnapshotContents)),
    ...lapsedMoveNotes(inventory),
    ...lapsedLeakNotes(inventory),
    ...registered.flatMap((retention) => allBut(retention.topic, retention.keysInUse(all, inventory.registry))),
  ];
}
