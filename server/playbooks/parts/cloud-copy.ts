import { shortName } from "@/server/inventory/disks/marks";
import type { Inventory } from "@/server/inventory/inventory";
import { providerOf } from "@/server/inventory/providers";
import { claimSavedOn, CopyOrigins, type CopyOrigin } from "@/server/inventory/safety-copies";
import { recordOf, type Disk } from "@/server/model/cloud";
import type { JsonObject } from "@/server/model/json";
import { PROVISIONED_BY } from "@/server/model/kubernetes/storage";
import { describeRef, refOf } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { storable } from "../check";
import type { StepDraft } from "../playbook";
import { copyIsUsable } from "./copy-checks";
import { describeDisk } from "./disks";
import { rememberStep } from "./remember";
import { saveClaim } from "./saved-claim";

export const AWAIT_COPY = {
  reason: "The copy must be usable before anything can destroy the data.",
  waitsFor: "the copy to become usable",
  deadlineSeconds: 4 * 3600,
};

export function canBeCopied({ provider }: Disk, inventory: Inventory): boolean {
  return providerOf(provider, inventory.registry)?.copies !== undefined;
}

function originOf({ claim, pv, namespace }: Volume, disk: Disk, inventory: Inventory): CopyOrigin {
  const provisioner = pv?.annotations[PROVISIONED_BY];
  return {
    disk: { label: shortName(disk), ...recordOf(disk), tags: disk.tags ?? {} },
    pv: pv
      ? {
          source: pv.source,
          identity: inventory.source(pv.source)?.identity ?? null,
          name: pv.name,
          labels: pv.labels,
          annotations: provisioner ? { [PROVISIONED_BY]: provisioner } : {},
          spec: storable(pv.spec) as JsonObject,
        }
      : null,
    claim: (pv && (claim ? saveClaim(claim, pv) : claimSavedOn(pv))) ?? null,
    namespace,
  };
}

export function cloudCopySteps(
  volume: Volume,
  disk: Disk,
  { key, expiresAt }: { key: string; expiresAt: number },
  inventory: Inventory,
): StepDraft[] {
  const target = refOf(disk);
  const name = volume.claim ? `the disk of ${describeRef(volume.claim)}` : describeDisk(disk);
  return [
    rememberStep(target, CopyOrigins, key, originOf(volume, disk, inventory), {
      title: `Record how to restore ${name}`,
      reason: "A cloud's copy holds the data, but not the disk's type, zone and settings, nor any PV or PVC.",
    }),
    {
      title: `Make a safety copy of ${name}`,
      target,
      act: { type: "copy-disk", target, key, expiresAt, place: disk.copyPlace?.name },
      done: [copyIsUsable({ disk: target, key })],
      ...AWAIT_COPY,
    },
  ];
}
