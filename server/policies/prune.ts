import { lastSeenKey } from "@/server/inventory/last-seen";
import { DAY } from "@/server/model/words";
import { inBatches } from "@/server/store/connection";
import { sourcesRead } from "./baseline";
import type { PolicyServices } from "./services";

/** Longer than a safety copy is likely to be restored from. */
const KEEP_ENDED_MS = 90 * DAY;

/** Drops the actions that can no longer bear on anything. The audit trail is the record. */
export async function pruneActions({ store, inventoryService }: PolicyServices): Promise<void> {
  if (!(await store.db.policyAction.findFirst({ select: { id: true } }))) return;
  await inventoryService.catchUp();
  const read = [...sourcesRead(inventoryService.statuses())];
  const present = new Set(inventoryService.findingsCache.volumes().map(({ volume }) => lastSeenKey(volume)));
  await store.write(async ({ db, now }) => {
    const where = { action: { not: "quarantine" }, at: { lt: now - DAY }, source: { in: read } };
    const old = await db.policyAction.findMany({ where, select: { id: true, volumeKey: true, action: true } });
    const ids = old.flatMap(({ id, volumeKey, action }) => (action === "refused" || !present.has(volumeKey) ? id : []));
    for (const batch of inBatches(ids)) await db.policyAction.deleteMany({ where: { id: { in: batch } } });
    await db.policyAction.deleteMany({
      where: { outcome: { not: "quarantined" }, outcomeAt: { lt: now - KEEP_ENDED_MS } },
    });
  });
}
