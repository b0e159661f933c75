import { setImmediate as nextTurn } from "node:timers/promises";
import type { InventoryService } from "@/server/inventory-service/inventory-service";
import { log } from "@/server/log";
import type { NoteStore } from "@/server/store/note-store";
import type { Transaction } from "@/server/store/store";
import { noteLeak } from "../leaks";
import { applyGone } from "./apply-gone";
import { applySeen } from "./apply-seen";
import { applyOwned, applyUsed } from "./apply-used";
import { uidOf, type Change } from "./change";
import { guarded } from "./guarded";
import { neighboursOf, type Neighbours } from "./joins";
import { loadWatchedUntil } from "./periods";
import { RecordBatch } from "./record-batch";
import { aliasRowsOf, loadRecords, saveBatch } from "./record-rows";

export interface WriterServices {
  noteStore: NoteStore;
  inventoryService: InventoryService;
}

/** Compares changes with the stored records, so that what another replica has written is not written again. */
export async function writeChanges(
  services: WriterServices,
  transaction: Transaction,
  queued: readonly Change[],
): Promise<void> {
  const [{ db }, inventory] = [transaction, services.inventoryService.inventory()];
  const changes = queued.filter((change) => change.type === "owned" || change.watch?.endedAt === undefined);
  const neighbours = new Map<Change, Neighbours>();
  const [aliases, vacancies, sources] = [new Set(changes.map(uidOf)), new Set<string>(), new Set<string>()];
  for (const change of changes) {
    if (change.type !== "owned" && change.watch) sources.add(change.watch.scope.source);
    if (change.type !== "seen") continue;
    sources.add(change.fact.source);
    const around = guarded(change.fact.uid, () => neighboursOf(change.fact, inventory));
    if (!around) continue;
    neighbours.set(change, around);
    for (const alias of [around.claim ?? [], around.links].flat()) aliases.add(alias);
    for (const alias of around.vacancies) vacancies.add(alias);
  }
  const records = await loadRecords(db, aliases, vacancies);
  const stored = new Set(records.flatMap(aliasRowsOf).map((row) => JSON.stringify(row)));
  const batch = new RecordBatch(records);
  const context = { batch, inventory, watchedUntil: await loadWatchedUntil(db, sources, inventory) };
  for (const change of changes)
    guarded(uidOf(change), () => {
      const around = neighbours.get(change);
      if (change.type === "gone") applyGone(change, context);
      else if (change.type === "used") applyUsed(change, context);
      else if (change.type === "owned") applyOwned(change, context);
      else if (around) applySeen(change, around, context);
    });
  await saveBatch(db, batch, stored);
  for (const deleted of batch.deletedPvs) {
    // Each takes a few queries, and a namespace can go with thousands.
    await nextTurn();
    await noteLeak(services, transaction, deleted).catch((error: unknown) => {
      // The database's errors pass, and the write is tried again. This one would come back every time.
      if (!(error instanceof TypeError)) throw error;
      log.error({ err: error, object: deleted.pv }, "Could not tell whether a deleted PV left its disk behind");
    });
  }
  if (batch.events.size + batch.retracted.length > 0) transaction.announce("timeline");
}
