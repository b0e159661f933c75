import { z } from "zod";
import type { Scope } from "@/server/inventory/inventory";
import { Claims, type Claim } from "@/server/model/kubernetes/storage";
import { claimNamesOf, Pods, type Pod } from "@/server/model/kubernetes/workloads";
import { describeRef } from "@/server/model/ref";
import { storedRef, strings } from "../arguments";
import { defineCheck, failed, met } from "../check";

/** The claims that go when a pod does: those that it owns, and those whose pending delete it holds up. */
export function claimsGoingWith(pod: Pod, cluster: Scope): Claim[] {
  return claimNamesOf(pod)
    .flatMap((name) => cluster.get(Claims, name, pod.namespace) ?? [])
    .filter(
      ({ owners, deletedAt }) =>
        owners.some(({ uid }) => uid === pod.uid) || (deletedAt !== null && Boolean(pod.spec.nodeName)),
    );
}

/** A generic ephemeral volume is scratch space, made anew for the next pod. */
export function isScratchOf(pod: Pod, claim: Claim): boolean {
  return pod.spec.volumes?.some(({ name, ephemeral }) => ephemeral && claim.name === `${pod.name}-${name}`) ?? false;
}

export const takesOnlyClaims = defineCheck({
  type: "pod-takes-only",
  args: z.object({ target: storedRef, known: strings }),
  text: ({ target }) => `Deleting ${describeRef(target)} deletes no PVC that the plan does not name.`,
  judge({ target, known }, inventory) {
    const pod = inventory.resolve(target, Pods);
    const added =
      pod &&
      claimsGoingWith(pod, inventory.at(pod)).find((claim) => !known.includes(claim.uid) && !isScratchOf(pod, claim));
    return added ? failed(`Deleting ${describeRef(target)} would now delete ${describeRef(added)}.`) : met();
  },
});
