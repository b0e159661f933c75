import type { Scope } from "@/server/inventory/inventory";
import { warningsAbout } from "@/server/inventory/links";
import { topOwner } from "@/server/inventory/owners";
import { provisionerAskedFor, SELECTED_NODE } from "@/server/model/kubernetes/binding";
import { Warnings } from "@/server/model/kubernetes/cluster";
import { Claims, StorageClasses, type Claim } from "@/server/model/kubernetes/storage";
import { claimNamesOf, Pods, type Pod } from "@/server/model/kubernetes/workloads";
import { refKey } from "@/server/model/ref";
import type { ObjectRule } from "../../rule";
import { blocked } from "../blocked";

function waitsForScheduler(claim: Claim, cluster: Scope): boolean {
  const { volumeName, storageClassName } = claim.spec;
  if (claim.status.phase !== "Pending" || claim.deletedAt !== null) return false;
  if (volumeName || !storageClassName || SELECTED_NODE in claim.annotations) return false;
  if (cluster.hasRead(StorageClasses))
    return cluster.get(StorageClasses, storageClassName)?.volumeBindingMode === "WaitForFirstConsumer";
  // Any other claim is handed to its provisioner at once, or gets a warning.
  const isUntouched = !provisionerAskedFor(claim) && warningsAbout(cluster.inventory, claim).length === 0;
  return isUntouched && cluster.hasRead(Warnings, claim.namespace);
}

/** The scheduler binds a pod's claims before it gives it a node, so a pod with a node and such a claim came with one. */
export const skippedScheduler: ObjectRule<Pod> = {
  id: "node-name-skips-binding",
  title: "nodeName skips volume binding",
  kind: Pods,
  check(pod, inventory) {
    const { nodeName } = pod.spec;
    if (pod.status.phase !== "Pending" || !nodeName || pod.deletedAt !== null) return null;
    const cluster = inventory.at(pod);
    const claims = claimNamesOf(pod)
      .flatMap((name) => inventory.optional(() => cluster.get(Claims, name, pod.namespace)) ?? [])
      .filter((claim) => waitsForScheduler(claim, cluster));
    const since = Math.max(pod.createdAt ?? 0, ...claims.map(({ createdAt }) => createdAt ?? 0)) || null;
    if (claims.length === 0 || !inventory.isOverdue(since)) return null;
    return blocked(pod, since, inventory, {
      id: refKey(topOwner(inventory, pod)),
      text: "It sets nodeName, which skips the scheduler, and its PVC is not bound until the scheduler picks a node.",
      textForMany:
        "They set nodeName, which skips the scheduler, and their PVCs are not bound until the scheduler picks a node.",
      brief: "nodeName skips the scheduler, so the PVC is never bound.",
      nextStep: "Replace nodeName with a nodeSelector on the label kubernetes.io/hostname, and create the pod again.",
      claims,
      evidence: claims.map((claim) => ({
        text: cluster.hasRead(StorageClasses)
          ? `PVC ${claim.name} has StorageClass ${claim.spec.storageClassName}, which is WaitForFirstConsumer.`
          : `Nothing has tried to provision PVC ${claim.name}, as happens when its StorageClass is WaitForFirstConsumer.`,
        ref: claim,
      })),
    });
  },
};
