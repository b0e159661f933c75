import { handleOfPv } from "@/server/inventory/disk-handles";
import { inEveryCluster } from "@/server/inventory/disks/clusters";
import { hostsOf, type Host } from "@/server/inventory/disks/machines";
import type { Inventory } from "@/server/inventory/inventory";
import { pvsOnStorageOf } from "@/server/inventory/links";
import { isLocal } from "@/server/inventory/locality";
import type { Machine } from "@/server/model/cloud";
import { PersistentVolumes, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { describeRef } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { oneTarget } from "../../arguments";
import { defineCheck, failed, goneOrReplaced, met } from "../../check";

/** Other clusters' PVs on the same storage. A cluster that is unread leaves a gap, unless the storage is on a node. */
export function pvsElsewhere(pv: PersistentVolume, inventory: Inventory): PersistentVolume[] {
  if (!handleOfPv(pv, inventory.registry) && (isLocal(pv) || pv.spec.hostPath)) return [];
  return inEveryCluster(pv, inventory, (cluster) => (cluster.source === pv.source ? [] : pvsOnStorageOf(cluster, pv)));
}

export const isNamedNowhereElse = defineCheck({
  type: "named-nowhere-else",
  args: oneTarget,
  text: ({ target }) => `No other cluster has a PV on the storage of ${describeRef(target)}.`,
  judge({ target }, inventory) {
    const pv = inventory.resolve(target, PersistentVolumes);
    if (!pv) return goneOrReplaced(target);
    const [sharer] = pvsElsewhere(pv, inventory);
    return sharer
      ? failed(`PV ${sharer.name} in ${sharer.source} uses the same storage as ${describeRef(target)}.`)
      : met();
  },
});

/** A machine that has the volume's disk, is not the cluster's, and is not shown to be gone. */
export function outsideHostOf(
  { disks }: Volume,
  cluster: string,
  machines: readonly Machine[],
  inventory: Inventory,
): Host | undefined {
  const isOurs = (machine: string): boolean => machines.some(({ name }) => name === machine);
  return disks
    .filter(({ attachments }) => attachments.some(({ machine }) => !isOurs(machine)))
    .flatMap((disk) => hostsOf(disk, inventory))
    .find(({ attachment, node, power }) => power !== "gone" && !isOurs(attachment.machine) && node?.source !== cluster);
}
