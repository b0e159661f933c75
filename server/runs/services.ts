import type { AuditTrail } from "@/server/audit/audit-trail";
import type { ApprovalsConfig } from "@/server/config/approvals";
import type { InventoryService } from "@/server/inventory-service/inventory-service";
import type { Policy } from "@/server/model/policy";
import type { NoteStore } from "@/server/store/note-store";
import type { Store } from "@/server/store/store";
import type { PlanStore } from "./plan-store";
import type { RunResults } from "./results/run-results";

/** What planning, applying and running all work with. */
export interface Services {
  store: Store;
  audit: AuditTrail;
  noteStore: NoteStore;
  inventoryService: InventoryService;
  plans: PlanStore;
  runResults: RunResults;
  approvals: ApprovalsConfig;
  policies: readonly Policy[];
  readOnly: boolean;
  /** By run: why this process cannot get on with it. Kept in memory, since the usual cause is the database. */
  troubles: Map<string, string>;
}
