import type { Scope } from "@/server/inventory/inventory";
import { quotaHeadroomOf, chargeOf, counts } from "@/server/inventory/quotas";
import { Quotas, type Quota } from "@/server/model/kubernetes/classes";
import type { Claim } from "@/server/model/kubernetes/storage";
import { formatBytes } from "@/server/model/words";
import { classStateOf, namesOf } from "./state";

/** The quotas that count a claim only because its status still names a class that it has given up. */
export function quotasHeldByTarget(cluster: Scope, claim: Claim): Quota[] {
  const state = classStateOf(claim);
  const without = namesOf({ ...state, target: null });
  return cluster
    .list(Quotas, claim.namespace)
    .filter((quota) => counts(quota, namesOf(state)) && !counts(quota, without));
}

/** A sentence for each quota that has no room for all of these claims to request `to`. */
export function quotaShortfalls(cluster: Scope, claims: readonly Claim[], to: string | null): string[] {
  const namespaces = new Set(claims.map(({ namespace }) => namespace));
  return [...namespaces].flatMap((namespace) =>
    cluster.list(Quotas, namespace).flatMap((quota) => {
      const entering = claims.filter((claim) => {
        const state = classStateOf(claim);
        const enters = !counts(quota, namesOf(state)) && counts(quota, namesOf({ ...state, requested: to }));
        return claim.namespace === namespace && enters;
      });
      return quotaHeadroomOf(quota).flatMap((allowance) => {
        const needed = entering.reduce((sum, claim) => sum + chargeOf(claim, allowance), 0);
        const { resource, unit, used, hard } = allowance;
        if (needed === 0 || used + needed <= hard) return [];
        const show = unit === "bytes" ? formatBytes : String;
        return `Quota ${namespace}/${quota.name} has no room for ${to ?? "PVCs with no VolumeAttributesClass"}: this needs ${show(needed)} of ${resource}, and ${show(used)} of ${show(hard)} is used.`;
      });
    }),
  );
}
