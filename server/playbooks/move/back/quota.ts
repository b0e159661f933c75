import { z } from "zod";
import type { Inventory } from "@/server/inventory/inventory";
import { chargeOf, quotaHeadroomOf, quotasCounting, type ClaimRequest } from "@/server/inventory/quotas";
import { Quotas } from "@/server/model/kubernetes/classes";
import { Claims } from "@/server/model/kubernetes/storage";
import { describeRef, qualifiedName } from "@/server/model/ref";
import { count, formatBytes, listOf } from "@/server/model/words";
import { storedRef } from "../../arguments";
import { defineCheck, failed, met } from "../../check";

const replacements = z.array(z.object({ claim: storedRef, spec: z.record(z.string(), z.json()) }));

/** A dry run cannot tell, since the claims that are to go still count. */
export function whyOverQuota(
  claims: z.output<typeof replacements>,
  inventory: Inventory,
  what = "going back",
): string | null {
  const [first] = claims;
  const cluster = first && inventory.at(first.claim);
  if (!cluster?.hasRead(Quotas, first?.claim.namespace)) return null;
  const going = claims.flatMap(({ claim }) => inventory.resolve(claim, Claims) ?? []);
  const coming = claims.map(({ claim, spec }): ClaimRequest => ({ ...claim, spec, status: {} }));
  const quotas = new Set(coming.flatMap((request) => quotasCounting(cluster, request)));
  const [why] = [...quotas].flatMap((quota) =>
    quotaHeadroomOf(quota).flatMap((limit) => {
      const totalOf = (requests: readonly ClaimRequest[]): number =>
        requests
          .filter((request) => quotasCounting(cluster, request).includes(quota))
          .reduce((sum, request) => sum + chargeOf(request, limit), 0);
      const needed = limit.used - totalOf(going) + totalOf(coming);
      if (totalOf(coming) === 0 || needed <= limit.hard) return [];
      const show = (n: number): string => (limit.unit === "bytes" ? formatBytes(n) : count(n, "PVC"));
      return `ResourceQuota ${qualifiedName(quota)} allows ${show(limit.hard)} of ${limit.resource}, and ${what} would take ${show(needed)}. Raise it first.`;
    }),
  );
  return why ?? null;
}

export const fitsQuotaAgain = defineCheck({
  type: "fits-quota-again",
  args: z.object({ claims: replacements }),
  text: ({ claims }) =>
    `Every quota has room for ${listOf(claims.map(({ claim }) => describeRef(claim)))} as before the move.`,
  judge({ claims }, inventory) {
    const why = whyOverQuota(claims, inventory);
    return why ? failed(why) : met();
  },
});
