import { PurgeOrders } from "@/server/inventory/quarantine";
import type { AuditEvent } from "@/server/model/audit";
import { noteOn } from "@/server/model/notes";
import { SYSTEM_PRINCIPAL, type AuthScope } from "@/server/model/principal";
import { describeRef } from "@/server/model/ref";
import { readNotes } from "@/server/store/note-store";
import type { Transaction } from "@/server/store/store";
import { keysOf } from "./notes";
import type { Item } from "./question";
import type { QuestionServices } from "./services";

/** The holder alone would not do: a Keep that ended before the quarantine did would let the purge go ahead. */
export async function stopPurges(
  { noteStore, audit }: Pick<QuestionServices, "noteStore" | "audit">,
  transaction: Transaction,
  items: readonly Item[],
  why: string,
): Promise<void> {
  const orders = await readNotes(transaction.db, PurgeOrders, items.flatMap(keysOf));
  const pending = items.flatMap((item) =>
    keysOf(item).flatMap((key) => {
      const order = orders.get(key);
      return order && !order.stopped ? { key, order, item } : [];
    }),
  );
  await noteStore.writeAllIn(
    transaction,
    pending.map(({ key, order }) => noteOn(PurgeOrders, key, { ...order, stopped: why })),
  );
  const entries = pending.map(({ order: { target, planId }, item: { source, namespace } }): [AuditEvent, AuthScope] => {
    const summary = `The purge of ${describeRef(target)} was stopped, and is left to a person. ${why}`;
    return [
      { who: SYSTEM_PRINCIPAL.name, action: "purge.stop", outcome: "refused", summary, target, planId },
      { source, namespace },
    ];
  });
  await audit.appendAllIn(transaction, entries);
}
