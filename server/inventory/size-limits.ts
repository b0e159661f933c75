import type { Provider } from "@/server/extension-points/provider";
import { LimitRanges } from "@/server/model/kubernetes/limits";
import { Claims, type Claim } from "@/server/model/kubernetes/storage";
import { formatQuantity, parseQuantity } from "@/server/model/quantity";
import { qualifiedName } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { formatBytes, GIB, MIB } from "@/server/model/words";
import { volumeOfClaim } from "./chains/kubernetes";
import { handleOfPv } from "./disk-handles";
import { entryFor, typeByClass } from "./disk-types";
import { requestedBytes } from "./expansion";
import type { Inventory } from "./inventory";
import { providerOf } from "./providers";
import { quotaRoomFor } from "./quotas";

const TIB = 1024 * GIB;

export interface SizeLimit {
  /** The largest request that it lets through, in bytes. */
  largest: number;
  text: string;
  nextStep: string;
  /** A cloud's, which may have been raised since we learnt it. It warns, and never blocks. */
  isAdvice?: boolean;
}

function quotaLimits(claim: Claim, inventory: Inventory): SizeLimit[] {
  return quotaRoomFor(inventory.at(claim), claim).map(({ quota, resource, used, hard, largest }) => ({
    largest,
    text: `ResourceQuota ${qualifiedName(quota)} lets it have ${formatBytes(largest)} at most: ${formatBytes(used)} of ${formatBytes(hard)} is used.`,
    nextStep: `Raise ${resource} in that quota, or delete PVCs that the namespace does not need.`,
  }));
}

function rangeLimits(claim: Claim, inventory: Inventory): SizeLimit[] {
  return inventory
    .at(claim)
    .list(LimitRanges, claim.namespace)
    .flatMap((range) =>
      (range.spec.limits ?? []).flatMap(({ type, max }) => {
        const largest = type === Claims.kind ? parseQuantity(max?.storage) : null;
        if (largest === null) return [];
        const text = `LimitRange ${qualifiedName(range)} lets a PVC have ${formatBytes(largest)} at most.`;
        return { largest, text, nextStep: "Raise max.storage in that LimitRange." };
      }),
    );
}

function cloudOf({ pv }: Volume, { registry }: Inventory): Provider | undefined {
  return providerOf((pv && handleOfPv(pv, registry))?.provider, registry);
}

function cloudLimits(claim: Claim, inventory: Inventory): SizeLimit[] {
  const volume = volumeOfClaim(claim, inventory);
  const cloud = cloudOf(volume, inventory);
  if (!cloud?.disks.expansion) return [];
  const { asOf, largestGib } = cloud.disks.expansion;
  const type = volume.disks[0]?.type ?? typeByClass(volume, cloud.id, inventory);
  const largest = (entryFor(largestGib, type) ?? largestGib["*"] ?? Infinity) * GIB;
  const text = `As of ${asOf}, ${cloud.title} lets a disk${type ? ` of type ${type}` : ""} have ${formatBytes(largest)} at most.`;
  return [{ largest, text, nextStep: "Use a type of disk that can be larger, or split the data.", isAdvice: true }];
}

/** Tightest first. What could not be read sets no limit here, and is left to the API server and the driver. */
export function sizeLimitsOf(claim: Claim, inventory: Inventory): SizeLimit[] {
  return [quotaLimits, rangeLimits, cloudLimits]
    .flatMap((limitsOf) => inventory.probe(() => limitsOf(claim, inventory)).value)
    .sort((a, b) => a.largest - b.largest);
}

/** What to know of the claim's cloud before an expansion of any size. */
export function cloudAdviceOn(claim: Claim, inventory: Inventory): string[] {
  const limits = inventory.probe(() => cloudOf(volumeOfClaim(claim, inventory), inventory)).value?.disks.expansion;
  return limits?.text ? [`As of ${limits.asOf}: ${limits.text}`] : [];
}

/** A driver may have given it more than it asked for. */
export function presentSize(claim: Claim): number {
  return Math.max(requestedBytes(claim), parseQuantity(claim.status.capacity?.storage) ?? 0);
}

/**
 * Half as much again, or a quarter from 1 TiB on: clouds allow few changes a day, and no disk shrinks.
 * It is cut down to what the limits leave, where they leave a whole unit.
 */
export function suggestedSize(claim: Claim, [tightest]: readonly SizeLimit[]): string {
  const present = presentSize(claim);
  const unit = present < GIB ? MIB : GIB;
  const wanted = Math.ceil((present * (present < TIB ? 1.5 : 1.25)) / unit) * unit;
  const allowed = Math.floor((tightest?.largest ?? Infinity) / unit) * unit;
  return formatQuantity(allowed > present ? Math.min(wanted, allowed) : wanted);
}
