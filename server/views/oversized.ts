import type { VolumeEntry } from "@/server/findings/cache";
import { offerMove } from "@/server/findings/move/offer";
import type { Inventory } from "@/server/inventory/inventory";
import { doubtAbout, hasReadings, keptReadingOf, lastReadingOf, ownFillsOf } from "@/server/inventory/readings";
import type { Remedy } from "@/server/model/finding";
import { formatQuantity } from "@/server/model/quantity";
import { DAY, formatBytes, GIB, HOUR } from "@/server/model/words";
import type { Viewer } from "./viewer";

const MOST_SHARE = 0.25;
const LEAST_SPARE_BYTES = 10 * GIB;
const GROWTH_FOR_MS = 90 * DAY;

export interface OversizedVolume {
  id: string;
  source: string;
  namespace: string | null;
  name: string;
  sizeBytes: number;
  /** The most that it is known to have held lately. */
  usedBytes: number;
  /** A size that would do. */
  enoughBytes: number;
  /** What it has beyond that, and what that part costs. */
  bytes: number;
  monthlyCost: number | null;
  /** The move to a size that would do, if it can be moved. */
  remedy: Remedy | null;
}

export function oversizeOf(
  { volume, verdict, monthlyCost }: VolumeEntry,
  inventory: Inventory,
): OversizedVolume | null {
  const { id, claim, namespace, bytes: sizeBytes } = volume;
  // All of such a volume is in another figure already.
  if (!claim || !sizeBytes || verdict === "orphan" || verdict === "unknown") return null;
  const reading = lastReadingOf(volume, inventory);
  if (!reading?.capacityBytes || reading.capacityBytes < sizeBytes / 2 || doubtAbout(reading, volume)) return null;
  // Every volume begins empty.
  if (reading.at - (claim.createdAt ?? 0) < inventory.settings.graceMs) return null;
  const usedBytes = Math.max(reading.usedBytes, keptReadingOf(volume, inventory)?.peakBytes ?? 0);
  // A smaller file system has fewer inodes too.
  const share = Math.max(usedBytes / sizeBytes, ...ownFillsOf(reading, volume).map((fill) => fill.share));
  if (share > MOST_SHARE) return null;
  const growth = (Math.max(0, reading.bytesPerHour ?? 0) * GROWTH_FOR_MS) / HOUR;
  const inodeBytes = sizeBytes * (ownFillsOf(reading, volume).find(({ of }) => of === "inodes")?.share ?? 0);
  const enoughBytes = Math.max(1, Math.ceil((2 * Math.max(usedBytes, inodeBytes) + growth) / GIB)) * GIB;
  const bytes = sizeBytes - enoughBytes;
  if (bytes < Math.max(LEAST_SPARE_BYTES, sizeBytes / 3)) return null;
  const { source, name } = claim;
  const cost = monthlyCost === null ? null : (monthlyCost * bytes) / sizeBytes;
  const size = formatQuantity(enoughBytes);
  const [remedy = null] = offerMove([claim], `to ${formatBytes(enoughBytes)}`, { size }, inventory);
  return { id, source, namespace, name, sizeBytes, usedBytes, enoughBytes, bytes, monthlyCost: cost, remedy };
}

/** Dearest first, then largest. */
export function oversizedVolumes(viewer: Viewer): OversizedVolume[] {
  const inventory = viewer.inventoryService.inventory();
  if (!hasReadings(inventory)) return [];
  return viewer
    .volumes()
    .flatMap((entry) => oversizeOf(entry, inventory) ?? [])
    .sort((a, b) => (b.monthlyCost ?? 0) - (a.monthlyCost ?? 0) || b.bytes - a.bytes);
}
