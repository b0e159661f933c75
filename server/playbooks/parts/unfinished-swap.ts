import { finishRemedy } from "@/server/findings/move/remedies";
import type { Inventory } from "@/server/inventory/inventory";
import { swapInvolving } from "@/server/inventory/moves";
import type { PersistentVolume } from "@/server/model/kubernetes/storage";
import type { Blocker } from "@/server/model/plan";
import { qualifiedName } from "@/server/model/ref";

/** For a plan that would bind either PV of a swap, which only the swap's own end may do. */
export function unfinishedSwapOf(pv: PersistentVolume, inventory: Inventory): Blocker | undefined {
  const swap = swapInvolving(pv, inventory);
  return (
    swap && {
      message: `A move of PVC ${qualifiedName(swap.mark.claim)} has not ended.`,
      remedy: finishRemedy(swap.pv),
    }
  );
}
