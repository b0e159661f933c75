import { deletedOwnersOf } from "@/server/inventory/generated-volumes";
import type { Inventory } from "@/server/inventory/inventory";
import { isLocal } from "@/server/inventory/locality";
import { movingInOn } from "@/server/inventory/moves";
import { isNodeDown, isOutOfService } from "@/server/inventory/nodes";
import type { Fact, Kind } from "@/server/model/fact";
import type { Remedy } from "@/server/model/finding";
import { Nodes } from "@/server/model/kubernetes/cluster";
import { isDefaultClass, reclaimPolicyOf, StorageClasses } from "@/server/model/kubernetes/storage";
import { addUnder, sumOfBytes } from "@/server/model/lists";
import { QUARANTINE_ANNOTATION } from "@/server/model/marks";
import { qualifiedName, refOf, type Ref } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { matcherFor } from "./text-search";
import type { Viewer } from "./viewer";

export interface NodeRow {
  target: Ref;
  down: boolean;
  cordoned: boolean;
  outOfService: boolean;
  volumes: number;
  bytes: number;
  workloads: string[];
}

export interface StorageClassRow {
  target: Ref;
  isDefault: boolean;
  provisioner: string;
  policy: string;
  /** How many of its PVs are set to Retain, and how many are not. */
  retained: number;
  unretained: number;
}

/** The facts of a kind that the viewer may see and that match a search, by name. */
export function visible<T extends Fact>(viewer: Viewer, kind: Kind<T>, query: string): T[] {
  const inventory = viewer.inventoryService.inventory();
  const matches = matcherFor(query);
  return inventory
    .sources("kubernetes")
    .flatMap(({ id }) => inventory.at(id).list(kind))
    .filter((fact) => viewer.lists(fact) && matches(`${qualifiedName(fact)} ${fact.source}`.toLowerCase()))
    .sort((a, b) => qualifiedName(a).localeCompare(qualifiedName(b)));
}

function volumesBy(viewer: Viewer, names: (volume: Volume) => readonly string[]): (of: Ref) => Volume[] {
  const groups = new Map<string, Volume[]>();
  for (const { volume } of viewer.volumes()) {
    for (const name of names(volume)) {
      addUnder(groups, `${volume.head.source}|${name}`, volume);
    }
  }
  return ({ source, name }) => groups.get(`${source}|${name}`) ?? [];
}

/** The nodes that have claimed local storage, or that are not in service. */
export function nodeRows(viewer: Viewer, query: string): NodeRow[] {
  const localOn = volumesBy(viewer, ({ claim, pv, nodes }) => (claim && pv && isLocal(pv) ? nodes : []));
  return visible(viewer, Nodes, query)
    .map((node): NodeRow => {
      const volumes = localOn(node);
      return {
        target: refOf(node),
        down: isNodeDown(node),
        cordoned: node.spec.unschedulable === true,
        outOfService: isOutOfService(node),
        volumes: volumes.length,
        bytes: sumOfBytes(volumes),
        workloads: [
          ...new Set(volumes.flatMap(({ users }) => users.map(({ workload }) => qualifiedName(workload)))),
        ].sort(),
      };
    })
    .filter(({ volumes, down, cordoned, outOfService }) => volumes > 0 || down || cordoned || outOfService);
}

export function storageClassRows(viewer: Viewer, query: string): StorageClassRow[] {
  const volumesOf = volumesBy(viewer, ({ pv }) => (pv?.spec.storageClassName ? [pv.spec.storageClassName] : []));
  return visible(viewer, StorageClasses, query).map((storageClass) => {
    const volumes = volumesOf(storageClass);
    const retained = volumes.filter(({ pv }) => pv && reclaimPolicyOf(pv) === "Retain").length;
    return {
      target: refOf(storageClass),
      isDefault: isDefaultClass(storageClass),
      provisioner: storageClass.provisioner,
      policy: storageClass.reclaimPolicy ?? "Delete",
      retained,
      unretained: volumes.length - retained,
    };
  });
}

/** The repairs that apply to one volume, whether or not it has a finding. */
export function repairsFor(volume: Volume, inventory: Inventory): { policy: string | null; remedies: Remedy[] } {
  const { claim, pv } = volume;
  if (!pv || QUARANTINE_ANNOTATION in pv.annotations || movingInOn(pv)) return { policy: null, remedies: [] };
  const [target, policy] = [refOf(pv), reclaimPolicyOf(pv)];
  const terminating = pv.deletedAt !== null || claim?.deletedAt != null;
  const other = policy === "Retain" ? "Delete" : "Retain";
  const remedies: (Remedy | false | undefined)[] = [
    claim &&
      terminating &&
      deletedOwnersOf(volume, inventory).length === 0 && {
        playbook: "rescue-volume",
        target,
        title: "Rescue it from the delete",
      },
    !claim &&
      !terminating &&
      pv.status.phase !== "Bound" && { playbook: "rebind-volume", target, title: "Bind it to a PVC" },
    (other === "Retain" || (claim && !terminating)) && {
      playbook: "set-reclaim-policy",
      target,
      title: `Set to ${other}`,
      options: { policy: other },
    },
  ];
  return { policy, remedies: remedies.flatMap((remedy) => remedy || []) };
}
