import { currentGrants } from "@/server/auth/current-grants";
import { PurgeOrders, type PurgeOrder } from "@/server/inventory/quarantine";
import { log } from "@/server/log";
import { isFault } from "@/server/model/fault";
import type { PlaybookId } from "@/server/model/playbook-id";
import type { Policy } from "@/server/model/policy";
import { sentences } from "@/server/model/words";
import { purgesDue } from "@/server/playbooks/bin/due-purges";
import { makePlan } from "@/server/playbooks/make-plan";
import { areInForce } from "@/server/runs/policies-in-force";
import { cancelPolicyRun } from "@/server/runs/policy-changes";
import { purgeUnderPolicy, waitingOf } from "@/server/runs/policy-purges";
import { forgetOrder, noteWaiting, stopOrder } from "@/server/runs/purge-orders";
import type { Services } from "@/server/runs/services";
import type { Runtime } from "./runtime";

const PLAYBOOK: PlaybookId = "delete-orphan";

async function purgeForPerson({ inventoryService, runs, config, store }: Runtime, order: PurgeOrder): Promise<void> {
  const { target, safetyCopy, at, planId, bytes = null, overruled = [], overruleReason = "" } = order;
  const options = { safetyCopy, ...(overruled.length > 0 && { overrule: overruled, overruleReason }) };
  // A plan that is blocked today is tried again later, without a refusal on the record each time.
  const trial = { id: "trial", playbook: PLAYBOOK, target, options };
  const { blockers, undo } = await inventoryService.answer((inventory) => makePlan(trial, inventory), target.source);
  if (blockers.length > 0 || (safetyCopy && !undo.possible)) return;
  await runs.planAndApply(
    { planId, playbook: PLAYBOOK, target, bytes },
    {
      options,
      reason: `The quarantine has ended, and a purge was ordered on ${new Date(at).toISOString().slice(0, 10)}.`,
      grantsNow: (principal, calledAt) => currentGrants(principal, calledAt, { signIn: config.signIn, store }),
    },
  );
  await forgetOrder(runs.services, order);
}

async function purge(runtime: Runtime, order: PurgeOrder, policy: Policy | undefined): Promise<void> {
  const { services } = runtime.runs;
  try {
    if (!policy) return await purgeForPerson(runtime, order);
    const waiting = await purgeUnderPolicy(runtime.runs, order, policy);
    if (waiting) await noteWaiting(services, order, waiting);
  } catch (error) {
    if (isFault(error, "forbidden")) return stopOrder(services, order, error.message);
    // A freeze, or another run on the same volume, passes.
    if (!isFault(error) || error.code === "internal") throw error;
    if (policy) await noteWaiting(services, order, { why: "It could not start.", detail: error.message });
  }
}

/** A policy's order lasts until its run ends, so that one which was rejected or cut short is not made again. */
async function follow(services: Services, order: PurgeOrder, id: string): Promise<void> {
  const run = await services.store.db.run.findUnique({ where: { id } });
  if (order.stopped) {
    // A run that still waits would keep its locks, and nobody could restore the volume.
    const stored = run?.endedAt === null && (await services.plans.get(run.planId));
    return run && stored ? cancelPolicyRun(services, { run, stored }, order.stopped) : undefined;
  }
  if (run?.endedAt === null) return noteWaiting(services, order, waitingOf(run));
  if (run?.status === "succeeded") return forgetOrder(services, order);
  return stopOrder(services, order, sentences("Its run did not finish.", run?.message ?? undefined));
}

/** Starts each purge that a person or a policy ordered, once. If its run stops short, the rest waits for a person. */
export async function purgeBin(runtime: Runtime): Promise<void> {
  const { readOnly, inventoryService, runs, store, config } = runtime;
  if (readOnly) return;
  await inventoryService.catchUp();
  for (const order of inventoryService.inventory().recallAll(PurgeOrders).values())
    if (order.runId) await follow(runs.services, order, order.runId);
  // A replica that is being replaced leaves the policies' orders to the one with the newer config.
  const policies = (await areInForce(store.db, config.policies)) ? config.policies : undefined;
  for (const turn of await inventoryService.answer((inventory) => purgesDue(inventory, policies))) {
    const { order } = turn;
    if (turn.state === "lapsed") await forgetOrder(runs.services, order);
    else if (turn.state === "stopped") await stopOrder(runs.services, order, turn.why);
    else if (turn.state === "waits") await noteWaiting(runs.services, order, { why: turn.why });
    // Or one order that always fails would keep all the later ones waiting.
    else
      await purge(runtime, order, turn.policy).catch((err: unknown) => log.error({ err }, "A purge could not start"));
  }
}
