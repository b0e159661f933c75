import { isInUse, usageOf } from "@/server/holders/usage";
import { volumeOf, volumeOfRef } from "@/server/inventory/chains";
import type { Inventory } from "@/server/inventory/inventory";
import { PurgeOrders, quarantineOf, type PurgeOrder } from "@/server/inventory/quarantine";
import type { Policy } from "@/server/model/policy";
import { describeHold, type Volume } from "@/server/model/volume";
import { wasUsedSince } from "../parts/grace";
import { isOverruled } from "../parts/overrules";
import { describeReturn, returnedClaimOf } from "../parts/returned-claim";
import { whyHeldBack, whyOutOfScope, whyWithdrawn } from "./policy-purge";

/** What to do about an order now. One that is `stopped` waits for a person from then on. */
export type PurgeTurn =
  | { state: "due"; policy?: Policy }
  | { state: "lapsed" }
  | { state: "stopped"; why: string }
  | { state: "waits"; why: string };

/** The order was for the data as it was then. If the volume has been out of the bin since, it is other data. */
function stillStands(order: PurgeOrder, volume: Volume, inventory: Inventory): boolean {
  return (
    quarantineOf(volume)?.until === order.until &&
    (volume.pv?.spec.claimRef?.uid ?? null) === order.claimUid &&
    !isInUse(volume) &&
    !wasUsedSince(order.at, volume, inventory)
  );
}

function turnOf(order: PurgeOrder, inventory: Inventory): PurgeTurn | null {
  const fact = inventory.resolve(order.target);
  const volume = fact && volumeOf(fact, inventory);
  const ended = order.until <= inventory.now;
  if (!volume || !stillStands(order, volume, inventory)) return ended ? { state: "lapsed" } : null;
  if (order.stopped) return null;

  // Asked throughout the quarantine, since the claim may be gone again by its end.
  const returned = volume.pv && returnedClaimOf(volume.pv, inventory);
  if (returned && returned.uid !== order.returnedUid) return { state: "stopped", why: describeReturn(returned) };
  if (!ended) return null;
  const usage = usageOf(volume, inventory);
  if (usage.state === "in-use" || usage.state === "unproven") return null;
  if (usage.state === "unwanted") return { state: "due" };
  const holder = usage.holders.find((each) => !each.passing && !isOverruled(each, order));
  if (holder) return { state: "stopped", why: describeHold(holder) };
  return usage.gaps.length === 0 && !usage.holders.some(({ passing }) => passing) ? { state: "due" } : null;
}

/** As for a person's order, and then as the policy's present text has it. The bin is told why one waits. */
function policyTurnOf(order: PurgeOrder, policies: readonly Policy[], inventory: Inventory): PurgeTurn | null {
  const { value: turn, gaps } = inventory.probe(() => turnOf(order, inventory));
  if (gaps.length === 0 && turn?.state === "lapsed") return turn;
  if (order.stopped) return null;
  const withdrawn = order.policy && whyWithdrawn(order.policy, policies);
  if (withdrawn) return { state: "stopped", why: withdrawn };

  const policy = policies.find(({ name }) => name === order.policy?.name);
  const volume = gaps.length === 0 && volumeOfRef(order.target, inventory);
  const unjudged = { state: "waits", why: "Unberth cannot prove just now that nothing wants it." } as const;
  const waits = order.until <= inventory.now ? unjudged : null;
  if (!policy || !volume) return waits;
  const outOfScope = whyOutOfScope(order, policy, policies, volume, inventory);
  if (outOfScope) return { state: "stopped", why: outOfScope };
  if (turn?.state !== "due") return turn ?? waits;
  const why = whyHeldBack(order, policy, volume, inventory);
  return why ? { state: "waits", why } : { state: "due", policy };
}

/** The orders that call for something now. A person's that cannot be judged is left out, and a policy's without `policies`. */
export function purgesDue(inventory: Inventory, policies?: readonly Policy[]): (PurgeTurn & { order: PurgeOrder })[] {
  return [...inventory.recallAll(PurgeOrders).values()].flatMap((order) => {
    if (order.policy) {
      const isUnderWay = order.runId && !order.stopped;
      // A run that waits looks at nothing, and a claim may come and go before it goes on.
      const turn = policies && (!isUnderWay || order.waiting) && policyTurnOf(order, policies, inventory);
      return turn && (!isUnderWay || turn.state === "stopped") ? { ...turn, order } : [];
    }
    const { value, gaps } = inventory.probe(() => turnOf(order, inventory));
    return value && gaps.length === 0 ? { ...value, order } : [];
  });
}
