import { usageOf } from "@/server/holders/usage";
import { volumeOfDisk } from "@/server/inventory/chains/disk";
import { volumeOfPv } from "@/server/inventory/chains/kubernetes";
import { monthlyCostOf } from "@/server/inventory/cost";
import { pvsOfDisk } from "@/server/inventory/disks/clusters";
import { DiskHistories, historyOf, lastNamedAt } from "@/server/inventory/disks/history";
import type { Host } from "@/server/inventory/disks/machines";
import { shortName } from "@/server/inventory/disks/marks";
import { straysOf } from "@/server/inventory/disks/strays";
import type { Inventory } from "@/server/inventory/inventory";
import { placeOfNotes } from "@/server/inventory/last-seen";
import { claimNamedBy } from "@/server/inventory/volume-names";
import { Disks, type Disk } from "@/server/model/cloud";
import { noteOn } from "@/server/model/notes";
import { describeRef, refOf } from "@/server/model/ref";
import { chainOf, type Volume } from "@/server/model/volume";
import { capitalize, listOf } from "@/server/model/words";
import type { Draft, ObjectObserver, ObjectRule } from "../rule";
import { leakedDisk, leakedRootDisk } from "./unnamed-disk";

/** At first sight the cluster and the cloud were read together, so a mismatch is not the lag of one behind the other. */
function straySince(disk: Disk, inventory: Inventory): number {
  const history = historyOf(disk, inventory);
  return history ? (history.straySince ?? inventory.now) : (disk.createdAt ?? 0);
}

function isOrphan(volume: Volume, inventory: Inventory): boolean {
  const usage = usageOf(volume, inventory);
  return (
    usage.state === "unwanted" && [leakedDisk, leakedRootDisk].some((rule) => rule.check(volume, usage, inventory))
  );
}

function strayRule(
  id: string,
  title: string,
  picks: (host: Host) => boolean,
  word: (disk: string, hosts: string) => Pick<Draft, "consequence" | "summary" | "evidence">,
): ObjectRule<Disk> {
  return {
    id,
    title,
    kind: Disks,
    check(disk, inventory) {
      const strays = disk.state === "busy" ? [] : straysOf(disk, inventory).filter(picks);
      if (strays.length === 0) return null;
      const since = straySince(disk, inventory);
      // A cluster's watch shows a detach at once, and the cloud's poll only later.
      if (!inventory.isOverdue(since) || (historyOf(disk, inventory) && !inventory.wasReadSince(disk.source, since)))
        return null;
      const [pv] = pvsOfDisk(disk, inventory);
      const volume = pv ? volumeOfPv(pv, inventory) : volumeOfDisk(disk, inventory);
      // Deleting an orphan detaches it on the way.
      if (!pv && isOrphan(volume, inventory)) return null;
      return {
        verdict: "stuck",
        ...word(
          `disk ${shortName(disk)}${volume.claim ? ` of ${describeRef(volume.claim)}` : ""}`,
          listOf(strays.map(({ label }) => label)),
        ),
        subject: volume.head,
        related: [...chainOf(volume), ...strays.flatMap(({ node, machine }) => node ?? machine ?? [])],
        volumeIds: [volume.id],
        bytes: volume.bytes,
        monthlyCost: monthlyCostOf(volume, inventory),
        since: since === (disk.createdAt ?? 0) ? null : since,
        remedies: [{ playbook: "detach-disk", target: disk, title: "Detach the disk" }],
      };
    },
  };
}

export const attachedToGoneMachine = strayRule(
  "disk-on-gone-machine",
  "Attached to a machine that is gone",
  ({ power }) => power === "gone",
  (disk, hosts) => ({
    consequence: "The disk can be neither used nor deleted. It is still attached to a machine that is gone.",
    summary: `${capitalize(disk)} can be neither used nor deleted. It is still attached to machine ${hosts}, which is gone.`,
    evidence: [{ text: `The cloud was asked for ${hosts} by id, and has no such machine.` }],
  }),
);

export const unexplainedAttachment = strayRule(
  "disk-attached-unexplained",
  "Disk attached outside Kubernetes",
  ({ power }) => power !== "gone",
  (disk, hosts) => ({
    consequence: "Kubernetes will never detach the disk. The cluster has no record that it is attached.",
    summary: `Kubernetes will never detach ${disk} from node ${hosts}. The cluster has no record that it is attached.`,
    evidence: [
      { text: `No VolumeAttachment or pod wants the disk on ${hosts}.` },
      { text: "The node lists it as neither attached nor in use." },
    ],
  }),
);

export const diskHistoryObserver: ObjectObserver<Disk> = {
  kind: Disks,
  observe(disk, inventory) {
    const history = historyOf(disk, inventory);
    const named = inventory.probe(() => pvsOfDisk(disk, inventory)[0]);
    const strays = inventory.probe(() => straysOf(disk, inventory));
    const pv = named.value ? refOf(named.value) : (history?.pv ?? null);
    const claim = named.value ? claimNamedBy(named.value) : history?.claim;
    // While a cluster is unread, what it last said stands.
    const namedUntil = named.value
      ? null
      : named.gaps.length > 0
        ? (history?.namedUntil ?? null)
        : lastNamedAt(disk, inventory);
    const stray =
      strays.gaps.length > 0
        ? (history?.straySince ?? null)
        : strays.value.length > 0
          ? straySince(disk, inventory)
          : null;
    if (!history && (strays.gaps.length > 0 || (!pv && stray === null))) return [];
    const place = placeOfNotes(disk.source, inventory);
    return [noteOn(DiskHistories, disk.uid, { place, pv, ...(claim && { claim }), namedUntil, straySince: stray })];
  },
};
