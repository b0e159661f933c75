import type { InventoryService } from "@/server/inventory-service/inventory-service";
import type { JsonObject } from "@/server/model/json";
import type { Ref } from "@/server/model/ref";
import type { RecordedVolume } from "@/server/model/timeline";
import type { NoteStore } from "@/server/store/note-store";
import type { Transaction } from "@/server/store/store";

export interface DeletedPv {
  pv: Ref;
  /** Its last manifest. It must have the whole spec, or the PV cannot be made again. */
  manifest: JsonObject;
  volume: RecordedVolume;
  at: number;
  /** Set when it went while we were not watching. */
  notBefore?: number;
}

/** Called once for each PV whose deletion is recorded, in that transaction. */
export async function noteLeak(
  _services: { noteStore: NoteStore; inventoryService: InventoryService },
  _transaction: Transaction,
  _deleted: DeletedPv,
): Promise<void> {
  // TODO(leaks)
}
