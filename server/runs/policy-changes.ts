import { PurgeOrders } from "@/server/inventory/quarantine";
import { SYSTEM_PRINCIPAL } from "@/server/model/principal";
import { whyWithdrawn } from "@/server/playbooks/bin/policy-purge";
import { readNotes } from "@/server/store/note-store";
import { putInForce } from "./policies-in-force";
import { saveOrder, stopOrder } from "./purge-orders";
import { endRun, principalOf, recordRunEvent, UNFINISHED, type RunRecord } from "./run-record";
import type { Services } from "./services";

/** As a person's cancel, with the reason on the record. It does nothing to a run that has ended or is ending. */
export function cancelPolicyRun(services: Services, { run: { id }, stored }: RunRecord, why: string): Promise<void> {
  return services.store.write(async (transaction) => {
    const run = await transaction.db.run.findFirst({ where: { id, ...UNFINISHED, cancelRequested: false } });
    if (!run) return;
    await transaction.db.run.updateMany({ where: { id }, data: { cancelRequested: true } });
    const summary = `Asked to cancel: ${run.title}. ${why}`;
    const event = { who: SYSTEM_PRINCIPAL.name, action: "run.cancel", outcome: "succeeded", summary } as const;
    await recordRunEvent(services, transaction, { run, stored }, event);
    if (run.waitingFor === "approval") await endRun(services, transaction, { run, stored }, "cancelled", why);
    // The new text is asked about a purge afresh, unless a person had paused it: a new run would not be paused.
    const [order] = (await readNotes(transaction.db, PurgeOrders, [stored.plan.target.uid ?? ""])).values();
    if (order?.runId === id && !run.pauseRequested)
      await saveOrder(services, transaction, { ...order, runId: undefined, waiting: undefined });
    transaction.announce("controls");
  });
}

/**
 * At start-up, before any run is resumed. Calls off the purges that the config no longer agrees to, and cancels each
 * run that was planned under a text that has gone.
 */
export async function heedPolicyChanges(services: Services): Promise<void> {
  const { store, plans, noteStore, inventoryService, policies } = services;
  await store.write(({ db }) => putInForce(db, policies));
  await noteStore.load();
  for (const order of inventoryService.inventory().recallAll(PurgeOrders).values()) {
    const why = order.policy && !order.stopped && whyWithdrawn(order.policy, policies);
    if (!why) continue;
    const isDone = order.runId && (await store.db.run.count({ where: { id: order.runId, status: "succeeded" } }));
    if (!isDone) await stopOrder(services, order, why);
  }
  for (const run of await store.db.run.findMany({ where: UNFINISHED })) {
    // The runner deals with a plan that cannot be read.
    const stored = principalOf(run).via === "system" ? await plans.get(run.planId).catch(() => null) : null;
    const terms = stored?.plan.policy;
    if (!stored || !terms || policies.some(({ hash }) => hash === terms.hash)) continue;
    await cancelPolicyRun(
      services,
      { run, stored },
      `The text of policy ${terms.name} that it was planned under is gone.`,
    );
  }
}
