import { monthOf } from "@/server/model/month";
import { SYSTEM_PRINCIPAL } from "@/server/model/principal";
import { dropOldSamples, recordSamples } from "@/server/store/owner-samples";
import { presentSamples, storableOf } from "@/server/views/report/sample";
import { Viewer } from "@/server/views/viewer";
import type { Runtime } from "./runtime";

/** What the monthly report rests on. */
export function sampleOwners({ inventoryService, store }: Pick<Runtime, "inventoryService" | "store">): Promise<void> {
  return store.write(async ({ db, now }) => {
    const samples = presentSamples(new Viewer(inventoryService, SYSTEM_PRINCIPAL), now);
    await recordSamples(db, monthOf(now), storableOf(samples));
    await dropOldSamples(db, now);
  });
}
