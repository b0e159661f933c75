import { z } from "zod";
import { PRICES_DATED } from "@/server/model/prices";
import { GIB } from "@/server/model/words";
import { quarantined, safetyCopies } from "@/server/views/bin";
import { PLACES } from "@/server/views/finding-place";
import { oversizedVolumes } from "@/server/views/oversized";
import { sumOf, sumOfVolumes } from "@/server/views/tally";
import { missingPricesOf } from "@/server/views/unpriced";
import type { Viewer } from "@/server/views/viewer";
import { wasteBy, wasteOf, wasteTrend } from "@/server/views/waste";
import { defineOperation } from "../operation";
import { pageInput, paginate } from "../schemas";
import { viewerOf } from "../viewing";

interface Quota {
  source: string;
  limitBytes: number;
  usedBytes: number;
  orphanBytes: number;
}

/** Where there is no price, quota is what an orphan costs. */
function quotasOf(viewer: Viewer): Quota[] {
  return viewer.sources().flatMap(({ id: source, details: { quotaGiB, quotaUsedGiB } }) => {
    if (!(Number(quotaGiB) > 0) || !viewer.sees({ source })) return [];
    const orphans = viewer.volumes().flatMap(({ verdict, volume }) => (verdict === "orphan" ? volume.disks : []));
    const orphanBytes = orphans.reduce((sum, disk) => sum + (disk.source === source ? (disk.bytes ?? 0) : 0), 0);
    return { source, limitBytes: Number(quotaGiB) * GIB, usedBytes: Number(quotaUsedGiB ?? 0) * GIB, orphanBytes };
  });
}

export const getCosts = defineOperation({
  summary: "What orphans cost: in all, by cluster, namespace, StorageClass or owner, and over time",
  role: "viewer",
  effect: "read",
  route: { method: "GET", path: "/costs" },
  input: pageInput.extend({ by: z.enum(PLACES).default("cluster") }),
  run(context, { by, ...page }) {
    const viewer = viewerOf(context);
    const orphans = wasteOf(viewer);
    const binned = [...quarantined(viewer), ...safetyCopies(viewer)];
    return {
      ...paginate(wasteBy(by, orphans, viewer), page, (group) => group),
      totals: {
        all: sumOfVolumes(viewer.volumes()),
        orphans: sumOf(orphans),
        unknown: sumOf(wasteOf(viewer, "unknown")),
        oversized: sumOf(oversizedVolumes(viewer)),
        // What has expired is counted among the orphans.
        bin: sumOf(binned.filter(({ expired }) => !expired)),
        binWithExpired: sumOf(binned),
      },
      unpricedOrphans: sumOf(orphans.filter(({ monthlyCost, bytes }) => monthlyCost === null && bytes)),
      missingPrices: missingPricesOf(viewer.volumes()),
      trend: wasteTrend(orphans, viewer, Date.now()),
      quotas: quotasOf(viewer),
      unpricedClouds: context.runtime.inventoryService.registry.providers.flatMap(({ title, prices }) =>
        prices ? [] : title,
      ),
      pricesDated: PRICES_DATED,
    };
  },
});
