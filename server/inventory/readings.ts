import { provisionerAskedFor } from "@/server/model/kubernetes/binding";
import { fillsOf, VolumeReadings, type Fill, type Reading } from "@/server/model/kubernetes/readings";
import { PROVISIONED_BY } from "@/server/model/kubernetes/storage";
import { defineTopic } from "@/server/model/notes";
import { parseQuantity } from "@/server/model/quantity";
import type { Volume } from "@/server/model/volume";
import { GIB, MINUTE } from "@/server/model/words";
import type { Inventory } from "./inventory";
import { lastSeenKey } from "./last-seen";

/** Twice the longest time between two readings of a mounted volume. */
export const STALE_AFTER_MS = 30 * MINUTE;

/** A volume's last reading, for when it is no longer mounted. It has the key of the volume's last sighting. */
export interface KeptReading {
  place: string;
  reading: Reading;
  /** The most that it has held lately, and when. */
  peakBytes: number;
  peakAt: number;
}

export const KeptReadings = defineTopic<KeptReading>("reading");

export function keptReadingOf(volume: Volume, inventory: Inventory): KeptReading | undefined {
  return inventory.recall(KeptReadings, lastSeenKey(volume));
}

/** The latest that there is, however old. Not for rules, which it would have judged again at each reading. */
export function lastReadingOf(volume: Volume, inventory: Inventory): Reading | undefined {
  const { claim } = volume;
  const held = claim && inventory.at(claim).get(VolumeReadings, claim.name, claim.namespace);
  const kept = keptReadingOf(volume, inventory)?.reading;
  return held && held.uid === claim.uid && held.at >= (kept?.at ?? 0) ? held : kept;
}

/** Whether any volume has one. */
export function hasReadings(inventory: Inventory): boolean {
  const hasLive = ({ id }: { id: string }): boolean => inventory.at(id).list(VolumeReadings).length > 0;
  return inventory.recallAll(KeptReadings).size > 0 || inventory.sources("kubernetes").some(hasLive);
}

/** Why a reading says nothing of how full the volume itself is. */
export type ReadingDoubt = "directory" | "resized" | "other-size";

/** Provisioners that hand out directories say so in their names. */
const MAKES_DIRECTORIES = /local-?path|host-?path|subdir|nfs-client/i;

function isDirectory({ claim, pv }: Volume): boolean {
  const { hostPath, nfs, csi } = pv?.spec ?? {};
  const makers = [csi?.driver, pv?.annotations[PROVISIONED_BY], claim && provisionerAskedFor(claim)];
  const names = [...makers, ...Object.keys(csi?.volumeAttributes ?? {})];
  return Boolean(hostPath ?? nfs) || names.some((name) => name && MAKES_DIRECTORIES.test(name));
}

function fitsSize({ bytes, pv }: Volume, { capacityBytes, from }: Reading): boolean {
  if (!bytes || !capacityBytes || capacityBytes > 1.25 * bytes) return false;
  // A local PV's size is only what someone wrote, and the kubelet has told us that this is not the node's own disk.
  if (pv?.spec.local && from === "kubelet") return true;
  // The journal and the inode table take much of a small file system.
  return capacityBytes >= (bytes < GIB / 4 ? 0.4 : 0.75) * bytes;
}

export function doubtAbout(reading: Reading, volume: Volume): ReadingDoubt | null {
  const claimBytes = parseQuantity(volume.claim?.status.capacity?.storage);
  if (reading.isNodeFs || isDirectory(volume)) return "directory";
  if (claimBytes !== null && reading.claimBytes !== null && reading.claimBytes !== claimBytes) return "resized";
  return fitsSize(volume, reading) ? null : "other-size";
}

/** A shared file system that makes inodes as it needs them reports that none is free. */
export function ownFillsOf(reading: Reading, { claim, pv }: Volume): Fill[] {
  const isShared = (pv ?? claim)?.spec.accessModes?.includes("ReadWriteMany");
  return fillsOf(reading).filter(({ of, share }) => !(isShared && of === "inodes" && share === 1));
}
