import { isKubeObject, type KubeObject } from "@/server/model/kubernetes/object";
import { OwnerProbes } from "@/server/model/kubernetes/cluster";
import type { Claim } from "@/server/model/kubernetes/storage";
import { Pods, ReplicaSets, type Templated } from "@/server/model/kubernetes/workloads";
import { kindId, refKey, refOf, type Ref } from "@/server/model/ref";
import type { Holder, Volume } from "@/server/model/volume";
import { setsOf, templatesNaming } from "./claim-workloads";
import type { Inventory } from "./inventory";
import { ownerInTemplateOf, ownerMarkedOn } from "./owner-marks";
import { MOST_OWNERS, ownerRef } from "./owners";
import { isScratch } from "./scratch";

/** What one chain of controllers, such as a pod, its ReplicaSet and their Deployment, says of its owner. */
export interface WorkloadMark {
  /** The top of the chain, which stays the same while its pods come and go. */
  workload: Ref;
  name?: string;
  /** Set when only a pod, or what lies between, has the name. */
  viaPods?: true;
  hasPod: boolean;
  /** Its top is gone or going, so what is left may say less than the whole did. */
  isGoing: boolean;
}

interface Chain {
  /** Top first. */
  objects: KubeObject[];
  top: Ref;
  /** The top's metadata, which is absent if it is gone, or of a kind that we cannot read. */
  metadata?: object;
  isGoing: boolean;
}

function chainAbove(start: Ref, inventory: Inventory): Chain {
  const objects: KubeObject[] = [];
  for (let top = start; ;) {
    if (!inventory.kindOf(top)) {
      const probe = inventory.optional(() => inventory.at(top).get(OwnerProbes, top.uid ?? ""));
      return { objects, top, metadata: probe?.metadata, isGoing: probe?.exists === false };
    }
    const object = inventory.resolve(top);
    if (!object || !isKubeObject(object)) return { objects, top, isGoing: true };
    objects.unshift(object);
    const owner = object.owners.find(({ controller }) => controller) ?? object.owners[0];
    if (!owner || objects.length > MOST_OWNERS)
      return { objects, top: object, metadata: object, isGoing: object.deletedAt !== null };
    top = ownerRef(inventory, object, owner);
  }
}

/** It keeps the labels that its Deployment's template once had. */
function isOldRevision(object: KubeObject): boolean {
  return kindId(object) === ReplicaSets.id && object.owners.length > 0 && (object as Templated).spec.replicas === 0;
}

function markOf({ objects, top, metadata, isGoing }: Chain, inventory: Inventory): WorkloadMark {
  const nameOn = (object: object | undefined): string | undefined =>
    object && (ownerMarkedOn(object, inventory) ?? ownerInTemplateOf(object, inventory));
  const own = nameOn(metadata);
  const name = own ?? objects.map((object) => (isOldRevision(object) ? undefined : nameOn(object))).find(Boolean);
  const hasPod = objects.some((object) => kindId(object) === Pods.id);
  return { workload: refOf(top), name, ...(name !== own && { viaPods: true }), hasPod, isGoing };
}

export function workloadMarkOf(object: Ref, inventory: Inventory): WorkloadMark {
  return markOf(chainAbove(object, inventory), inventory);
}

/** Age, and not what runs now, so that a backup job which mounts a volume each night never takes it over. */
function oldestFirst(a: Chain, b: Chain): number {
  const [ageA, ageB] = [a, b].map(({ objects }) => objects[0]?.createdAt ?? Infinity) as [number, number];
  const key = ({ top, objects }: Chain): string => [top, ...objects].map(refKey).join();
  return ageA === ageB ? (key(a) < key(b) ? -1 : 1) : ageA - ageB;
}

function marksOf(refs: readonly Ref[], inventory: Inventory): WorkloadMark[] {
  const marked = refs
    .map((ref) => chainAbove(ref, inventory))
    .filter(({ objects }) => !objects.some(isScratch))
    .map((chain) => ({ chain, mark: markOf(chain, inventory) }));
  // The order matters only among those that have a name, and most have none.
  if (marked.some(({ mark }) => mark.name !== undefined)) marked.sort((a, b) => oldestFirst(a.chain, b.chain));
  return marked.map(({ mark }) => mark);
}

/** The workloads of a claim, the closest first: what owns it, the StatefulSet that made it, then all that name it. */
export function workloadMarksOf(
  claim: Claim,
  { users }: Volume,
  holders: readonly Holder[],
  inventory: Inventory,
): WorkloadMark[] {
  const cluster = inventory.at(claim);
  const isNear = (ref: Ref): boolean => ref.source === claim.source && ref.namespace === claim.namespace;
  // A snapshot, a clone or another namespace's restore can hold a claim, and is not what it belongs to.
  const operators = holders.flatMap(({ ref }) =>
    ref?.group?.includes(".") && !ref.group.endsWith(".k8s.io") ? ref : [],
  );
  return [
    claim.owners.map((owner) => ownerRef(inventory, claim, owner)),
    setsOf(cluster, claim).map(({ set }) => set),
    [...users.map(({ ref }) => ref), ...templatesNaming(cluster, claim).flat()].filter(isNear),
    operators.filter(isNear),
  ].flatMap((refs) => marksOf(refs, inventory));
}
