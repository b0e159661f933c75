import type { Registry } from "@/server/extension-points/registry";
import { describeByClaim } from "@/server/inventory/describe-volume";
import { driverTraitsOf } from "@/server/inventory/drivers";
import { MOST_NAMED, pvsWithKey, pvsOnSameStorage } from "@/server/inventory/links";
import { isLiveScratch } from "@/server/inventory/live-scratch";
import { perList } from "@/server/inventory/per-list";
import { perRegistry } from "@/server/inventory/registered";
import { depthOf, haveSameRoot } from "@/server/inventory/storage-keys";
import { isFileShare } from "@/server/inventory/storage-places";
import { reclaimPolicyOf, type PersistentVolume } from "@/server/model/kubernetes/storage";
import { refKey } from "@/server/model/ref";
import { listOf } from "@/server/model/words";
import { allowsOneNode } from "../nodes/attachments";
import type { VolumeRule } from "../rule";

function destroysOnRelease(pv: PersistentVolume): boolean {
  return reclaimPolicyOf(pv) !== "Retain";
}

function isBoundForOneWriter(pv: PersistentVolume, registry: Registry): boolean {
  return pv.status.phase === "Bound" && allowsOneNode(pv) && !isFileShare(pv.spec, registry) && !pv.spec.hostPath;
}

/** One PV speaks for the group: the first that would destroy the disk, or else the first writer. */
function speaksBefore(other: PersistentVolume, pv: PersistentVolume, registry: Registry): boolean {
  const first = refKey(other).localeCompare(refKey(pv)) < 0;
  if (destroysOnRelease(pv)) return first && destroysOnRelease(other);
  return destroysOnRelease(other) || (first && isBoundForOneWriter(other, registry));
}

/** So that each of many PVs finds the one that speaks for it at once, and not after all the others. */
const speakerFirstIn = perRegistry((registry) =>
  perList((pvs: readonly PersistentVolume[]) => {
    if (pvs.length <= MOST_NAMED) return pvs;
    const rankOf = (pv: PersistentVolume): number =>
      destroysOnRelease(pv) ? 0 : isBoundForOneWriter(pv, registry) ? 1 : 2;
    return pvs
      .map((pv) => ({ pv, depth: depthOf(pv, registry), rank: rankOf(pv), key: refKey(pv) }))
      .sort((a, b) => a.depth - b.depth || a.rank - b.rank || a.key.localeCompare(b.key))
      .map(({ pv }) => pv);
  }),
);

/** Retained PVs on one file share are the usual way to share it between namespaces, and are no finding. */
export const sharedDisk: VolumeRule = {
  id: "shared-disk",
  title: "Two PVs on one disk",
  check({ claim, pv }, _usage, inventory) {
    const { registry } = inventory;
    if (!pv || driverTraitsOf(pv.spec, registry)?.managedBy) return null;
    if (!(destroysOnRelease(pv) || isBoundForOneWriter(pv, registry))) return null;
    const sharers: PersistentVolume[] = [];
    for (const sharer of pvsOnSameStorage(inventory, pv, (cluster, key) =>
      speakerFirstIn(registry)(pvsWithKey(cluster, key)),
    )) {
      if (isLiveScratch(sharer, inventory)) continue;
      if (speaksBefore(sharer, pv, registry) && haveSameRoot(pv, sharer, registry)) return null;
      sharers.push(sharer);
    }
    if (sharers.length === 0) return null;
    const all = [pv, ...sharers].toSorted((a, b) => refKey(a).localeCompare(refKey(b)));
    // A PV on a folder inside this one can harm only its own data.
    const onWhole = all.filter((each) => haveSameRoot(pv, each, registry));
    const destroying = onWhole.filter(destroysOnRelease);
    if (destroying.length === 0 && onWhole.filter((each) => isBoundForOneWriter(each, registry)).length < 2)
      return null;
    const name = (each: PersistentVolume): string =>
      each.source === pv.source ? each.name : `${each.name} (in ${each.source})`;
    const others = sharers.length > 1 ? `${sharers.length} other PVs` : "another PV";
    const danger = (volume: string): string =>
      destroying.length > 0
        ? `Deleting ${volume} could destroy the data of ${others} on the same disk.`
        : `The data of ${volume} could be corrupted. It shares its disk with ${others}, and each can write.`;
    return {
      verdict: "at-risk",
      consequence: danger("this volume"),
      summary: `${danger(describeByClaim(claim ?? pv))} PV ${pv.name} has the same disk as ${listOf(sharers.map(name))}.`,
      evidence: all.map((each) => ({
        text: `PV ${name(each)} is ${each.status.phase ?? "Pending"}, with the policy ${reclaimPolicyOf(each)}.`,
        ref: each,
      })),
      related: sharers,
      remedies: destroying.map((each) => ({
        playbook: "set-reclaim-policy",
        target: each,
        title: destroying.length > 1 ? `Set ${each.name} to Retain` : "Set it to Retain",
        options: { policy: "Retain" },
      })),
    };
  },
};
