import { offerMove } from "@/server/findings/move/offer";
import { classNameOf } from "@/server/inventory/expandability";
import type { Inventory } from "@/server/inventory/inventory";
import { StorageClasses, type Claim } from "@/server/model/kubernetes/storage";
import type { Blocker } from "@/server/model/plan";
import type { Assessment } from "./assess";
import { classNamed } from "./lookup";
import { withoutHelp, type OfferedMove } from "./remedies";

function isStorageClass(name: string | null | undefined, claim: Claim, inventory: Inventory): name is string {
  return Boolean(name && inventory.probe(() => inventory.at(claim).get(StorageClasses, name)).value);
}

/** To the StorageClass of that name if there is one, and otherwise to one that is yet to be chosen. */
export function storageClassMove(claim: Claim, name: string | null | undefined, inventory: Inventory): OfferedMove[] {
  const isKnown = isStorageClass(name, claim, inventory) && name !== classNameOf(claim);
  const to = isKnown ? `to StorageClass ${name}` : "to another StorageClass";
  return offerMove([claim], to, isKnown ? { storageClass: name } : {}, inventory).map((offer) => ({
    ...offer,
    title: `Move the data ${to}`,
    help: "Copies the data to a new volume, which can be of any type. Its workload stops meanwhile.",
  }));
}

/** For a change that the driver will never make, or to a class that is really a StorageClass. */
export function moveInstead({ state, diagnosis }: Assessment, claim: Claim, inventory: Inventory): OfferedMove[] {
  const isMistaken = diagnosis.situation === "class-missing" && isStorageClass(state.requested, claim, inventory);
  return diagnosis.situation === "infeasible" || isMistaken ? storageClassMove(claim, state.requested, inventory) : [];
}

/** For someone who has asked for a class by a name that only a StorageClass has. */
export function meansStorageClass(name: string | undefined, claim: Claim, inventory: Inventory): Blocker | null {
  if (!isStorageClass(name, claim, inventory) || classNamed(inventory.at(claim), name)) return null;
  const lead = `${name} is a StorageClass, and this plan changes a VolumeAttributesClass.`;
  if (name === classNameOf(claim)) return { message: `${lead} The PVC has StorageClass ${name} already.` };
  return {
    message: `${lead} A PVC gets another StorageClass only by moving its data to a new volume.`,
    remedy: storageClassMove(claim, name, inventory).map(withoutHelp)[0],
  };
}
