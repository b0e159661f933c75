import { backendOfObject, pvsOfBackendVolume } from "@/server/inventory/backends";
import { volumeOfRef } from "@/server/inventory/chains";
import { pvsOfDisk } from "@/server/inventory/disks/clusters";
import type { Inventory } from "@/server/inventory/inventory";
import { movedOn, wasMovedTo } from "@/server/inventory/moves";
import { isRetired } from "@/server/inventory/peers";
import { isScratch } from "@/server/inventory/scratch";
import { DiskCopies, Disks } from "@/server/model/cloud";
import { Namespaces } from "@/server/model/kubernetes/cluster";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { SnapshotContents, Snapshots } from "@/server/model/kubernetes/snapshots";
import { Attachments, Claims, PersistentVolumes } from "@/server/model/kubernetes/storage";
import { uniqueBy } from "@/server/model/lists";
import { kindId, type Ref } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { destroyedBy } from "../destruction";
import type { PlanDraft } from "../playbook";
import { volumeAmong } from "./name-owners";

const COPIES = [DiskCopies.id, Snapshots.id, SnapshotContents.id];

/** What may head the volumes that an object is part of, or holds. A lower link heads none while a PV stands on it. */
function linksBehind(ref: Ref, inventory: Inventory): readonly Ref[] {
  switch (kindId(ref)) {
    case Namespaces.id:
      return inventory.at(ref).list(Claims, ref.name);
    case Attachments.id: {
      const name = inventory.resolve(ref, Attachments)?.spec.source?.persistentVolumeName;
      return name ? [{ source: ref.source, kind: PersistentVolumes.kind, name }] : [];
    }
    case Disks.id: {
      const disk = inventory.resolve(ref, Disks);
      return disk ? [disk, ...pvsOfDisk(disk, inventory)] : [];
    }
    default: {
      const object = backendOfObject(ref, inventory.registry) && inventory.resolve<KubeObject>(ref);
      return object ? [object, ...pvsOfBackendVolume(inventory.at(object), object)] : [ref];
    }
  }
}

/** A run's own objects are nobody's data, and the data of a PV that a move has left lives on in the new one. */
export function holdsOwnersData({ head, claim, pv }: Volume, inventory: Inventory): boolean {
  const isOldCopy = !claim && pv !== undefined && wasMovedTo(movedOn(pv)?.to.name, pv, inventory);
  return !isScratch(head) && !isOldCopy;
}

/** For each step, the volumes whose data it destroys, lets a controller destroy, or orders to be purged. */
export function doomedVolumes(
  { steps, frees = [] }: Pick<PlanDraft, "steps" | "frees">,
  inventory: Inventory,
): Volume[][] {
  const destroyed = destroyedBy(steps, inventory);
  const found = steps.map(({ destroysData, takes, target, act }, i) => {
    const refs = [...(destroyed[i] ?? []), ...(takes ?? (destroysData && act?.type !== "manual" ? [target] : []))];
    if (refs.every((ref) => COPIES.includes(kindId(ref)))) return null;
    return refs.flatMap((ref) => linksBehind(ref, inventory)).flatMap((link) => volumeOfRef(link, inventory) ?? []);
  });
  // Where no act names a volume, as when an actor takes its disks along, what the plan frees does.
  const freed = frees.flatMap(
    ({ links }) =>
      volumeAmong(
        links.filter(({ source }) => !isRetired(source, inventory)),
        inventory,
      ) ?? [],
  );
  const named = new Set(found.flatMap((volumes) => (volumes ?? []).map(({ id }) => id)));
  const unnamed = freed.filter(({ id }) => !named.has(id));
  return found.map((volumes) =>
    uniqueBy(volumes ? [...volumes, ...(volumes.length > 0 ? unnamed : freed)] : [], ({ id }) => id).filter((volume) =>
      holdsOwnersData(volume, inventory),
    ),
  );
}
