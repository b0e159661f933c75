import { emptyVolume } from "@/server/inventory/chains/chain";
import { handleOfDisk } from "@/server/inventory/disk-handles";
import { inEveryCluster } from "@/server/inventory/disks/clusters";
import { podsInlining } from "@/server/inventory/inline-users";
import type { Inventory } from "@/server/inventory/inventory";
import { pvsNaming } from "@/server/inventory/links";
import { keepOf } from "@/server/inventory/owner-questions";
import { KEEP_TAG } from "@/server/model/marks";
import { describeRef } from "@/server/model/ref";
import type { ActorDisk } from "../inventory/actor-disks";
import { handleOfActorVolume } from "../inventory/actors";
import {
  borrowedBy,
  sharedVolumesOfCsiVolume,
  sharedVolumesNaming,
  sharedVolumesOfDisk,
} from "../inventory/shared-volumes";
import { isUnderWay, type Actor } from "../kinds";

/** By its handle, so that this holds for a disk that no cloud lists. */
function claimsOfKubernetes(actor: Actor, { disk, volume }: ActorDisk, inventory: Inventory): string[] {
  const handle = disk ? handleOfDisk(disk) : handleOfActorVolume(volume, inventory.registry);
  if (!handle) return [];
  return inEveryCluster(actor, inventory, (cluster) => [
    ...pvsNaming(cluster, handle),
    ...podsInlining(cluster, handle),
  ]).map((fact) => `${describeRef(fact)} in ${fact.source} names it`);
}

function claimsOfActors({ sharers }: ActorDisk): string[] {
  return sharers.filter(isUnderWay).map((sharer) => `${describeRef(sharer)} is ${sharer.state} on it`);
}

/** The shared volumes that would lose their disk, besides the one that the actor borrows it from. */
function claimsOfSharedVolumes(actor: Actor, { disk, volume }: ActorDisk, inventory: Inventory): string[] {
  const [own, handle] = [borrowedBy(actor, volume, inventory), handleOfActorVolume(volume, inventory.registry)];
  const naming = disk
    ? sharedVolumesOfDisk(disk, inventory)
    : handle
      ? sharedVolumesNaming(actor, handle, inventory)
      : sharedVolumesOfCsiVolume(actor, volume.driver, volume.handle ?? "", inventory);
  return [
    ...naming.filter(({ uid }) => uid !== own?.uid).map((other) => `${describeRef(other)} names it`),
    ...(own && own.handle !== volume.handle
      ? [`${describeRef(own)} has another disk than the actor's record says`]
      : []),
  ];
}

/** Where a cloud lists the disk, each attachment is weighed by itself, and another actor's is left in place. */
export function objectionsToDetach(actor: Actor, found: ActorDisk, inventory: Inventory): string[] {
  if (found.disk && found.hosts.length === 0) return [];
  return [...(found.disk ? [] : claimsOfActors(found)), ...claimsOfKubernetes(actor, found, inventory)].map(
    (reason) => `The disk of volume ${found.volume.name} may be attached for someone else: ${reason}.`,
  );
}

export function objectionsToDelete(actor: Actor, found: ActorDisk, inventory: Inventory): string[] {
  return [
    ...claimsOfActors(found),
    ...claimsOfSharedVolumes(actor, found, inventory),
    ...claimsOfKubernetes(actor, found, inventory),
    ...(found.disk?.tags?.[KEEP_TAG] === undefined ? [] : ["it is marked to be kept"]),
    ...(found.disk && keepOf(emptyVolume(found.disk), inventory) ? ["its owner has answered Keep"] : []),
  ].map((reason) => `Substrate deletes an actor's disk with it, whatever the StorageClass's policy, and ${reason}.`);
}
