import type { Inventory } from "@/server/inventory/inventory";
import { warningsAbout } from "@/server/inventory/links";
import { eventTime } from "@/server/model/kubernetes/cluster";
import { Snapshots } from "@/server/model/kubernetes/snapshots";
import {
  PersistentVolumes,
  reclaimPolicyOf,
  type Claim,
  type PersistentVolume,
} from "@/server/model/kubernetes/storage";
import { parseQuantity } from "@/server/model/quantity";
import { formatBytes, SECOND } from "@/server/model/words";

const LASTING_ERRORS = [
  // The CSI specification has the caller change its request, or give up, after these.
  /\bcode = (InvalidArgument|OutOfRange|Unimplemented) /,
  // A sidecar's own refusals of fields that cannot be edited, or of a driver that lacks the feature.
  /is less than the size \d+ for the source snapshot|modifies the mode of the source volume/,
  /CSI driver does not support|claim Selector is not supported|cannot find CSI PersistentVolumeSource/,
  // Only an admin of the cluster can make a class the default.
  /cannot find default snapshot class/,
];

/** Whether the sidecar would get the same answer however often it tried. */
export function cannotHeal(error: string | undefined): boolean {
  return LASTING_ERRORS.some((pattern) => pattern.test(error ?? ""));
}

/** An older error no longer counts once a newer one of the same kind differs. */
function lastingError(
  object: Claim | PersistentVolume,
  reason: string,
  inventory: Inventory,
  since = 0,
): string | null {
  const event = warningsAbout(inventory, object).find((each) => each.reason === reason);
  // Events are dated to the second.
  const counts = event && eventTime(event) + SECOND > since && cannotHeal(event.message);
  return counts ? `Waiting will not fix this: ${event.message}` : null;
}

/** Why a Pending claim can never be bound. The objects are asked first, since events may be unread. */
export function whyNeverBound(claim: Claim, inventory: Inventory): string | null {
  const { volumeName, dataSource, resources } = claim.spec;
  if (claim.status.phase !== "Pending") return null;
  if (claim.deletedAt !== null) return "It was deleted before it was bound.";
  const cluster = inventory.at(claim);
  if (volumeName) {
    const pv = cluster.get(PersistentVolumes, volumeName);
    const { namespace, name } = pv?.spec.claimRef ?? {};
    const taken = pv?.status.phase === "Bound" && (namespace !== claim.namespace || name !== claim.name);
    return taken ? `PV ${volumeName} has been bound to PVC ${namespace}/${name}.` : null;
  }
  if (dataSource?.kind === Snapshots.kind) {
    const least = parseQuantity(cluster.get(Snapshots, dataSource.name, claim.namespace)?.status.restoreSize) ?? 0;
    if ((parseQuantity(resources?.requests?.storage) ?? 0) < least)
      return `It asks for less than the ${formatBytes(least)} that snapshot ${dataSource.name} needs.`;
  }
  return lastingError(claim, "ProvisioningFailed", inventory);
}

/** Why the provisioner cannot delete a Released PV. An error from before `since` may have been mended. */
export function whyNeverReclaimed(pv: PersistentVolume, since: number, inventory: Inventory): string | null {
  const awaited = pv.status.phase === "Released" && pv.deletedAt === null && reclaimPolicyOf(pv) === "Delete";
  return awaited ? lastingError(pv, "VolumeFailedDelete", inventory, since) : null;
}
