import { z } from "zod";
import type { Inventory } from "@/server/inventory/inventory";
import { pvsSharingDisk } from "@/server/inventory/links";
import { whyNotMovable } from "@/server/inventory/movability";
import { Claims, PersistentVolumes, type Claim, type PersistentVolume } from "@/server/model/kubernetes/storage";
import type { Blocker, Check } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import { capitalize } from "@/server/model/words";
import { storedRef, strings } from "../arguments";
import { defineCheck, failed, goneOrReplaced, met } from "../check";
import { hasFields } from "../parts/checks";
import { phaseIs } from "../parts/steps";
import { isOnAnyNode, nodesWithData } from "./source-nodes";

/** Its claim could write to the data during the copy, and would go on using the old volume afterwards. */
function whyShared(pv: PersistentVolume, inventory: Inventory): string | undefined {
  const sharer = pvsSharingDisk(inventory, pv).find(({ status }) => status.phase !== "Released");
  return sharer && `PV ${sharer.name} uses the storage of PV ${pv.name}, and a pod could write to the data through it.`;
}

/** Why a copy might not be of all the claim's data, as it is when the claim is swapped. */
export function whyNoTrueCopy(claim: Claim, pv: PersistentVolume, inventory: Inventory): Blocker | null {
  const message =
    isOnAnyNode(pv, inventory) && nodesWithData(claim, pv, inventory).length === 0
      ? `PV ${pv.name} is a host path that names no node, so only a running pod shows which node has its data. Run the PVC's pods on that one node first.`
      : whyShared(pv, inventory);
  return message ? { message } : null;
}

export const isMovable = defineCheck({
  type: "movable",
  /** `sharers` has the UIDs of the Released PVs that stood on the same storage when the plan was made. */
  args: z.object({ claim: storedRef, pv: storedRef, sharers: strings }),
  text: ({ claim, pv }) =>
    `${capitalize(describeRef(claim))} is still bound to PV ${pv.name}, and no other PV leads to its data.`,
  judge({ claim: ref, pv: pvRef, sharers }, inventory) {
    const [claim, pv] = [inventory.resolve(ref, Claims), inventory.resolve(pvRef, PersistentVolumes)];
    if (!claim || !pv) return goneOrReplaced(claim ? pvRef : ref);
    const obstacle = whyNotMovable(claim, inventory)?.message ?? whyShared(pv, inventory);
    if (obstacle) return failed(obstacle);
    const added = pvsSharingDisk(inventory, pv).find(({ uid }) => !sharers.includes(uid));
    return added ? failed(`PV ${added.name} now uses the storage of PV ${pv.name}.`) : met();
  },
  shell({ claim: target, pv }, kubectl) {
    const expect = [phaseIs("Bound"), { path: ["spec", "volumeName"], value: pv.name }];
    return hasFields.shell?.({ target, expect }, kubectl) ?? null;
  },
});

export function stillMovable({ claim, pv }: { claim: Claim; pv: PersistentVolume }, inventory: Inventory): Check {
  return isMovable({ claim, pv, sharers: pvsSharingDisk(inventory, pv).map(({ uid }) => uid) });
}
