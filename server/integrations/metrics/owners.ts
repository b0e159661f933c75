import type { VolumeEntry } from "@/server/findings/cache";
import { amountOfVolume } from "@/server/inventory/cost";
import { amountOf, NO_AMOUNT, plus, type Amount } from "@/server/model/amount";
import type { Finding } from "@/server/model/finding";
import { NO_OWNER } from "@/server/model/owner-sample";
import type { StorageResult } from "@/server/runs/results/result";
import type { MakeGauge } from "./gauge";

/** Anyone who can label a claim can make up an owner, so the number of them and their length are both bounded. */
export const MOST_OWNERS = 200;
const LONGEST_NAME = 100;
const OTHER_OWNERS = "(other)";

export interface Owned {
  /** Of the sources that have been read. */
  volumes: readonly VolumeEntry[];
  orphans: readonly Finding[];
  saved: readonly StorageResult[];
  /** The owners that the config names. */
  named: readonly string[];
}

/** Named owners come first, then the largest. Prometheus drops an empty label, so having no owner has a name too. */
function labellerOf({ volumes, orphans, saved, named }: Owned): (owner: string | undefined) => string {
  const sizes = new Map(named.map((name) => [name, Number.MAX_SAFE_INTEGER]));
  const weigh = (owner: string | undefined, bytes: number | null): unknown =>
    owner !== undefined && sizes.set(owner, (sizes.get(owner) ?? 0) + (bytes ?? 0));
  for (const { owner, volume } of volumes) weigh(owner?.name, volume.bytes);
  for (const { owner } of [...orphans, ...saved]) weigh(owner, 0);
  const ranked = [...sizes].sort(([a, aBytes], [b, bBytes]) => bBytes - aBytes || (a < b ? -1 : 1));
  const labels = new Map(
    ranked.slice(0, MOST_OWNERS).map(([name]) => [name, Array.from(name).slice(0, LONGEST_NAME).join("")]),
  );
  return (owner) => (owner === undefined ? NO_OWNER : (labels.get(owner) ?? OTHER_OWNERS));
}

interface Series {
  labels: { source: string; owner: string; verdict?: string };
  amount: Amount;
}

/** Summed here, since a gauge checks and sorts its labels at every call. */
function sumsOf<T>(items: readonly T[], seriesOf: (item: T) => Series): Series[] {
  const sums = new Map<string, Series>();
  for (const item of items) {
    const { labels, amount } = seriesOf(item);
    const key = `${labels.source}|${labels.verdict}|${labels.owner}`;
    sums.set(key, { labels, amount: plus(sums.get(key)?.amount ?? NO_AMOUNT, amount) });
  }
  return [...sums.values()];
}

/**
 * These are series of their own. An `owner` label on the older ones would split them, and a query such as
 * `max by (source) (unberth_orphan_bytes)` would quietly give the largest owner's share in place of the whole.
 */
export function addOwners(gauge: MakeGauge, owned: Owned): void {
  const ofOwner = (name: string, help: string, ...more: string[]): ReturnType<MakeGauge> =>
    gauge(`owner_${name}`, help, "source", "owner", ...more);
  const volumes = ofOwner("volumes", "Volumes by owner and verdict.", "verdict");
  const bytes = ofOwner("bytes", "Capacity of volumes.", "verdict");
  const cost = ofOwner("monthly_cost", "Estimated cost a month of the volumes that have a price.", "verdict");
  const unpriced = ofOwner("unpriced_bytes", "Capacity of the volumes that have no price.");
  const orphanBytes = ofOwner("orphan_bytes", "Capacity of orphans.");
  const orphanCost = ofOwner("orphan_monthly_cost", "Estimated cost a month of the orphans that have a price.");
  const savedBytes = ofOwner("saved_bytes", "Capacity that runs were seen to free.");
  const savedCost = ofOwner("saved_monthly_cost", "Estimated cost a month of what runs were seen to free.");
  const labelOf = labellerOf(owned);

  const ofVolumes = sumsOf(owned.volumes, ({ volume, verdict, monthlyCost, owner }) => ({
    labels: { source: volume.head.source, owner: labelOf(owner?.name), verdict },
    amount: amountOfVolume({ volume, monthlyCost }),
  }));
  for (const { labels, amount } of ofVolumes) {
    const { source, owner } = labels;
    volumes.set(labels, amount.count);
    bytes.set(labels, amount.bytes);
    if (amount.monthlyCost !== null) cost.set(labels, amount.monthlyCost);
    unpriced.inc({ source, owner }, amount.unpricedBytes);
    for (const series of [orphanBytes, savedBytes]) series.inc({ source, owner }, 0);
  }
  const ofOrphans = sumsOf(owned.orphans, (orphan) => ({
    labels: { source: orphan.subject.source, owner: labelOf(orphan.owner) },
    amount: amountOf(orphan),
  }));
  const ofSaved = sumsOf(owned.saved, (storage) => ({
    labels: { source: storage.links[0]?.source ?? "", owner: labelOf(storage.owner) },
    amount: amountOf(storage),
  }));
  for (const [sums, size, price] of [
    [ofOrphans, orphanBytes, orphanCost],
    [ofSaved, savedBytes, savedCost],
  ] as const)
    for (const { labels, amount } of sums) {
      size.set(labels, amount.bytes);
      if (amount.monthlyCost !== null) price.set(labels, amount.monthlyCost);
    }
}
