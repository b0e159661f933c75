import { pendingClonesOf, unreadySnapshotsOf } from "@/server/inventory/delete-blockers";
import type { Inventory } from "@/server/inventory/inventory";
import { CLAIM_PROTECTION, type Claim } from "@/server/model/kubernetes/storage";
import { describeRef } from "@/server/model/ref";
import { capitalize } from "@/server/model/words";
import { isGoing } from "../../bin/take-back";

/** What would keep the claim from going at once when it is deleted, or from being made again. Pods are apart. */
export function obstaclesToReplacing(claim: Claim, inventory: Inventory): string[] {
  const [cluster, name] = [inventory.at(claim), describeRef(claim)];
  if (isGoing(claim, inventory))
    return [`${capitalize(name)}, its namespace or the object in its ownerReference is being deleted.`];
  const copies = [
    ...unreadySnapshotsOf(cluster, claim).map(
      (snapshot) => `${capitalize(describeRef(snapshot))} of ${name} is not ready yet. Wait for it, or delete it.`,
    ),
    ...pendingClonesOf(cluster, claim).map(
      (clone) => `${capitalize(describeRef(clone))} is being cloned from ${name}. Wait for it, or delete it.`,
    ),
  ];
  // A copy in progress puts a finalizer of its own on the claim.
  if (copies.length > 0) return copies;
  return claim.finalizers
    .filter((finalizer) => finalizer !== CLAIM_PROTECTION)
    .map(
      (finalizer) =>
        `${capitalize(name)} has finalizer ${finalizer}. The PVC has to be deleted and made again, and that finalizer's controller would take this for a real delete. Have that controller remove its finalizer first.`,
    );
}
