import { join } from "shlex";
import type { DiskCleaner } from "@/server/extension-points/clusters";
import { managedClusterCalled, prefixesOf } from "@/server/inventory/disks/managed-clusters";
import { soleTagOf } from "@/server/inventory/disks/marks";
import { defineIndex } from "@/server/inventory/fact-index";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import type { Disk } from "@/server/model/cloud";
import { Nodes } from "@/server/model/kubernetes/cluster";
import { describeRef, refOf } from "@/server/model/ref";
import { isHelmStack } from "./stack-names";

/** The Cluster API janitor spares a Cinder volume only when this is exactly "true". */
export const JANITOR_KEEP_TAG = "janitor.capi.azimuth-cloud.com/keep";

const nodesByPrefix = defineIndex(Nodes, ({ name }) => prefixesOf(name));

/** The cluster name by which the Cluster API janitor would select this disk, if its cluster looks to have one. */
export function janitorNameOf(disk: Disk, cluster: Scope, inventory: Inventory): string | undefined {
  const name = disk.provider === "openstack" ? soleTagOf(disk, inventory.registry)?.name : undefined;
  if (!name) return undefined;
  const runsIt = (): boolean =>
    managedClusterCalled(inventory.at(disk), name)?.stackId === name ||
    cluster.find(nodesByPrefix, name).some((node) => node.name.startsWith(`${name}-control-plane-`));
  return isHelmStack(name) || inventory.optional(runsIt) ? name : undefined;
}

export const janitor: DiskCleaner = {
  name: "the janitor",
  keepTag: { key: JANITOR_KEEP_TAG, value: "true", reason: "protected from the Cluster API janitor" },
  selects: (disk, cluster, inventory) => janitorNameOf(disk, cluster, inventory) !== undefined,
  markByHand: (pv, id) => ({
    title: `Mark the disk of ${describeRef(pv)} for the janitor to keep`,
    reason: "The janitor ignores Retain, and the disk is in no connected cloud.",
    target: refOf(pv),
    act: {
      type: "manual",
      target: refOf(pv),
      instructions: `Set ${JANITOR_KEEP_TAG}=true on Cinder volume ${id}, and read it back.`,
    },
    command: join(["openstack", "volume", "set", `--property=${JANITOR_KEEP_TAG}=true`, id]),
  }),
  notes: {
    keepMark: "On Cinder it is all that stops the janitor.",
    rootDisk: "The janitor never deletes those.",
    leftovers:
      "The Cluster API janitor should delete a cluster's volumes with it, where it is installed. It can stall, and it never deletes root volumes.",
  },
};
