import { z } from "zod";
import { watchedIdleOf } from "@/server/inventory/idle-time";
import type { Inventory } from "@/server/inventory/inventory";
import { standingOf } from "@/server/inventory/owner-questions";
import { PolicyPauses } from "@/server/inventory/policy-pauses";
import { fitsAny, matchesScope } from "@/server/inventory/policy-scope";
import { PurgeOrders, type PurgeOrder } from "@/server/inventory/quarantine";
import { letsGo } from "@/server/model/owner";
import type { Step } from "@/server/model/plan";
import type { Policy, PolicyTerms } from "@/server/model/policy";
import { describeRef } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { storedRef } from "../arguments";
import { defineCheck, failed, met } from "../check";
import type { DraftRequest } from "../draft";
import { ownerNameOf } from "../owners/name-owners";
import { whyNotIdleEnough } from "../parts/grace";

/** Why the config no longer agrees to any purge by the policy of this name, or null. */
export function whyWithdrawn({ name }: PolicyTerms, policies: readonly Policy[]): string | null {
  const policy = policies.find((each) => each.name === name);
  if (!policy) return `Policy ${name} was removed.`;
  if (policy.mode !== "enforce") return `Policy ${name} was set to preview.`;
  return policy.action !== "quarantine" || policy.purgeAfterMs === null ? `Policy ${name} no longer purges.` : null;
}

/** Why today's policies would not have given this order, or null. */
export function whyOutOfScope(
  order: PurgeOrder,
  policy: Policy,
  policies: readonly Policy[],
  volume: Volume,
  inventory: Inventory,
): string | null {
  const fits = (each: Policy): boolean =>
    matchesScope(each, volume, inventory) &&
    (order.grounds?.rules ?? []).some((rule) => fitsAny(rule, each.match.rules));
  const above = policies.slice(0, policies.indexOf(policy)).find((each) => each.mode === "enforce" && fits(each));
  if (above) return `Policy ${above.name} now comes first, and decides.`;
  if (order.policy?.hash === policy.hash || fits(policy)) return null;
  return `Policy ${policy.name} was changed, and no longer matches it.`;
}

/** A later text of the policy can put a purge off, and never bring it forward. */
export function purgeTimeOf({ at, until, grounds }: PurgeOrder, { purgeAfterMs, idleForMs }: Policy): number {
  return Math.max(until, at + (purgeAfterMs ?? 0), (grounds?.idleSince ?? at) + idleForMs);
}

/** The quarantine itself starts a PV's idle time again, so a purge asks for no more of it than `purgeAfter`. */
function idleForPurge({ idleForMs, purgeAfterMs }: Policy): number {
  return Math.min(idleForMs, purgeAfterMs ?? 0);
}

/** What holds back a policy's purge whose quarantine has ended, or null. */
export function whyHeldBack(order: PurgeOrder, policy: Policy, volume: Volume, inventory: Inventory): string | null {
  if (inventory.recall(PolicyPauses, policy.name)) return `Policy ${policy.name} is paused.`;
  if (purgeTimeOf(order, policy) > inventory.now) return `Policy ${policy.name} was changed, and now waits longer.`;
  const owner = inventory.settings.owners.requireRelease && ownerNameOf(volume, inventory);
  if (owner && !letsGo(standingOf(volume, inventory))) return `Its owner, ${owner}, has not released it.`;
  const tooSoon = inventory.withGrace(idleForPurge(policy), () =>
    whyNotIdleEnough(watchedIdleOf(volume, inventory, "want"), inventory),
  );
  return tooSoon && `It ${tooSoon}`;
}

/** It always asks for a safety copy, since one may have become possible. */
export function purgeRequest({ target, planId, snapshot }: PurgeOrder, policy: Policy): DraftRequest {
  const terms = { name: policy.name, hash: policy.hash, idleForMs: idleForPurge(policy) };
  return {
    playbook: "delete-orphan",
    target,
    options: { safetyCopy: true },
    policy: { terms, snapshot, orderedIn: planId },
  };
}

export const orderStands = defineCheck({
  type: "purge-order-stands",
  args: z.object({ target: storedRef, planId: z.string() }),
  text: ({ target }) => `The order to purge ${describeRef(target)} has not been withdrawn.`,
  judge({ target, planId }, inventory) {
    const order = inventory.recall(PurgeOrders, target.uid ?? "");
    if (order?.planId !== planId) return failed("The order to purge it has been withdrawn.");
    return order.stopped ? failed(order.stopped) : met();
  },
});

/** A purge can wait for days, for an approval or a copy. An owner may stop it meanwhile. */
export function withOrderGuarded(steps: readonly Step[], order: Parameters<typeof orderStands>[0]): Step[] {
  return steps.map((step, i) =>
    i === 0 || step.destroysData ? { ...step, preconditions: [...step.preconditions, orderStands(order)] } : step,
  );
}
