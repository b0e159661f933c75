import { PurgeOrders, type PurgeOrder } from "@/server/inventory/quarantine";
import { sameJson } from "@/server/model/json";
import { noteOn } from "@/server/model/notes";
import { SYSTEM_PRINCIPAL } from "@/server/model/principal";
import { describeRef } from "@/server/model/ref";
import { storable } from "@/server/playbooks/check";
import type { Db } from "@/server/store/connection";
import { readNotes } from "@/server/store/note-store";
import type { Transaction } from "@/server/store/store";
import { chainNamespaces, placeOf } from "./auth-scopes";
import { policyOnRecord } from "./run-record";
import type { Services } from "./services";

/** The same order as the database has it now. Undefined if it has been withdrawn or replaced. */
export async function storedOrder(db: Db, { target, planId }: PurgeOrder): Promise<PurgeOrder | undefined> {
  const [order] = (await readNotes(db, PurgeOrders, [target.uid ?? ""])).values();
  return order?.planId === planId ? order : undefined;
}

export function saveOrder({ noteStore }: Services, transaction: Transaction, order: PurgeOrder): Promise<void> {
  return noteStore.writeIn(transaction, noteOn(PurgeOrders, order.target.uid ?? "", storable(order)));
}

export function forgetOrder({ store, noteStore }: Services, order: PurgeOrder): Promise<void> {
  return store.write(async (transaction) => {
    const current = await storedOrder(transaction.db, order);
    if (current && current.runId === order.runId)
      await noteStore.writeIn(transaction, noteOn(PurgeOrders, order.target.uid ?? "", null));
  });
}

/** For the recycle bin to show. It writes only what is news. */
export async function noteWaiting(
  services: Services,
  order: PurgeOrder,
  waiting: PurgeOrder["waiting"],
): Promise<void> {
  if (sameJson(order.waiting, waiting)) return;
  await services.store.write(async (transaction) => {
    const current = await storedOrder(transaction.db, order);
    if (current && !current.stopped && current.runId === order.runId)
      await saveOrder(services, transaction, { ...current, waiting });
  });
}

/** For good. The order stays, so that the bin can say why it waits for a person. */
export async function stopOrder(services: Services, order: PurgeOrder, why: string): Promise<void> {
  const { store, audit, plans, inventoryService } = services;
  const { target, planId } = order;
  // At start-up no source has been read yet.
  const planned = (await plans.get(planId).catch(() => null))?.namespaces;
  const place = placeOf(target, { ...planned, ...chainNamespaces([target], inventoryService.inventory()) });
  const summary = `The purge of ${describeRef(target)} was stopped, and is left to a person. ${why}`;
  await store.write(async (transaction) => {
    const current = await storedOrder(transaction.db, order);
    if (!current || current.stopped) return;
    await saveOrder(services, transaction, { ...current, stopped: why, waiting: undefined });
    const event = { who: SYSTEM_PRINCIPAL.name, action: "purge.stop", outcome: "refused", summary } as const;
    await audit.appendIn(transaction, { ...event, target, planId, ...policyOnRecord(order) }, place);
  });
}
