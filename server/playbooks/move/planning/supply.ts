// Where a StorageClass can give a move its new volume.
import { roomOf, sparePvsOf, suits } from "@/server/findings/pods/scheduling/supply";
import { volumeOfPv } from "@/server/inventory/chains/kubernetes";
import { inspectionOf } from "@/server/inventory/inspections";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import { pvsSharingDisk } from "@/server/inventory/links";
import { isLocal } from "@/server/inventory/locality";
import { measurementOf, NewVolumes } from "@/server/inventory/move-notes";
import { allowsTopology, NO_PROVISIONER } from "@/server/inventory/placement";
import { isEmpty } from "@/server/model/contents";
import type { Node } from "@/server/model/kubernetes/cluster";
import { CsiNodes } from "@/server/model/kubernetes/limits";
import {
  PersistentVolumes,
  StorageClasses,
  type Claim,
  type PersistentVolume,
  type StorageClass,
} from "@/server/model/kubernetes/storage";
import { KEEP_ANNOTATION, QUARANTINE_ANNOTATION } from "@/server/model/marks";
import { formatQuantity, parseQuantity } from "@/server/model/quantity";
import { isOnAnyNode } from "../source-nodes";

/**
 * `static`: it has only the PVs that someone made. `steered`: it makes a volume for the node that it is told.
 * `immediate`: it makes one where it likes.
 */
export type Supply =
  | { type: "static"; name: string; storageClass?: StorageClass }
  | { type: "steered" | "immediate"; name: string; storageClass: StorageClass };

/** A name with no StorageClass behind it is a common way to label hand-made PVs, and so is no name at all. */
export function supplyOf(name: string, cluster: Scope): Supply {
  const storageClass = name ? cluster.get(StorageClasses, name) : undefined;
  if (!storageClass || storageClass.provisioner === NO_PROVISIONER) return { type: "static", name, storageClass };
  const waits = storageClass.volumeBindingMode === "WaitForFirstConsumer";
  return { type: waits ? "steered" : "immediate", name, storageClass };
}

export function describeClass(name: string): string {
  return name ? `StorageClass ${name}` : "no StorageClass";
}

export function capacityOfPv({ spec }: PersistentVolume): number {
  return parseQuantity(spec.capacity?.storage) ?? 0;
}

/** A helper must write to the new volume, whatever the workload may do. */
export function writableModes({ spec: { accessModes = [] } }: Claim): string[] {
  return accessModes.every((mode) => mode === "ReadOnlyMany") ? ["ReadWriteOnce", ...accessModes] : accessModes;
}

/** Someone may have emptied it since, so this only puts it last. */
export function wasSeenWithData(pv: PersistentVolume, inventory: Inventory): boolean {
  const looked = inspectionOf(volumeOfPv(pv, inventory), inventory);
  const moves = [...inventory.recallAll(NewVolumes)].filter(([, each]) => each.pv.uid === pv.uid);
  const [latest] = moves.toSorted(([, a], [, b]) => b.at - a.at);
  if (looked && looked.at > (latest?.[1].at ?? 0)) return !isEmpty(looked);
  return latest !== undefined && (measurementOf(latest[0], "target", inventory)?.files ?? 0) > 0;
}

function canBorrow(pv: PersistentVolume, inventory: Inventory): boolean {
  const isHeld = KEEP_ANNOTATION in pv.annotations || QUARANTINE_ANNOTATION in pv.annotations;
  return !isHeld && !isOnAnyNode(pv, inventory) && pvsSharingDisk(inventory, pv).length === 0;
}

/** What one claim needs of its new volume. */
export interface Demand {
  claim: Claim;
  pv: PersistentVolume;
  supply: Supply;
  bytes: number;
  /** An Available PV of this size is preferred. A claim can have had a larger PV than it asked for. */
  ampleBytes: number;
}

export function shortfallOf(spare: PersistentVolume, { ampleBytes }: Demand): number {
  return Math.max(0, ampleBytes - capacityOfPv(spare));
}

/** Going by the PVs that it has, since a StorageClass does not say. */
export function hasLocalPvs(className: string, cluster: Scope): boolean {
  return cluster.list(PersistentVolumes).some((pv) => (pv.spec.storageClassName ?? "") === className && isLocal(pv));
}

/** The Available PVs on a node that could take a claim's data, the best first. */
export function sparePvsFor(demand: Demand, node: Node, cluster: Scope): PersistentVolume[] {
  const [{ claim, bytes, supply }, { inventory }] = [demand, cluster];
  const wanted = { accessModes: writableModes(claim), resources: { requests: { storage: formatQuantity(bytes) } } };
  const fits = (pv: PersistentVolume): boolean =>
    suits(pv, { spec: { ...wanted, volumeAttributesClassName: pv.spec.volumeAttributesClassName } });
  return (sparePvsOf(supply, cluster).get(node.name) ?? [])
    .filter((pv) => fits(pv) && canBorrow(pv, inventory))
    .toSorted(
      (a, b) =>
        Number(wasSeenWithData(a, inventory)) - Number(wasSeenWithData(b, inventory)) ||
        shortfallOf(a, demand) - shortfallOf(b, demand),
    );
}

/** A provisioner that no node has registered may be no CSI driver at all. */
function driverTest({ provisioner }: StorageClass, cluster: Scope): (node: Node) => boolean {
  const registered = cluster.inventory
    .optional(() => cluster.list(CsiNodes))
    .filter(({ spec }) => spec.drivers?.some(({ name }) => name === provisioner));
  const names = new Set(registered.map(({ name }) => name));
  return ({ name }) => names.size === 0 || names.has(name);
}

/** What a class that makes volumes asks of a node, each with what to say of a node that fails it. */
export function provisioningTests(
  storageClass: StorageClass,
  bytes: number,
  cluster: Scope,
): { passes: (node: Node) => boolean; lack: string }[] {
  const room = cluster.inventory.optional(() => roomOf(storageClass, cluster));
  const { name, provisioner } = storageClass;
  return [
    {
      passes: (node) => allowsTopology(storageClass, node),
      lack: `The allowedTopologies of StorageClass ${name} rule out`,
    },
    {
      passes: driverTest(storageClass, cluster),
      lack: `Driver ${provisioner} of StorageClass ${name} does not run on`,
    },
    {
      passes: (node) => !room?.size || (room.get(node.name) ?? 0) >= bytes,
      lack: `StorageClass ${name} reports too little free space for ${formatQuantity(bytes)} on`,
    },
  ];
}
