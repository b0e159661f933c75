import type { Scope } from "@/server/inventory/inventory";
import { chargeOf, quotaHeadroomOf, quotasCounting, type ClaimRequest } from "@/server/inventory/quotas";
import { LimitRanges } from "@/server/model/kubernetes/limits";
import { Claims } from "@/server/model/kubernetes/storage";
import type { Blocker } from "@/server/model/plan";
import { formatQuantity, parseQuantity } from "@/server/model/quantity";
import { qualifiedName } from "@/server/model/ref";
import { count, formatBytes } from "@/server/model/words";

/** The claims that the plan will have made, and those that it will have deleted, by the time it makes the next. */
export interface Turnover {
  made: readonly ClaimRequest[];
  deleted: readonly ClaimRequest[];
}

function quotaBlockers(request: ClaimRequest, { made, deleted }: Turnover, cluster: Scope): Blocker[] {
  return quotasCounting(cluster, request).flatMap((quota) =>
    quotaHeadroomOf(quota).flatMap((limit) => {
      const totalOf = (claims: readonly ClaimRequest[]): number =>
        claims
          .filter((claim) => quotasCounting(cluster, claim).includes(quota))
          .reduce((sum, claim) => sum + chargeOf(claim, limit), 0);
      const [charge, used] = [chargeOf(request, limit), limit.used + totalOf(made) - totalOf(deleted)];
      if (charge === 0 || used + charge <= limit.hard) return [];
      const show = (n: number): string => (limit.unit === "bytes" ? formatBytes(n) : count(n, "PVC"));
      const enough = limit.unit === "bytes" ? formatQuantity(used + charge) : used + charge;
      return {
        message: `ResourceQuota ${qualifiedName(quota)} has no room for the old and the new PVC at once: ${show(used)} of ${show(limit.hard)} is used, and the new one needs ${show(charge)}. Raise ${limit.resource} to ${enough} for the move.`,
      };
    }),
  );
}

function rangeBlockers({ namespace, spec }: ClaimRequest, cluster: Scope): Blocker[] {
  const bytes = parseQuantity(spec.resources?.requests?.storage) ?? 0;
  return cluster.list(LimitRanges, namespace).flatMap((range) =>
    (range.spec.limits ?? []).flatMap(({ type, min, max }) => {
      const [least, most] = [parseQuantity(min?.storage) ?? 0, parseQuantity(max?.storage) ?? Infinity];
      if (type !== Claims.kind || (least <= bytes && bytes <= most)) return [];
      const bound = bytes < least ? `at least ${formatBytes(least)}` : `at most ${formatBytes(most)}`;
      return {
        message: `LimitRange ${qualifiedName(range)} lets a PVC have ${bound}. Choose another size, or change that limit.`,
      };
    }),
  );
}

/** What could not be read sets no limit here, and is left to the dry run. */
export function limitBlockers(request: ClaimRequest, turnover: Turnover, cluster: Scope): Blocker[] {
  return cluster.inventory.probe(() => [
    ...quotaBlockers(request, turnover, cluster),
    ...rangeBlockers(request, cluster),
  ]).value;
}
