import { templatesNaming } from "@/server/inventory/claim-workloads";
import type { Inventory } from "@/server/inventory/inventory";
import { topOwner } from "@/server/inventory/owners";
import { perList } from "@/server/inventory/per-list";
import { isAsStopped, stopMarkOf } from "@/server/inventory/stopped-workloads";
import { ReplicaSets, type Templated } from "@/server/model/kubernetes/workloads";
import { addUnder } from "@/server/model/lists";
import type { Holder } from "@/server/model/volume";
import { heldBy, type HolderSource } from "../holder-source";
import { heldByEach } from "../many-holders";

function reasonFor({ spec }: Templated): string {
  if (spec.suspend) return "It is suspended, and its pod template names this PVC.";
  return spec.replicas === 0
    ? "It is scaled to zero, and its pod template names this PVC."
    : "Its pod template names this PVC.";
}

const topsOf = perList(
  (workloads: readonly Templated[]) =>
    new Set(workloads.flatMap(({ owners, uid }) => (owners.length === 0 ? uid : []))),
);

function holderOf(workload: Templated, inventory: Inventory): Holder {
  const mark = stopMarkOf(workload);
  if (mark && isAsStopped(workload, mark))
    return heldBy(workload, "A move has stopped it, and its pod template names this PVC.", { overrulable: false });
  const oldRevision = workload.kind === ReplicaSets.kind && workload.owners.length > 0 && workload.spec.replicas === 0;
  return heldBy(
    workload,
    oldRevision
      ? `It is an earlier revision of ${topOwner(inventory, workload).name}, and a rollback would mount this PVC.`
      : reasonFor(workload),
  );
}

const byOwners = perList((workloads: readonly Templated[]) => {
  const groups = new Map<string, Templated[]>();
  for (const workload of workloads) addUnder(groups, workload.owners.map(({ uid }) => uid).join(), workload);
  return [...groups.values()];
});

export const templates: HolderSource = {
  id: "templates",
  holdsClaim(claim, cluster) {
    const { inventory } = cluster;
    const lists = templatesNaming(cluster, claim);
    const tops = lists.map(topsOf);
    // A Deployment or CronJob that names the claim speaks for the ReplicaSets or Jobs that it owns.
    return lists
      .flatMap(byOwners)
      .filter(([first]) => !first?.owners.some(({ uid }) => tops.some((uids) => uids.has(uid))))
      .flatMap((group) => heldByEach(group, inventory, (workload) => holderOf(workload, inventory)));
  },
};
