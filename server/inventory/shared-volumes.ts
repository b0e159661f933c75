import { SharedVolumes, type Actor, type ActorVolume, type SharedVolume } from "@/server/model/actor";
import type { Disk } from "@/server/model/cloud";
import { lastPart } from "@/server/model/ref";
import { csiHandle, handleOfDisk, mayBeSameDisk, type DiskHandle } from "./disk-handles";
import { csiNamesOf } from "./disks/marks";
import { defineIndex } from "./fact-index";
import type { Inventory } from "./inventory";
import { inEveryPeer } from "./peers";

type From = { source: string };

function keyOf(id: string): string {
  return lastPart(id).toLowerCase();
}

// A record gets its handle only after its disk is made, under a name that has the record's UID.
const sharedByDisk = defineIndex(SharedVolumes, ({ handle, uid }) => [
  ...new Set([`substrate-${uid}`, handle ?? []].flat().map(keyOf)),
]);

/** Whether Substrate would have given this name to the disk of a shared volume. */
export function isSharedVolumeName(name: string): boolean {
  return /^substrate-[0-9a-f-]{36}$/.test(name);
}

function find(
  from: From,
  id: string,
  matches: (volume: SharedVolume) => boolean,
  inventory: Inventory,
): SharedVolume[] {
  return inEveryPeer("substrate", from, inventory, (substrate) =>
    substrate
      .find(sharedByDisk, keyOf(id))
      .filter((volume) => `substrate-${volume.uid}` === keyOf(id) || matches(volume)),
  );
}

/** One that names no driver, or one that we do not know, is compared by its handle alone. */
export function sharedVolumesNaming(from: From, disk: DiskHandle, inventory: Inventory): SharedVolume[] {
  const matches = ({ driver, handle }: SharedVolume): boolean =>
    handle !== null && mayBeSameDisk(csiHandle(driver, handle) ?? { ...disk, id: handle }, disk);
  return find(from, disk.id, matches, inventory);
}

export function sharedVolumesOfDisk(disk: Disk, inventory: Inventory): SharedVolume[] {
  const makers = csiNamesOf(disk)
    .filter(isSharedVolumeName)
    .flatMap((name) => find(disk, name, () => false, inventory));
  return [...new Set([...sharedVolumesNaming(disk, handleOfDisk(disk), inventory), ...makers])];
}

/** The same, for a CSI volume that is no cloud's disk. */
export function sharedVolumesOfCsiVolume(
  from: From,
  driver: string,
  handle: string,
  inventory: Inventory,
): SharedVolume[] {
  return find(from, handle, (volume) => volume.handle === handle && [driver, ""].includes(volume.driver), inventory);
}

/** The shared volume that one of an actor's volumes borrows. */
export function borrowedBy(actor: Actor, { shared }: ActorVolume, inventory: Inventory): SharedVolume | undefined {
  return shared ? inventory.at(actor).get(SharedVolumes, shared, actor.namespace) : undefined;
}
