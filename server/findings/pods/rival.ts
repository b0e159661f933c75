import type { Inventory } from "@/server/inventory/inventory";
import { topOwner } from "@/server/inventory/owners";
import { Deployments, type Pod } from "@/server/model/kubernetes/workloads";
import { describeRef } from "@/server/model/ref";

/** What frees a ReadWriteOncePod claim that `rival` has, for `pod`. */
export function stepAgainst(rival: Pod, pod: Pod, inventory: Inventory): string {
  if (rival.deletedAt !== null)
    return `Pod ${rival.name} is terminating, and the PVC is free once it has gone. Find out what holds it up.`;
  const workload = topOwner(inventory, rival);
  return workload.kind === Deployments.kind && workload.uid === topOwner(inventory, pod).uid
    ? `Give ${describeRef(workload)} one replica and the Recreate strategy. A rolling update stops the old pod only once the new one is ready.`
    : `Stop pod ${rival.name}, or give each pod a PVC of its own.`;
}
