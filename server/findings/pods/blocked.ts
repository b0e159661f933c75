import { capacityOfClaims } from "@/server/inventory/chains/capacity";
import type { Inventory } from "@/server/inventory/inventory";
import type { Cause, Evidence, Remedy } from "@/server/model/finding";
import type { Claim } from "@/server/model/kubernetes/storage";
import { describeRef, refKey, type Ref } from "@/server/model/ref";
import { capitalize } from "@/server/model/words";
import type { Draft } from "../rule";

/** What keeps a pod or a workload from starting. `nextStep` and `remedies` must suit all that share the cause's id. */
export interface Blockage extends Cause {
  nextStep: string;
  evidence: Evidence[];
  /** Those of its claims that the cause concerns. Their volumes are stuck. */
  claims: readonly Claim[];
  related?: Ref[];
  remedies?: Remedy[];
}

export function blocked(subject: Ref, since: number | null, inventory: Inventory, blockage: Blockage): Draft {
  const { id, text, textForMany, brief, claims, related = [], ...advice } = blockage;
  return {
    verdict: "stuck",
    subject,
    consequence: `It cannot start. ${brief ?? text}`,
    summary: `${capitalize(describeRef(subject))} cannot start. ${text}`,
    cause: { id, text, textForMany, brief },
    related: [...claims, ...related],
    volumeIds: claims.map(refKey),
    bytes: capacityOfClaims(claims, inventory),
    since,
    ...advice,
  };
}
