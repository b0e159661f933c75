import { backendOfObject } from "@/server/inventory/backends";
import { isBuiltInFinalizer } from "@/server/inventory/delete-blockers";
import type { Inventory } from "@/server/inventory/inventory";
import { ownerRef } from "@/server/inventory/owners";
import { OwnerProbes } from "@/server/model/kubernetes/cluster";
import type { KubeObject } from "@/server/model/kubernetes/object";
import { Pods } from "@/server/model/kubernetes/workloads";
import { describeRef, kindId, type Ref } from "@/server/model/ref";
import type { Holder } from "@/server/model/volume";
import { capitalize } from "@/server/model/words";
import { heldBy, type HolderSource } from "../holder-source";
import { objectsOf } from "../object-marks";

/** The snapshot controller puts these on every snapshot and content. */
const SNAPSHOT_FINALIZER = /^(group)?snapshot\.storage\.kubernetes\.io\//;

/**
 * `kubectl get all` prints no custom resources, and the garbage collector would soon have deleted what a gone one
 * owned. So an export with none of the owner's kind has left them out, whatever it is said to hold.
 */
function isLeftOutOfExport(owner: Ref, inventory: Inventory): boolean {
  const kind = inventory.kindOf(owner);
  if (!kind || !owner.group?.includes(".") || inventory.source(owner.source)?.live) return false;
  return inventory.optional(() => inventory.at(owner).list(kind)).length === 0;
}

function ownersOf(object: KubeObject, inventory: Inventory): Holder[] {
  return object.owners.flatMap((reference) => {
    const owner = ownerRef(inventory, object, reference);
    // Overruling a pod deletes it, which is only for one that has finished.
    const overrulable = kindId(owner) !== Pods.id;
    if (inventory.kindOf(owner) && !isLeftOutOfExport(owner, inventory))
      return inventory.resolve(owner)
        ? heldBy(owner, `${capitalize(describeRef(object))} has an ownerReference to it.`, { overrulable })
        : [];
    const probe = inventory.at(object).get(OwnerProbes, reference.uid);
    if (probe?.exists === false) return [];
    return heldBy(
      owner,
      `${capitalize(describeRef(object))} has an ownerReference to it${probe ? "" : ", and Unberth could not see whether it still exists"}.`,
    );
  });
}

function foreignFinalizersOf(object: KubeObject, { registry }: Inventory): Holder[] {
  const isOwn = (finalizer: string): boolean =>
    isBuiltInFinalizer(finalizer) ||
    SNAPSHOT_FINALIZER.test(finalizer) ||
    finalizer === backendOfObject(object, registry)?.finalizer;
  return object.finalizers
    .filter((finalizer) => !isOwn(finalizer))
    .map((finalizer) => ({
      id: `finalizer:${finalizer}`,
      title: `Finalizer ${finalizer}`,
      reason: `A controller put it on ${describeRef(object)}, and may still need the volume.`,
      overrulable: true,
    }));
}

/** Any operator at all shows its interest by an owner reference or a finalizer. */
export const owners: HolderSource = {
  id: "owners",
  holdsVolume: (volume, inventory) =>
    objectsOf(volume).flatMap((object) => [...ownersOf(object, inventory), ...foreignFinalizersOf(object, inventory)]),
  holdsSnapshot: (snapshot, { inventory }) => foreignFinalizersOf(snapshot, inventory),
};
