import type { Amount } from "@/server/model/amount";
import type { StorageClass } from "@/server/model/kubernetes/storage";
import { sumOfKnown } from "@/server/model/lists";
import type { Storage } from "@/server/model/result";
import { chainOf, type Volume } from "@/server/model/volume";
import { GIB } from "@/server/model/words";
import { handleOfDisk, handleOfPv, type DiskHandle } from "./disk-handles";
import { entryFor, typeAskedBy, typeByClass } from "./disk-types";
import type { Inventory } from "./inventory";
import { providerOf, providerOfDriver } from "./providers";

interface Priceable extends DiskHandle {
  type: string | null;
  bytes: number | null;
}

/** Past the largest tier that we list, sizes double and we take the price to do the same. */
function tierPrice(sizes: readonly number[], prices: readonly number[], gib: number): number | undefined {
  const tier = sizes.findIndex((size) => gib <= size);
  if (tier >= 0) return prices[tier];
  return (prices.at(-1) ?? 0) * 2 ** Math.ceil(Math.log2(gib / Math.max(...sizes)));
}

function costOf({ provider, id, type, bytes }: Priceable, { settings, registry }: Inventory): number | null {
  if (bytes === null) return null;
  const gib = bytes / GIB;
  const [own, list] = [settings.prices.disks[provider], providerOf(provider, registry)?.prices];
  const rate = entryFor(own, type) ?? entryFor(list?.perGib, type);
  const tiered = rate === undefined && entryFor(list?.tiers?.byType, type);
  if (tiered && list?.tiers) return tierPrice(list.tiers.sizes, tiered, gib) ?? null;
  const perGib = rate ?? own?.["*"] ?? list?.perGib?.["*"];
  return perGib === undefined ? null : perGib * gib * (list?.replicasOf?.(id) ?? 1);
}

/** An upper bound, since clouds bill a copy only for the blocks that were written. */
export function monthlyCostOfCopy(
  provider: string,
  bytes: number | null,
  { settings, registry }: Inventory,
): number | null {
  const rate = settings.prices.copies[provider] ?? providerOf(provider, registry)?.prices?.copyPerGib;
  return rate === undefined || bytes === null ? null : (rate * bytes) / GIB;
}

function costByClass(volume: Volume, inventory: Inventory): number | null {
  const handle = volume.pv && handleOfPv(volume.pv, inventory.registry);
  if (!handle) return null;
  return costOf({ ...handle, type: typeByClass(volume, handle.provider, inventory), bytes: volume.bytes }, inventory);
}

function isUnprovisioned({ claim, pv }: Volume): boolean {
  return claim !== undefined && !pv && claim.status.phase !== "Bound";
}

/** Whether it has no cost only for want of a price. A claim that still waits for its volume has none at any price. */
export function lacksPrice(volume: Volume, monthlyCost: number | null): boolean {
  return monthlyCost === null && Boolean(volume.bytes) && !isUnprovisioned(volume);
}

export function amountOfVolume({ volume, monthlyCost }: { volume: Volume; monthlyCost: number | null }): Amount {
  const bytes = volume.bytes ?? 0;
  return { count: 1, bytes, monthlyCost, unpricedBytes: lacksPrice(volume, monthlyCost) ? bytes : 0 };
}

/** An estimate a month in US dollars, or null where there is no price. */
export function monthlyCostOf(volume: Volume, inventory: Inventory): number | null {
  const { settings } = inventory;
  const { disks, storageClass, bytes } = volume;
  if (isUnprovisioned(volume)) return null;
  const classRate = entryFor(settings.prices.classes, storageClass);
  if (classRate !== undefined && bytes !== null) return (classRate * bytes) / GIB;
  // A first sync that is still running delays a price, and must not count against a verdict.
  const byClass = (): number | null => inventory.probe(() => costByClass(volume, inventory)).value;
  const costs = disks.map((disk) => costOf({ ...handleOfDisk(disk), type: disk.type, bytes: disk.bytes }, inventory));
  return sumOfKnown(costs) ?? byClass();
}

/** What a volume that the class has yet to make would cost. */
export function monthlyCostOfClass(
  storageClass: StorageClass | undefined,
  bytes: number,
  inventory: Inventory,
): number | null {
  const rate = entryFor(inventory.settings.prices.classes, storageClass?.name);
  if (rate !== undefined) return (rate * bytes) / GIB;
  const provider = providerOfDriver(storageClass?.provisioner, inventory.registry)?.id;
  return provider
    ? costOf({ provider, id: "", type: typeAskedBy(storageClass, provider, inventory), bytes }, inventory)
    : null;
}

/** What deleting these volumes would give back. */
export function freedBy(volumes: readonly Volume[], inventory: Inventory): Storage[] {
  return volumes.map((volume) => ({
    links: chainOf(volume),
    bytes: volume.bytes ?? 0,
    monthlyCost: monthlyCostOf(volume, inventory),
  }));
}
