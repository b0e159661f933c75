import { driverTraitsOf } from "@/server/inventory/drivers";
import type { Inventory } from "@/server/inventory/inventory";
import type { Act } from "@/server/model/act";
import { mayRemoveFinalizers } from "@/server/model/edits";
import { PersistentVolumes } from "@/server/model/kubernetes/storage";
import type { Blocker } from "@/server/model/plan";
import { kindId, uniqueRefs } from "@/server/model/ref";
import type { PlanDraft } from "./playbook";

function letsPvGo(act: Act): boolean {
  if (kindId(act.target) !== PersistentVolumes.id) return false;
  if (act.type !== "patch") return act.type === "delete";
  return mayRemoveFinalizers(act.edits);
}

/** Whichever playbook made the draft: the PVs that it removes to keep their data, where Retain does not keep it. */
export function recordHazards({ steps, frees = [] }: PlanDraft, inventory: Inventory): Blocker[] {
  const freed = new Set(frees.flatMap(({ links }) => links.map(({ uid }) => uid)));
  const going = steps.flatMap(({ act }) => (act && letsPvGo(act) && !freed.has(act.target.uid) ? act.target : []));
  return uniqueRefs(going).flatMap((ref) => {
    const pv = inventory.resolve(ref, PersistentVolumes);
    if (!pv || !driverTraitsOf(pv.spec, inventory.registry)?.dataGoesWithPv) return [];
    return {
      message: `This would remove PV ${pv.name} and keep its data. But driver ${pv.spec.csi?.driver} may destroy the volume when its PV is deleted, even with Retain. Keep the PV, or copy the data elsewhere first.`,
    };
  });
}
