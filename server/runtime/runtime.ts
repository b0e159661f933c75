import type { AuditTrail } from "@/server/audit/audit-trail";
import type { Config } from "@/server/config/schema";
import type { Outbox } from "@/server/integrations/outbox/outbox";
import type { InventoryService } from "@/server/inventory-service/inventory-service";
import type { Matcher } from "@/server/policies/matcher";
import type { Runs } from "@/server/runs/runs";
import type { NoteStore } from "@/server/store/note-store";
import type { Store } from "@/server/store/store";
import type { Recorder } from "@/server/timeline/recording/recorder";
import type { Changes } from "./changes";

/** The long-lived parts of one server process. */
export interface Runtime {
  config: Config;
  readOnly: boolean;
  /** Shown on every page: why a sample is open in place of the demo, for one. */
  notice: string | null;
  inventoryService: InventoryService;
  changes: Changes;
  store: Store;
  audit: AuditTrail;
  noteStore: NoteStore;
  runs: Runs;
  outbox: Outbox;
  matcher: Matcher;
  recorder: Recorder;
  close(): Promise<void>;
}
