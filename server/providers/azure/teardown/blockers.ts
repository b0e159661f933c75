import { inEveryCluster } from "@/server/inventory/disks/clusters";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import { Disks } from "@/server/model/cloud";
import { PersistentVolumes } from "@/server/model/kubernetes/storage";
import type { Blocker } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import { capitalize } from "@/server/model/words";
import type { VolumeOutcome } from "@/server/playbooks/clouds/teardown/volume-outcomes";
import { describeDisk } from "@/server/playbooks/parts/disks";
import { groupOfId } from "../disks";
import { groupOfPv, type ResourceGroups } from "./resource-groups";

const IN_NODE_GROUP = "is in the node resource group, which AKS deletes with the cluster.";

export function keeperInNodeGroup({ label, forced }: VolumeOutcome): Blocker {
  const wayOut = forced
    ? `Move it to another group. It cannot be deleted now: ${forced}`
    : "Move it to another group, or choose to delete it.";
  return { message: `The kept volume ${label} ${IN_NODE_GROUP} ${wayOut}` };
}

/** What else would go with the node resource group: disks that are not the cluster's, and other clusters' volumes. */
export function othersInNodeGroup(
  cluster: Scope,
  groups: ResourceGroups,
  outcomes: readonly VolumeOutcome[],
  inventory: Inventory,
): Blocker[] {
  if (groups.deleted.length === 0) return [];
  const goes = (group: string | undefined): boolean => group !== undefined && groups.deleted.includes(group);
  const forecast = new Set(outcomes.flatMap(({ volume }) => volume.disks.map(({ uid }) => uid)));
  const disks = inventory
    .peers(cluster, "cloud")
    .filter(({ source }) => inventory.source(source)?.type === "azure")
    .flatMap((cloud) => cloud.list(Disks))
    .filter(
      ({ name, uid, attachments }) =>
        goes(groupOfId(name)) && !forecast.has(uid) && !attachments.some(({ boot }) => boot),
    );
  const pvs = inEveryCluster(cluster, inventory, (other) =>
    other.source === cluster.source
      ? []
      : other.list(PersistentVolumes).filter((pv) => goes(groupOfPv(pv, inventory.registry))),
  );
  return [...disks.map(describeDisk), ...pvs.map((pv) => `the storage of ${describeRef(pv)} in ${pv.source}`)].map(
    (name) => ({ message: `${capitalize(name)} ${IN_NODE_GROUP} Move it to another group, or delete it first.` }),
  );
}
