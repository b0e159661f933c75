import type { AuditTrail } from "@/server/audit/audit-trail";
import type { Config } from "@/server/config/schema";
import type { Outbox } from "@/server/integrations/outbox/outbox";
import type { InventoryService } from "@/server/inventory-service/inventory-service";
import type { NoteStore } from "@/server/store/note-store";
import type { Store } from "@/server/store/store";

export interface QuestionServices {
  config: Config;
  store: Store;
  audit: AuditTrail;
  noteStore: NoteStore;
  inventoryService: InventoryService;
  outbox: Outbox;
}
