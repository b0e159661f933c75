import { volumeOfPv } from "@/server/inventory/chains/kubernetes";
import type { Inventory } from "@/server/inventory/inventory";
import { visitOf } from "@/server/inventory/last-seen";
import { diskAttachmentsOf, isAttachmentOf } from "@/server/inventory/visit-traces";
import { isPartOf, type Visit } from "@/server/inventory/visits";
import { PersistentVolumes } from "@/server/model/kubernetes/storage";
import { kindId, type Ref } from "@/server/model/ref";
import type { Holder, Volume } from "@/server/model/volume";
import { machineHolderId } from "./clouds";
import { heldBy } from "./holder-source";

function heldForVisit(object: Ref, reason: string): Holder {
  return { ...heldBy(object, reason, { overrulable: false }), passing: true };
}

/** Any other pod on a twin uses the very same data. */
function twinHolders(visit: Visit, inventory: Inventory): Holder[] {
  return visit.objects.flatMap((ref) => {
    const twin = kindId(ref) === PersistentVolumes.id && inventory.resolve(ref, PersistentVolumes);
    if (!twin || !isPartOf(visit, twin)) return [];
    const stranger = volumeOfPv(twin, inventory).users.some(({ helper }) => !helper);
    return stranger
      ? heldBy(twin, "Unberth made it on the same disk to look inside, and another pod names its PVC.", {
          overrulable: false,
        })
      : heldForVisit(twin, "Unberth made it on the same disk to look inside, and removes it afterwards.");
  });
}

/** Adds what a visit holds, and marks those of `holders` that are only its traces. */
export function withVisit(holders: readonly Holder[], volume: Volume, inventory: Inventory): Holder[] {
  const helpers = volume.users.flatMap(({ ref, helper }) =>
    helper ? heldForVisit(ref, "It is Unberth's helper, and does not count as a use.") : [],
  );
  const visit = visitOf(volume, inventory);
  if (!visit && helpers.length === 0) return [...holders];
  const own = [...helpers, ...(visit ? twinHolders(visit, inventory) : [])];
  const traces = new Set([
    ...volume.attachments.flatMap((attachment) => (isAttachmentOf(visit, attachment) ? attachment.uid : [])),
    ...volume.disks.flatMap((disk) => diskAttachmentsOf(visit, disk, inventory).map(machineHolderId)),
  ]);
  const others = holders
    .filter(({ id }) => !own.some((each) => each.id === id))
    .map((holder): Holder =>
      traces.has(holder.id)
        ? {
            ...holder,
            reason: `${holder.reason} That is for Unberth's helper pod, and does not count as a use.`,
            passing: true,
          }
        : holder,
    );
  return [...own, ...others];
}
