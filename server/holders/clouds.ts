import { handleOfDisk } from "@/server/inventory/disk-handles";
import { inEveryCluster } from "@/server/inventory/disks/clusters";
import { historyOf } from "@/server/inventory/disks/history";
import { hostsOf } from "@/server/inventory/disks/machines";
import { diskOriginOf, shortName } from "@/server/inventory/disks/marks";
import { ownerOverrideOf } from "@/server/inventory/disks/owner-overrides";
import { defineIndex } from "@/server/inventory/fact-index";
import { podsInlining, templatesInlining, type Storage } from "@/server/inventory/inline-users";
import type { Inventory, Scope } from "@/server/inventory/inventory";
import { boundPv } from "@/server/inventory/links";
import { QUARANTINE_HOLDER, quarantineOf } from "@/server/inventory/quarantine";
import type { Disk, DiskAttachment } from "@/server/model/cloud";
import { Claims, type Claim } from "@/server/model/kubernetes/storage";
import { refOf } from "@/server/model/ref";
import type { Holder, Volume } from "@/server/model/volume";
import { formatTimeLeft } from "@/server/model/words";
import { heldBy, heldByMark, type HolderSource } from "./holder-source";

const claimsByOrigin = defineIndex(Claims, ({ uid, spec }) => (spec.volumeName ? [uid, spec.volumeName] : [uid]));

export function machineHolderId({ machine }: DiskAttachment): string {
  return `attached:${machine}`;
}

function heldByMachines(disk: Disk, inventory: Inventory): Holder[] {
  if (disk.attachments.length === 0 && (disk.state === "attached" || disk.state === "reserved"))
    return [
      {
        id: "attached",
        title: "The cloud",
        reason: `Its state is ${disk.providerState}, though no machine is named.`,
        overrulable: false,
      },
    ];
  return hostsOf(disk, inventory).flatMap(({ attachment, machine, power, label }) => {
    if (power === "gone") return [];
    const reason = `The disk is attached to it${attachment.boot ? " as its boot disk" : ""}${power === "off" ? ", and it may be started again" : ""}.`;
    return {
      id: machineHolderId(attachment),
      ref: machine && refOf(machine),
      title: `Machine ${label}`,
      reason,
      overrulable: !attachment.boot,
    };
  });
}

/** A claim whose PV is yet to come, or is lost, has no other link to its data. */
function heldByClaims(disk: Disk, inventory: Inventory): Holder[] {
  const { claimUid, pv } = diskOriginOf(disk, inventory.registry);
  const keys = [...new Set([claimUid, pv, shortName(disk), historyOf(disk, inventory)?.pv?.name])].filter(
    (key) => key !== undefined,
  );
  const unbound = (cluster: Scope): Claim[] =>
    keys.flatMap((key) => cluster.find(claimsByOrigin, key)).filter((claim) => !boundPv(cluster, claim));
  return inEveryCluster(disk, inventory, unbound).map((claim) =>
    heldBy(
      claim,
      claim.spec.volumeName
        ? `It has lost PV ${claim.spec.volumeName}, and this disk is its data.`
        : "The disk was made for it, and its PV has not been created yet.",
    ),
  );
}

function heldInline(storage: Storage, from: { source: string }, inventory: Inventory): Holder[] {
  const pods = inEveryCluster(from, inventory, (cluster) => podsInlining(cluster, storage));
  const templates = inEveryCluster(from, inventory, (cluster) => templatesInlining(cluster, storage));
  return [
    ...pods.map((pod) => heldBy(pod, "It names the storage directly, with no PV.")),
    ...templates.map((workload) => heldBy(workload, "Its pod template names the storage directly, with no PV.")),
  ];
}

/** A PV that its own cluster has done with may stand on a disk that something else has since taken up. */
function heldPastPv({ pv, disks, attachments, users }: Volume, inventory: Inventory): Holder[] {
  if (!pv || attachments.length > 0 || users.some(({ active }) => active)) return [];
  // No plan for a PV detaches a disk or deletes such a pod, so none of these can be set aside.
  return inventory
    .optional(() => [...disks.flatMap((disk) => heldByMachines(disk, inventory)), ...heldInline(pv, pv, inventory)])
    .map((holder) => ({ ...holder, overrulable: false }));
}

function heldByOverride(disk: Disk, inventory: Inventory): Holder[] {
  const settled = ownerOverrideOf(disk, inventory);
  return settled?.owner === "other"
    ? [heldByMark("settled-owner", settled.name, `It is on the record as theirs: ${settled.note}`, settled.name)]
    : [];
}

function heldByService({ managedBy }: Disk): Holder[] {
  const reason = "The cloud says that this service manages the disk, so only it can tell whether it is wanted.";
  return managedBy ? [{ id: "managed", title: `Service ${managedBy}`, reason, overrulable: false }] : [];
}

function heldByProtection({ deleteProtection }: Disk): Holder[] {
  if (!deleteProtection) return [];
  const reason = `The cloud protects the disk against deletion, and Unberth never lifts that. ${deleteProtection.howToLift}`;
  return [{ id: "delete-protection", title: "Delete protection", reason, overrulable: false }];
}

function heldByQuarantine(volume: Volume, inventory: Inventory): Holder[] {
  const until = quarantineOf(volume)?.until;
  if (until === undefined || (until !== null && inventory.isOlderThan(until - 1, 1))) return [];
  const reason =
    until === null
      ? "Its quarantine mark has no date that Unberth can read."
      : `It is in quarantine for another ${formatTimeLeft(until - inventory.now)}.`;
  return [heldByMark(QUARANTINE_HOLDER, "The recycle bin", reason)];
}

/** What wants a cloud disk, and the recycle bin. */
export const cloudHolders: HolderSource = {
  id: "clouds",
  holdsVolume(volume, inventory) {
    const bare = volume.disks.filter((disk) => disk === volume.head);
    return [
      ...heldByQuarantine(volume, inventory),
      ...heldPastPv(volume, inventory),
      ...volume.disks.flatMap(heldByProtection),
      ...bare.flatMap((disk) => [
        ...heldByMachines(disk, inventory),
        ...heldInline(handleOfDisk(disk), disk, inventory),
        ...heldByClaims(disk, inventory),
        ...heldByService(disk),
        ...heldByOverride(disk, inventory),
      ]),
    ];
  },
};
