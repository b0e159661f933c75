import { keepMarks } from "@/server/holders/built-in/keep-marks";
import { volumeOfPv } from "@/server/inventory/chains/kubernetes";
import type { Inventory } from "@/server/inventory/inventory";
import { pvsSharingDisk } from "@/server/inventory/links";
import { PersistentVolumes, type PersistentVolume } from "@/server/model/kubernetes/storage";
import type { Blocker, Check } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { capitalize } from "@/server/model/words";
import { oneTarget } from "../arguments";
import { defineCheck, failed, met } from "../check";
import { snapshotGuards } from "./backends";
import { hasFields } from "./checks";
import { NOT_KEPT } from "./disposal";
import { ownsItsDisk, withStorageReadAgain } from "./volume-checks";

/** A mark counts wherever it is on the chain: the claim, the PV, the backend's object or the disk. */
export function isMarkedToKeep(volume: Volume, inventory: Inventory): boolean {
  return (keepMarks.holdsVolume?.(volume, inventory) ?? []).length > 0;
}

/** Why a provisioner must not be let at this volume. */
export function reasonsToKeep(volume: Volume, inventory: Inventory): Blocker[] {
  const { pv, head } = volume;
  const sharers = (pv ? pvsSharingDisk(inventory, pv) : []).map((sharer) => `PV ${sharer.name} uses the same disk`);
  const marks = isMarkedToKeep(volume, inventory) ? ["it is marked to be kept"] : [];
  return [...sharers, ...marks].map((why) => ({
    message: `This would let the provisioner destroy the disk of ${describeRef(head)}, but ${why}. Choose to keep the disk.`,
  }));
}

/** The reasons to keep a PV's disk, asked of the live system. A PV that has gone already gives none. */
export const nothingKeeps = defineCheck({
  type: "nothing-keeps",
  args: oneTarget,
  text: ({ target }) => `Nothing marks ${describeRef(target)} to be kept, and no other PV uses its disk.`,
  judge({ target }, inventory) {
    const pv = inventory.at(target).get(PersistentVolumes, target.name);
    if (!pv) return met();
    const alone = ownsItsDisk.judge({ target }, inventory);
    if (alone.state !== "met") return alone;
    return isMarkedToKeep(withStorageReadAgain(volumeOfPv(pv, inventory), inventory), inventory)
      ? failed(`${capitalize(describeRef(target))} is now marked to be kept.`)
      : met();
  },
  shell({ target }, kubectl) {
    const tests = [
      hasFields.shell?.({ target, expect: [NOT_KEPT] }, kubectl),
      ownsItsDisk.shell?.({ target }, kubectl),
    ];
    return tests.every(Boolean) ? tests.join(" && ") : null;
  },
});

/** To be asked before each act that lets a provisioner destroy the volume. */
export function reclaimGuards(volume: Volume, pv: PersistentVolume, inventory: Inventory): Check[] {
  return [nothingKeeps({ target: pv }), ...snapshotGuards(volume, inventory)];
}
