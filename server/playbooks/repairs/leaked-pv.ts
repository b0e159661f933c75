import type { Inventory } from "@/server/inventory/inventory";
import { asPv, LeakedPvs, type LeakedPv } from "@/server/inventory/leaked-pvs";
import { placeOfNotes } from "@/server/inventory/last-seen";
import { Fault } from "@/server/model/fault";
import type { PersistentVolume } from "@/server/model/kubernetes/storage";
import type { Ref } from "@/server/model/ref";
import { rememberStep } from "../parts/remember";
import type { StepDetails } from "../parts/steps";
import type { StepDraft } from "../playbook";

export interface Leak extends Omit<LeakedPv, "pv"> {
  key: string;
  pv: PersistentVolume;
}

/** The latest first. */
export function leaksIn(source: string, inventory: Inventory): Leak[] {
  const place = placeOfNotes(source, inventory);
  return [...inventory.recallAll(LeakedPvs)]
    .flatMap(([key, leak]) => (leak.place === place ? { ...leak, key, pv: asPv(leak, source) } : []))
    .sort((a, b) => b.deletedAt - a.deletedAt);
}

export function leakOf({ source, name, uid }: Ref, inventory: Inventory): Leak {
  const leak = leaksIn(source, inventory).find(({ pv }) => (uid ? pv.uid === uid : pv.name === name));
  if (!leak) throw new Fault("not-found", `Unberth has no open finding on a deleted PV called ${name}.`);
  return leak;
}

export function forgetStep({ key, pv }: Leak, details: StepDetails & { title: string }): StepDraft {
  return rememberStep(pv, LeakedPvs, key, null, details);
}
