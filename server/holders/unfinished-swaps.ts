import type { Inventory } from "@/server/inventory/inventory";
import { damagedSwapInvolving, movedOn, swapInvolving } from "@/server/inventory/moves";
import type { PersistentVolume } from "@/server/model/kubernetes/storage";
import { qualifiedName } from "@/server/model/ref";
import type { Holder } from "@/server/model/volume";
import { heldByMark, type HolderSource } from "./holder-source";

/** No plan can finish such a swap, so a person may overrule it. */
function heldByDamagedMark(pv: PersistentVolume, inventory: Inventory): Holder[] {
  const marked = damagedSwapInvolving(pv, inventory);
  if (!marked) return [];
  const reason = `The mark of a swap on PV ${marked.name} cannot be read, so this PV may have a PVC's only current data.`;
  return [heldByMark("damaged-move", "A move", reason)];
}

/** Either PV may be the one that has the claim's data, so finishing the move is the only way to let go of them. */
export const unfinishedSwaps: HolderSource = {
  id: "unfinished-swaps",
  holdsVolume({ pv }, inventory) {
    if (!pv) return [];
    const find = (): ReturnType<typeof swapInvolving> => swapInvolving(pv, inventory);
    const swap = movedOn(pv) ? find() : inventory.optional(find);
    if (!swap) return heldByDamagedMark(pv, inventory);
    const reason = `PVC ${qualifiedName(swap.mark.claim)} is being moved ${swap.pv.uid === pv.uid ? "to" : "from"} this PV, and the swap has not ended.`;
    return [{ id: "move", title: "A move", reason, overrulable: false }];
  },
};
