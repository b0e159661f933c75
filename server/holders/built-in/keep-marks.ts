import type { Registry } from "@/server/extension-points/registry";
import { cleanerSparing } from "@/server/inventory/disks/cleaners";
import type { Inventory } from "@/server/inventory/inventory";
import { keepOf, OWNER_KEEP_HOLDER } from "@/server/inventory/owner-questions";
import { isKubeObject } from "@/server/model/kubernetes/object";
import { KEEP_ANNOTATION, KEEP_TAG } from "@/server/model/marks";
import { describeAnswer } from "@/server/model/owner-words";
import { describeRef, refOf, type Ref } from "@/server/model/ref";
import type { Holder, Volume } from "@/server/model/volume";
import type { HolderSource } from "../holder-source";

const KEEP_HOLDER = "keep";

function markOf({ head, pv, backend, disks }: Volume, registry: Registry): { on: Ref; reason: string } | undefined {
  const annotated = [head, pv, backend].map((fact) => ({
    on: fact,
    reason: fact && isKubeObject(fact) ? fact.annotations[KEEP_ANNOTATION] : undefined,
  }));
  const tagged = disks.map((disk) => ({
    on: disk,
    reason: disk.tags?.[KEEP_TAG] ?? cleanerSparing(disk, registry)?.keepTag.reason,
  }));
  return [...annotated, ...tagged].flatMap(({ on, reason }) => (on && reason !== undefined ? { on, reason } : []))[0];
}

function markHolder(volume: Volume, registry: Registry): Holder | undefined {
  const mark = markOf(volume, registry);
  return (
    mark && {
      id: KEEP_HOLDER,
      ref: refOf(mark.on),
      title: "A keep mark",
      reason: `On ${describeRef(mark.on)}: ${mark.reason || "no reason given"}`,
      overrulable: false,
    }
  );
}

function ownerHolder(volume: Volume, inventory: Inventory): Holder | undefined {
  const kept = keepOf(volume, inventory);
  return (
    kept && {
      id: OWNER_KEEP_HOLDER,
      title: `Owner ${kept.owner}`,
      reason: describeAnswer(kept.answer),
      overrulable: false,
    }
  );
}

/** A person's word that a volume is wanted: a mark, or its owner's answer. It is taken back, never overruled. */
export const keepMarks: HolderSource = {
  id: "keep-marks",
  holdsVolume: (volume, inventory) =>
    [markHolder(volume, inventory.registry), ownerHolder(volume, inventory)].filter((holder) => holder !== undefined),
};
