// What stands against one claim's move, short of its place, and what to know before it.
import { expansionOf } from "@/server/inventory/expansion";
import type { Inventory } from "@/server/inventory/inventory";
import { isLocal } from "@/server/inventory/locality";
import { allowsTopology, nodesReaching, refusalOf } from "@/server/inventory/placement";
import { providerOfDriver } from "@/server/inventory/providers";
import { zoneOfNode } from "@/server/inventory/zones";
import { Nodes } from "@/server/model/kubernetes/cluster";
import { Snapshots } from "@/server/model/kubernetes/snapshots";
import type { Blocker } from "@/server/model/plan";
import { formatQuantity } from "@/server/model/quantity";
import { describeRef, refOf } from "@/server/model/ref";
import { capitalize, count, formatBytes, listOf } from "@/server/model/words";
import type { Move } from "../move";
import { nodesUsing } from "../source-nodes";
import { canRunOn } from "../workloads/placement";
import { basisOf, BYTES_PER_INODE, describeData, roomySize, WITH_SPARE } from "./data-size";
import { capacityOfPv, wasSeenWithData } from "./supply";

/** What is left of a volume once it has a journal, an inode table and reserved blocks. */
const USABLE_SHARE = 0.9;

export function newCapacityOf({ spare, bytes }: Move): number {
  return spare ? capacityOfPv(spare) : bytes;
}

export function sizeBlockers(move: Move, inventory: Inventory): Blocker[] {
  const { claim, data } = move;
  const capacity = newCapacityOf(move);
  if (!data || data.bytes * WITH_SPARE <= capacity) return [];
  return [
    {
      message: `${capitalize(describeRef(claim))} holds ${describeData(data)}, ${basisOf(data, inventory)}. That does not fit in ${formatBytes(capacity)} with a tenth to spare. Choose a larger size, such as ${formatQuantity(roomySize(data))}.`,
      remedy: { playbook: "inspect-volume", target: refOf(claim), title: "Measure it again" },
    },
  ];
}

function fitWarning(move: Move): string | false {
  const { claim, data, volume } = move;
  const [name, capacity] = [describeRef(claim), newCapacityOf(move)];
  const measures = "The run measures both, and calls the move off if it does not.";
  if (!data || data.isFloor)
    return (
      capacity < (volume.bytes ?? 0) &&
      `The amount of data is not known, so it may not fit in ${formatBytes(capacity)}. ${measures}`
    );
  if ((data.files ?? 0) * WITH_SPARE > capacity / BYTES_PER_INODE)
    return `The ${count(data.files ?? 0, "file")} of ${name} may not fit in the inodes of a ${formatBytes(capacity)} file system. ${measures}`;
  const needed = data.bytes * WITH_SPARE;
  return (
    needed > capacity * USABLE_SHARE &&
    needed <= capacity &&
    `The ${formatBytes(data.bytes)} of ${name} may not fit in what a file system leaves of ${formatBytes(capacity)}. ${measures}`
  );
}

function attributesWarnings({ claim, pv, spec }: Move): (string | false)[] {
  const [had, asked] = [pv.spec.volumeAttributesClassName, claim.spec.volumeAttributesClassName];
  const [name, kept] = [capitalize(describeRef(claim)), spec.volumeAttributesClassName];
  const changesClass = spec.storageClassName !== pv.spec.storageClassName;
  return [
    Boolean(had) && had !== kept && `${name} loses VolumeAttributesClass ${had}, which is not for its new volume.`,
    Boolean(had) &&
      had === kept &&
      changesClass &&
      `${name} keeps VolumeAttributesClass ${had}, whose parameters override those of StorageClass ${spec.storageClassName}.`,
    Boolean(asked) && asked !== had && asked !== kept && `${name} no longer asks for VolumeAttributesClass ${asked}.`,
  ];
}

function unsteeredWarning({ supply, node, placement, claim }: Move, inventory: Inventory): string | false {
  if (node || !supply.storageClass) return false;
  const { storageClass } = supply;
  const allowed = inventory
    .at(claim)
    .list(Nodes)
    .filter((each) => allowsTopology(storageClass, each));
  const open = new Set(allowed.filter((each) => !refusalOf(each, placement)).map(zoneOfNode));
  const closed = [...new Set(allowed.map(zoneOfNode))].flatMap((zone) => (zone && !open.has(zone) ? zone : []));
  return (
    closed.length > 0 &&
    `StorageClass ${supply.name} picks the place itself. If it picks ${listOf(closed)}, where the pods of ${describeRef(claim)} cannot run, the move is called off before anything is stopped.`
  );
}

function sharingWarning({ claim, supply, spare }: Move, { registry }: Inventory): string | false {
  const cloud = !spare && providerOfDriver(supply.storageClass?.provisioner, registry);
  return (
    Boolean(cloud) &&
    (claim.spec.accessModes?.includes("ReadWriteMany") ?? false) &&
    `${capitalize(describeRef(claim))} is ReadWriteMany, and StorageClass ${supply.name} makes disks. Its driver will likely refuse.`
  );
}

function roomWarning({ claim, pv, node, spare }: Move, inventory: Inventory): string | false {
  const isTied = spare ? isLocal(spare) : isLocal(pv);
  return (
    node !== null &&
    isTied &&
    !nodesReaching(inventory.at(pv), [pv]).includes(node) &&
    `Check that node ${node.name} has the CPU and memory for the pods of ${describeRef(claim)}, and suits their pod affinity and spread. Unberth does not know.`
  );
}

/** A pod keeps its node through a cordon or a taint, and cannot get it back. */
function wayBackWarning({ claim, pv, placements }: Move, inventory: Inventory): string | false {
  const using = nodesUsing(claim, inventory);
  return (
    using.length > 0 &&
    !canRunOn([pv], placements, inventory.at(pv)) &&
    `If the move is called off after the stop, the pods of ${describeRef(claim)} stay down until they may run on node ${listOf(using)} again. Every node that can mount the old volume is cordoned, tainted or otherwise closed to them.`
  );
}

function snapshotWarning({ claim }: Move, inventory: Inventory): string | false {
  const snapshots = inventory
    .optional(() => inventory.at(claim).list(Snapshots, claim.namespace))
    .filter(({ spec }) => spec.source?.persistentVolumeClaimName === claim.name);
  return (
    snapshots.length > 0 &&
    `${capitalize(describeRef(claim))} has ${count(snapshots.length, "snapshot")}, of the old volume. Snapshots do not move.`
  );
}

export function warningsOf(move: Move, inventory: Inventory): string[] {
  const { claim, spare, bytes } = move;
  const expansion = inventory.probe(() => expansionOf(claim, inventory)).value;
  return [
    fitWarning(move),
    spare !== undefined &&
      wasSeenWithData(spare, inventory) &&
      `PV ${spare.name} is the only one that fits, and it had files on it when it was last seen. If it still has, the move is called off.`,
    expansion !== null &&
      `The expansion of ${describeRef(claim)} to ${formatBytes(expansion.requested)} ends with the old volume. The new one asks for ${formatBytes(bytes)}.`,
    ...attributesWarnings(move),
    unsteeredWarning(move, inventory),
    sharingWarning(move, inventory),
    roomWarning(move, inventory),
    wayBackWarning(move, inventory),
    snapshotWarning(move, inventory),
  ].filter((each) => each !== false);
}
