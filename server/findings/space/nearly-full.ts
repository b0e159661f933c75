import { defineIndex } from "@/server/inventory/fact-index";
import type { Inventory } from "@/server/inventory/inventory";
import { podsNaming } from "@/server/inventory/links";
import { doubtAbout, ownFillsOf, STALE_AFTER_MS } from "@/server/inventory/readings";
import type { Evidence } from "@/server/model/finding";
import { percentOf, pressingIn, VolumeReadings, type Fill, type Reading } from "@/server/model/kubernetes/readings";
import type { Claim } from "@/server/model/kubernetes/storage";
import { isActive } from "@/server/model/kubernetes/workloads";
import { describeRef } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { DAY, formatBytes, formatDuration, formatNumber, MINUTE } from "@/server/model/words";
import { offerExpansion } from "../expansion/offer";
import type { VolumeRule } from "../rule";
import { saying } from "../wording";

/** By the labels that make the usual Prometheus alerts pass over a cache, or a VM's disk image that fills its claim. */
function isMeantToBeFull({ labels }: Claim): boolean {
  return labels.excluded_from_alerts === "true" || labels["alerts.k8s.io/KubePersistentVolumeFillingUp"] === "disabled";
}

/** Only these are read, so a new reading of a volume with room has nothing judged again. */
const pressingReadings = defineIndex(VolumeReadings, (reading) =>
  pressingIn(reading).length > 0 ? [reading.uid] : [],
);

function isReadOnly({ pv }: Volume, claim: Claim, inventory: Inventory): boolean {
  const modes = claim.spec.accessModes ?? [];
  if (pv?.spec.csi?.readOnly || (modes.length > 0 && modes.every((mode) => mode === "ReadOnlyMany"))) return true;
  const uses = podsNaming(inventory.at(claim), claim)
    .filter(isActive)
    .flatMap(({ spec }) => spec.volumes ?? [])
    .flatMap(({ persistentVolumeClaim: use }) => (use?.claimName === claim.name ? use : []));
  return uses.length > 0 && uses.every(({ readOnly }) => readOnly);
}

function stateOf({ of, share, msToFull }: Fill): string {
  if (share === 1)
    return of === "bytes" ? "is full, so writes to it fail" : "has no inodes left, so no file can be created on it";
  const state = of === "bytes" ? `is ${percentOf(share)}% full` : `has used ${percentOf(share)}% of its inodes`;
  if (msToFull === null) return state;
  const end = of === "bytes" ? "be full" : "run out";
  return `${state}, and at this rate will ${end} in about ${formatDuration(Math.max(msToFull, MINUTE))}`;
}

function evidenceFor(reading: Reading, { of, msToFull }: Fill): Evidence[] {
  const { usedBytes, availableBytes, inodes, inodesUsed, bytesPerHour, inodesPerHour, from } = reading;
  const reporter = from === "prometheus" ? "Prometheus" : "The kubelet";
  const perDay = 24 * ((of === "bytes" ? bytesPerHour : inodesPerHour) ?? 0);
  const growth = of === "bytes" ? formatBytes(perDay) : `${formatNumber(Math.round(perDay))} inodes`;
  const available = availableBytes === null ? "" : ` and ${formatBytes(availableBytes)} available`;
  return [
    `${reporter} reports ${formatBytes(usedBytes)} used${available}.`,
    inodes && inodesUsed !== null && `${formatNumber(inodesUsed)} of its ${formatNumber(inodes)} inodes are used.`,
    msToFull && `Recently it has grown by ${growth} a day.`,
  ].flatMap((text) => (text ? { text } : []));
}

/** The one that runs out first, else the fuller. */
function byUrgency(a: Fill, b: Fill): number {
  const left = ({ share, msToFull }: Fill): number => (share === 1 ? 0 : (msToFull ?? 1000 * DAY));
  return left(a) - left(b) || b.share - a.share;
}

export const nearlyFull: VolumeRule = {
  id: "nearly-full",
  title: "Running out of space",
  check(volume, usage, inventory) {
    const { claim } = volume;
    if (!claim || usage.state !== "in-use" || isMeantToBeFull(claim)) return null;
    const [reading] = inventory.at(claim).find(pressingReadings, claim.uid, claim.namespace, claim.name);
    if (!reading || inventory.isOlderThan(reading.at, STALE_AFTER_MS) || doubtAbout(reading, volume)) return null;
    const [fill] = pressingIn(reading, ownFillsOf(reading, volume)).sort(byUrgency);
    if (!fill || isReadOnly(volume, claim, inventory)) return null;
    const { remedies, nextStep = "Expand it, or delete files that it does not need." } = offerExpansion(
      claim,
      inventory,
    );
    return {
      verdict: "at-risk",
      ...saying(describeRef(claim), `${stateOf(fill)}.`),
      evidence: evidenceFor(reading, fill),
      nextStep,
      remedies,
    };
  },
};
