import { z } from "zod";
import type { Inventory } from "@/server/inventory/inventory";
import { wasMovedTo } from "@/server/inventory/moves";
import { Claims, PersistentVolumes, type Claim, type PersistentVolume } from "@/server/model/kubernetes/storage";
import type { Confirmation } from "@/server/model/plan";
import { describeRef } from "@/server/model/ref";
import { capitalize } from "@/server/model/words";
import { storedRef } from "../arguments";
import { defineCheck, failed, met } from "../check";

/** A later claim with the name of the one that left this PV. Whatever made it may have expected the old data. */
export function returnedClaimOf(pv: PersistentVolume, inventory: Inventory): Claim | undefined {
  const { namespace, name, uid } = pv.spec.claimRef ?? {};
  const claim = name ? inventory.at(pv).get(Claims, name, namespace) : undefined;
  if (!claim || claim.uid === uid || claim.spec.volumeName === pv.name) return undefined;
  return wasMovedTo(claim.spec.volumeName, pv, inventory) ? undefined : claim;
}

export function describeReturn(claim: Claim): string {
  return `${capitalize(describeRef(claim))} has come back without its old data.`;
}

/** It is about the UID, so that consent given for one claim is never taken for the next. */
export function returnConsent(claim: Claim): Confirmation {
  return {
    id: "returned-claim",
    prompt: `${describeReturn(claim)} Type its name to confirm that the new PVC (${claim.uid}) does not need that data.`,
    expected: claim.name,
    about: claim.uid,
  };
}

/** `known` is the UID of the claim that the plan asked about. */
export const noClaimHasReturned = defineCheck({
  type: "no-claim-returned",
  args: z.object({ target: storedRef, known: z.string().optional() }),
  text: ({ target }) => `The PVC of ${describeRef(target)} has not come back since the plan was made.`,
  judge({ target, known }, inventory) {
    const pv = inventory.resolve(target, PersistentVolumes);
    const claim = pv && returnedClaimOf(pv, inventory);
    return claim && claim.uid !== known ? failed(describeReturn(claim)) : met();
  },
});
