import { volumeOfPv } from "@/server/inventory/chains/kubernetes";
import { handleOfPv, type DiskHandle } from "@/server/inventory/disk-handles";
import { clusterLinksIn } from "@/server/inventory/disks/cluster-links";
import { machineUnder } from "@/server/inventory/disks/machines";
import type { Inventory } from "@/server/inventory/inventory";
import { disksFor } from "@/server/inventory/links";
import { providerOf } from "@/server/inventory/providers";
import { Disks } from "@/server/model/cloud";
import { Nodes } from "@/server/model/kubernetes/cluster";
import type { PersistentVolume } from "@/server/model/kubernetes/storage";
import { describeRef } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { MINUTE } from "@/server/model/words";
import type { Draft, VolumeRule } from "../rule";

/** A cloud may list a new volume only after a while. */
const LISTING_LAG_MS = MINUTE;

/**
 * Whether this cloud source is the one that would list the disk. Where an id names no account, a disk
 * can still only be attached in the account and region of the cluster's machines.
 */
function wouldList(cloud: string, pv: PersistentVolume, { provider, id }: DiskHandle, inventory: Inventory): boolean {
  const { live, details = {} } = inventory.source(cloud) ?? {};
  // An export can be filtered, say to unattached disks. One that has this cluster's attached disks was not.
  const ties = clusterLinksIn(cloud, inventory).filter(
    ({ cluster, how }) => cluster === pv.source && (live || how === "attached"),
  );
  const disks = providerOf(provider, inventory.registry)?.disks;
  const scope = disks?.scopeOf?.(id);
  if (scope !== undefined)
    return ties.some(({ place }) => place === scope) || (live === true && scope === disks?.scopeListedBy?.(details));
  const hostsNodes = (of: Inventory): boolean =>
    of
      .at(pv)
      .list(Nodes)
      .some((node) => machineUnder(node, of)?.source === cloud);
  // A node with no providerID is matched by name, and another project may call its machines the same.
  const isItsProject = !disks?.ifUnlisted || ties.some(({ how }) => how !== "attached");
  return (
    (isItsProject && ties.some(({ how }) => how === "attached")) ||
    (live === true && inventory.derive(`hosts|${cloud}|${pv.source}`, hostsNodes))
  );
}

/** Whether a live cloud would list the PV's disk if it existed, so that it is either a volume of its own or gone. */
export function isInSightOfCloud(pv: PersistentVolume, inventory: Inventory): boolean {
  const handle = handleOfPv(pv, inventory.registry);
  if (!handle || providerOf(handle.provider, inventory.registry)?.disks.ifUnlisted) return false;
  return inventory.peers(pv, "cloud").some((cloud) => {
    const { type, live } = inventory.source(cloud.source) ?? {};
    const isRead = type === handle.provider && live === true && cloud.hasRead(Disks);
    return isRead && inventory.optional(() => wouldList(cloud.source, pv, handle, inventory));
  });
}

function draftFor({ claim, pv, disks, users, attachments }: Volume, inventory: Inventory): Draft | null {
  const handle = pv && disks.length === 0 ? handleOfPv(pv, inventory.registry) : null;
  // A released PV is an orphan either way, and its provisioner deletes the disk a moment before the PV.
  if (!pv || !handle || pv.deletedAt !== null || (!claim && pv.status.phase !== "Available")) return null;
  // A disk that is mounted exists, wherever it is.
  if (attachments.some(({ status }) => status.attached) && users.some(({ state }) => state === "Running")) return null;
  const cloud = inventory
    .peers(pv, "cloud")
    .find(
      ({ source }) => inventory.source(source)?.type === handle.provider && wouldList(source, pv, handle, inventory),
    );
  const listedBy = (pv.createdAt ?? 0) + Math.max(inventory.settings.stuckAfterMs, LISTING_LAG_MS);
  if (!cloud || !inventory.wasReadSince(cloud.source, listedBy) || disksFor(inventory, pv, handle).length > 0)
    return null;
  const elsewhere = providerOf(handle.provider, inventory.registry)?.disks.ifUnlisted;
  return {
    verdict: claim ? "stuck" : "at-risk",
    consequence: `${claim ? "No pod can mount it" : "A PVC that binds to it will never mount"}. Its disk is missing from ${cloud.source}.`,
    summary: claim
      ? `No pod can mount ${describeRef(claim)} until it is restored from a backup. Its disk is missing from ${cloud.source}.`
      : `A PVC that binds to PV ${pv.name} will never mount. Its disk is missing from ${cloud.source}.`,
    evidence: [
      { text: `PV ${pv.name} names disk ${handle.id}.`, ref: pv },
      {
        text: `This cluster's other disks are in ${cloud.source}. All disks there were listed after the PV was made, and this one is not among them.`,
      },
      ...(elsewhere ? [{ text: elsewhere, missing: true }] : []),
    ],
    related: users.flatMap(({ ref, state }) => (state === "Pending" ? ref : [])),
  };
}

/** Whether this rule has a finding on the PV, which then explains why it does not attach or mount. */
export function isDiskMissing(pv: PersistentVolume, inventory: Inventory): boolean {
  if (!handleOfPv(pv, inventory.registry)) return false;
  const volume = inventory.probe(() => volumeOfPv(pv, inventory)).value;
  const { value, gaps } = inventory.probe(() => draftFor(volume, inventory));
  return value !== null && gaps.length === 0;
}

export const missingDisk: VolumeRule = {
  id: "disk-missing",
  title: "Disk is missing",
  check: (volume, _usage, inventory) => draftFor(volume, inventory),
};
