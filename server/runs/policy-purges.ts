import type { PurgeOrder } from "@/server/inventory/quarantine";
import { Fault } from "@/server/model/fault";
import { destroysData } from "@/server/model/plan";
import { describePolicy, type Policy } from "@/server/model/policy";
import { purgeRequest } from "@/server/playbooks/bin/policy-purge";
import { makePlan } from "@/server/playbooks/make-plan";
import { describeFreeze, readFreeze } from "./freeze";
import { requireMayAct } from "./policies-in-force";
import { policyPrincipal } from "./policy-runs";
import { saveOrder, storedOrder } from "./purge-orders";
import type { RunRow } from "./run-record";
import type { Runs } from "./runs";
import { beyondConsent } from "./standing-consent";

type Waiting = NonNullable<PurgeOrder["waiting"]>;

const RUN_WAITS: Record<string, string> = {
  approval: "Its run needs approval.",
  freeze: "All changes are frozen.",
  pause: "Its run is paused.",
  policy: "Its policy is paused.",
};

export function waitingOf({ waitingFor }: RunRow): Waiting | undefined {
  const why = RUN_WAITS[waitingFor ?? ""];
  return why ? { why } : undefined;
}

/** Asked before a plan is stored, since a purge that waits is tried again every minute. */
async function whyNotYet(
  { services }: Runs,
  order: PurgeOrder,
  policy: Policy,
  given: RunRow,
): Promise<Waiting | null> {
  const { store, inventoryService } = services;
  // The mark's date was set by the plan, which may then have waited for approval.
  const period = Math.max(order.until - order.at, policy.purgeAfterMs ?? 0);
  if (given.endedAt === null || given.endedAt + period > Date.now())
    return { why: "Its quarantine began later than planned, and gets its full time." };
  const freeze = await readFreeze(store.db);
  if (freeze.frozen) return { why: describeFreeze(freeze) };
  const request = { id: "trial", ...purgeRequest(order, policy) };
  const plan = await inventoryService.answer((inventory) => makePlan(request, inventory), order.target.source);
  if (plan.blockers[0]) return { why: "Its plan is blocked.", detail: plan.blockers[0].message };
  if (!destroysData(plan))
    throw new Fault(
      "forbidden",
      "Nothing here can free its storage, and a policy never deletes a PV without its storage.",
    );
  return order.safetyCopy && !plan.undo.possible ? { why: "It was promised a safety copy, and has none." } : null;
}

/**
 * Starts the purge that a policy ordered, or says what it waits for. Throws `forbidden` where it goes beyond what the
 * quarantine's plan showed.
 */
export async function purgeUnderPolicy(runs: Runs, order: PurgeOrder, policy: Policy): Promise<Waiting | null> {
  const { store, plans, inventoryService } = runs.services;
  const { target, planId, bytes = null } = order;
  const [givenRun, given] = [await store.db.run.findUnique({ where: { planId } }), await plans.get(planId)];
  if (!givenRun || given?.plan.policy?.name !== policy.name)
    throw new Fault("forbidden", `Policy ${policy.name} is not on record as having carried out plan ${planId}.`);
  const waiting = await whyNotYet(runs, order, policy, givenRun);
  if (waiting) return waiting;

  const request = purgeRequest(order, policy);
  const principal = policyPrincipal(policy, target, inventoryService.inventory(target.source));
  const stored = await runs.plan(principal, request);
  const beyond = beyondConsent(stored.plan, { planId, playbook: request.playbook, target, bytes }, given.plan);
  if (beyond) throw new Fault("forbidden", beyond);
  if (order.safetyCopy && !stored.plan.undo.possible)
    throw new Fault("stale", "Its safety copy has just been deleted.");
  const reason = `Under ${describePolicy(policy)}, since the quarantine has ended.`;
  await runs.apply(
    principal,
    stored,
    { policy: policy.name, consentedIn: planId, reason },
    async (transaction, run) => {
      await requireMayAct(runs.services, transaction.db, policy);
      const current = await storedOrder(transaction.db, order);
      if (!current || current.stopped || current.runId) throw new Fault("conflict", "The order has been dealt with.");
      await saveOrder(runs.services, transaction, { ...current, runId: run.id, waiting: waitingOf(run) });
    },
  );
  return null;
}
