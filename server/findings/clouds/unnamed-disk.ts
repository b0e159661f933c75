import type { Registry } from "@/server/extension-points/registry";
import { cleanerOf } from "@/server/inventory/disks/cleaners";
import { historyOf } from "@/server/inventory/disks/history";
import { hostsOf } from "@/server/inventory/disks/machines";
import { machineMadeWith } from "@/server/inventory/disks/managed-clusters";
import {
  originalClaimOf,
  diskOriginOf,
  diskMakerOf,
  isDriverMade,
  shortName,
  soleTagOf,
} from "@/server/inventory/disks/marks";
import { ownershipOf, type Ownership } from "@/server/inventory/disks/ownership";
import type { Inventory } from "@/server/inventory/inventory";
import type { Disk } from "@/server/model/cloud";
import type { Evidence, Finding, Remedy } from "@/server/model/finding";
import { refOf } from "@/server/model/ref";
import type { Idle, Usage, Volume } from "@/server/model/volume";
import { orphanDraft } from "../disuse";
import type { Draft, VolumeRule } from "../rule";
import { saying } from "../wording";

type DiskTest = (disk: Disk, registry: Registry) => boolean;

interface Case {
  disk: Disk;
  idle: Idle;
  ownership: Ownership;
}

/** A disk that no PV names and nothing wants, once it is past the grace period. */
function caseOf(volume: Volume, usage: Usage, inventory: Inventory, applies: DiskTest): Case | null {
  const { registry } = inventory;
  const [disk] = volume.disks;
  if (!disk || disk !== volume.head || diskMakerOf(disk, "without-pv", registry) || !applies(disk, registry))
    return null;
  if (usage.state === "in-use" || usage.state === "held" || disk.state === "busy" || disk.state === "deleting")
    return null;
  if (!inventory.isOlderThan(usage.idle.since, inventory.settings.graceMs)) return null;
  return { disk, idle: usage.idle, ownership: ownershipOf(disk, inventory) };
}

function subjectOf(disk: Disk, registry: Registry): string {
  const claim = originalClaimOf(disk, registry);
  return claim ? `the disk made for PVC ${claim}` : `disk ${shortName(disk)}`;
}

function evidenceOn({ disk, ownership }: Case, inventory: Inventory): Evidence[] {
  const [claim, { pv }] = [originalClaimOf(disk, inventory.registry), diskOriginOf(disk, inventory.registry)];
  const last = historyOf(disk, inventory)?.pv;
  const clusters = inventory.peers(disk, "kubernetes").length;
  const gone = hostsOf(disk, inventory).map(({ label }) => ({
    text: `It is still attached to machine ${label}, which is gone.`,
  }));
  return [
    ...ownership.evidence,
    ...(claim || pv
      ? [
          {
            text: `Its tags say that it was made for ${claim ? `PVC ${claim}` : `PV ${pv}`}.`,
          },
        ]
      : []),
    ...(last ? [{ text: `Unberth last saw it named by PV ${last.name} in ${last.source}.` }] : []),
    {
      text: clusters > 0 ? "No PV, pod or template names it." : "No cluster is connected, so no PVs were compared.",
    },
    ...(gone.length > 0 ? gone : [{ text: "It is attached to no machine." }]),
  ];
}

function groupOf({ disk, ownership: { state, name } }: Case, registry: Registry): Finding["group"] {
  if (!name) return undefined;
  const [id, target] = [`${state}:${disk.source}:${name}`, refOf(disk)];
  if (state === "unknown") {
    const remedy: Remedy | undefined = soleTagOf(disk, registry) && {
      playbook: "settle-owner",
      target,
      title: "Say whose they are",
      options: { scope: "tag" },
    };
    return {
      id,
      title: `Disks tagged for ${name}`,
      note: "They may still be wanted. Unberth cannot tell which cluster has that tag.",
      remedy,
    };
  }
  if (state !== "cluster-gone") return undefined;
  return {
    id,
    title: `Left by deleted cluster ${name}`,
    note: "The cluster is gone, and these disks were not deleted with it.",
    remedy: { playbook: "sweep-cluster", target, title: "Delete these disks", options: { cluster: name } },
  };
}

function orphan(found: Case, volume: Volume, usage: Usage, inventory: Inventory): Draft | null {
  const { disk, ownership } = found;
  const inBrief = {
    "cluster-gone": "Its cluster is gone, and it was not deleted with it.",
    "machine-gone": "The server that it was made for is gone.",
    "cluster-read": "No PV in its cluster names it.",
    unknown: "",
  }[ownership.state];
  const why = {
    "cluster-gone": `It was left behind by ${ownership.name}, which is gone`,
    "machine-gone": "The server that it was made for is gone",
    "cluster-read": `It belongs to ${ownership.cluster}, where no PV names it`,
    unknown: "",
  }[ownership.state];
  const cleanerNote = ownership.state === "cluster-gone" && cleanerOf(disk, inventory.registry)?.notes.leftovers;
  const draft = orphanDraft(volume, usage, inventory, {
    consequence: `Nothing uses it. ${inBrief}`,
    what: `Nothing uses ${subjectOf(disk, inventory.registry)}. ${why}`,
    evidence: [...evidenceOn(found, inventory), ...(cleanerNote ? [{ text: cleanerNote }] : [])],
  });
  return draft && { ...draft, group: groupOf(found, inventory.registry) };
}

function isRoot(disk: Disk, registry: Registry): boolean {
  return machineMadeWith(disk, registry) !== undefined || (disk.bootable === true && !isDriverMade(disk, registry));
}

function leakRule(id: string, title: string, applies: DiskTest): VolumeRule {
  return {
    id,
    title,
    forPolicies: true,
    check(volume, usage, inventory) {
      const found = caseOf(volume, usage, inventory, applies);
      return found && found.ownership.state !== "unknown" ? orphan(found, volume, usage, inventory) : null;
    },
  };
}

export const leakedDisk = leakRule("leaked-disk", "Leaked disk", (disk, registry) => !isRoot(disk, registry));
export const leakedRootDisk = leakRule("leaked-root-disk", "Leaked root disk", isRoot);

export const unknownDisk: VolumeRule = {
  id: "disk-of-unknown-owner",
  title: "Disk of unknown origin",
  check(volume, usage, inventory) {
    const found = caseOf(volume, usage, inventory, () => true);
    if (found?.ownership.state !== "unknown") return null;
    const { disk, idle } = found;
    return {
      verdict: "unknown",
      ...saying(
        subjectOf(disk, inventory.registry),
        "may still be wanted. It looks unused, but Unberth cannot tell whose it is.",
      ),
      nextStep: "Connect the cluster that it belongs to, or say whose it is.",
      evidence: evidenceOn(found, inventory),
      idle,
      remedies: [{ playbook: "settle-owner", target: disk, title: "Say whose it is" }],
      group: groupOf(found, inventory.registry),
    };
  },
};
