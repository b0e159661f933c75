import { isInUse, watchedHolders } from "@/server/holders/usage";
import { volumeOfRef } from "@/server/inventory/chains";
import type { Inventory } from "@/server/inventory/inventory";
import { ownerOfObject } from "@/server/inventory/object-owner";
import { standingOf } from "@/server/inventory/owner-questions";
import { ownerOf } from "@/server/inventory/volume-owner";
import { DiskCopies } from "@/server/model/cloud";
import { Snapshots } from "@/server/model/kubernetes/snapshots";
import type { NamedVolume } from "@/server/model/named-volume";
import { hasOwners } from "@/server/model/owner";
import { kindId, type Ref } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";

/** A live volume's note has what its holders say of its owner. An export has no notes, so they are asked here. */
export function ownerNameOf(volume: Volume, inventory: Inventory): string | undefined {
  const needsHolders = !inventory.source(volume.head.source)?.live && !isInUse(volume);
  return ownerOf(volume, inventory, needsHolders ? inventory.optional(() => watchedHolders(volume, inventory)) : [])
    ?.name;
}

/** The volume of the first of these links that is still there. A former claim's name may be another claim's by now. */
export function volumeAmong(links: readonly Ref[], inventory: Inventory): Volume | undefined {
  for (const link of links) {
    const volume = link.uid && inventory.source(link.source) ? volumeOfRef(link, inventory) : undefined;
    if (volume) return volume;
  }
  return undefined;
}

function ownerOfNamed({ links }: NamedVolume, inventory: Inventory): NamedVolume["owner"] {
  const copy = links.find((link) => [Snapshots.id, DiskCopies.id].includes(kindId(link)));
  if (copy) {
    const fact = inventory.resolve(copy);
    const name = fact && ownerOfObject(fact, inventory);
    return name === undefined ? undefined : { name };
  }
  const volume = volumeAmong(links, inventory);
  const name = volume && ownerNameOf(volume, inventory);
  return volume && name !== undefined ? { name, standing: standingOf(volume, inventory) } : undefined;
}

/** Puts on the record whose each volume is, and what its owner has said. One that cannot be read blocks nothing here. */
export function withOwners(volumes: NamedVolume[], inventory: Inventory): NamedVolume[] {
  if (!hasOwners(inventory.settings.owners)) return volumes;
  return volumes.map((volume) => ({ ...volume, owner: inventory.optional(() => ownerOfNamed(volume, inventory)) }));
}
