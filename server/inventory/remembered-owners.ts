import { defineTopic, noteOn, type Note } from "@/server/model/notes";
import { hasOwners, type VolumeOwner } from "@/server/model/owner";
import type { Ref } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import type { Inventory, Probed } from "./inventory";
import { lastSeenKeys, watchedPlace } from "./last-seen";
import { lastMoveOf } from "./moves";
import { isScratch } from "./scratch";

/** An owner, with all that it takes to tell later whether its mark was removed or its object is merely gone. */
export interface OwnerReading extends VolumeOwner {
  from: Ref;
  /** Set when `from` is a workload, and only its pods had the name. */
  viaPods?: true;
}

interface RememberedOwner extends Omit<OwnerReading, "remembered"> {
  place: string;
  namespace: string | null;
}

export const RememberedOwners = defineTopic<RememberedOwner>("volume-owner");

/** The UID of each link that can outlive those above it. */
export function ownerKeys(volume: Volume): string[] {
  return [...new Set([...lastSeenKeys(volume), ...volume.disks.map(({ uid }) => uid)])];
}

export function rememberedOwnerOf(volume: Volume, inventory: Inventory): OwnerReading | undefined {
  const recall = (key: string): RememberedOwner | undefined => inventory.recall(RememberedOwners, key);
  const beforeMove = (): RememberedOwner | undefined => {
    const move = inventory.optional(() => lastMoveOf(volume, inventory));
    return move && recall(move.from.uid);
  };
  const note = ownerKeys(volume).map(recall).find(Boolean) ?? beforeMove();
  // A PV that is given to a claim of another namespace has changed hands.
  if (!note || (volume.claim && note.namespace !== null && note.namespace !== volume.namespace)) return undefined;
  return { name: note.name, from: note.from, ...(note.viaPods && { viaPods: true }), remembered: true };
}

/** What to remember or forget of a live volume. Nothing is forgotten on a read that was not complete. */
export function ownerNotes(volume: Volume, { value, gaps }: Probed<OwnerReading | null>, inventory: Inventory): Note[] {
  // A twin shares its disk with the volume that it shows.
  if (!hasOwners(inventory.settings.owners) || isScratch(volume.head) || (!value && gaps.length > 0)) return [];
  const { head, namespace, disks } = volume;
  return ownerKeys(volume).flatMap((key) => {
    const known = inventory.recall(RememberedOwners, key);
    if (!value) return known ? noteOn(RememberedOwners, key, null) : [];
    const { remembered, ...reading } = value;
    const disk = disks.find(({ uid }) => uid === key);
    return noteOn(RememberedOwners, key, {
      ...reading,
      place: disk ? watchedPlace(disk.source, inventory) : watchedPlace(head.source, inventory, namespace),
      namespace: remembered && known ? known.namespace : namespace,
    });
  });
}
