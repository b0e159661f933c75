import type { VolumeEntry } from "@/server/findings/cache";
import { settledManagersOf } from "@/server/holders/managers/settled";
import { isSearchToCome } from "@/server/holders/search/holders";
import { warningsAbout } from "@/server/inventory/links";
import { describeUnreadUse } from "@/server/inventory/unread-use";
import { describeGap, gapsByCause } from "@/server/model/fact";
import type { Finding, Remedy } from "@/server/model/finding";
import { eventCount, eventTime } from "@/server/model/kubernetes/cluster";
import { KEEP_ANNOTATION, KEEP_TAG } from "@/server/model/marks";
import { isUnwantedInScope } from "@/server/model/out-of-sight";
import type { VolumeOwner } from "@/server/model/owner";
import { describeRef, refKey, type Ref } from "@/server/model/ref";
import { chainOf, isRealUse, type Holder, type Volume } from "@/server/model/volume";
import { formatDuration, listOf } from "@/server/model/words";
import { findingRow, type FindingRow } from "./finding-row";
import { oversizeOf, type OversizedVolume } from "./oversized";
import { questionBrief, type QuestionBrief } from "./question-brief";
import { missingPricesOf, type MissingPrices } from "./unpriced";
import type { Viewer } from "./viewer";
import { chainView, type ChainLink } from "./volume-chain";
import { linkKeysOf } from "./volume-follow";
import { zonesOfVolume } from "./volume-labels";
import { labelsOf, objectsOf, type ObjectLabels } from "./volume-objects";
import { volumeRow, type VolumeRow } from "./volume-row";

const MOST_LISTED = 20;

export interface VolumeFinding extends FindingRow {
  /** How many more pods or workloads, which do not use this volume, have the same cause. */
  elsewhere: number;
}

export interface VolumeDetail extends VolumeRow {
  /** The verdict, in a sentence. */
  sentence: string;
  /** As `used.usedBytes`. */
  bytesUsed: number | null;
  oversized: OversizedVolume | null;
  /** Set when it has no cost only for want of a price. */
  missingPrices: MissingPrices | null;
  chain: ChainLink[];
  /** Where its disk is. None if it can be used in any zone, or that is not known. */
  zones: string[];
  labels: ObjectLabels[];
  /** False for a cloud disk alone, which is no Kubernetes object. */
  hasYaml: boolean;
  findings: VolumeFinding[];
  holders: Holder[];
  /** What could not be read, and how to supply it. */
  gaps: string[];
  /** The ways to change what people have said of its managers. */
  decisions: Remedy[];
  events: { about: string; reason: string; message: string; count: number; at: number }[];
  /** The reason on its keep mark, if it has one. */
  keptFor: string | null;
  /** Where the name of its owner came from. */
  ownerOrigin: Omit<VolumeOwner, "name"> | null;
  question: QuestionBrief | null;
  /** False for an export. */
  live: boolean;
  /** The reference keys of its links, from the top. */
  links: string[];
  /** Those, after the ones that it has lost. */
  auditTargets: string[];
}

function sentenceFor(
  { volume, usage, unreadUse }: VolumeEntry,
  findings: FindingRow[],
  { inventoryService }: Viewer,
): string {
  if (findings[0]) return findings[0].summary;
  if (unreadUse) return describeUnreadUse(volume, unreadUse);
  switch (usage.state) {
    case "in-use":
      return `It is in use by ${listOf([...new Set(volume.users.filter(isRealUse).map(({ workload }) => describeRef(workload)))])}.`;
    case "held":
      return `Nothing uses it now, but it is held by ${listOf(usage.holders.map(({ title }) => title))}.`;
    case "unwanted":
      return `Nothing uses or wants it, but no rule calls it an orphan. A volume has to be idle for ${formatDuration(inventoryService.settings.graceMs)} first, and spare capacity never counts.`;
    case "unproven":
      if (isUnwantedInScope(usage))
        return `Nothing in sight uses or wants it. It is not reported until it has been idle for ${formatDuration(inventoryService.settings.graceMs)}.`;
      return `It looks unused, but ${listOf(usage.gaps.map(({ kind }) => kind))} could not be read in full.`;
  }
}

function eventsOf({ claim, pv, attachments, users }: Volume, viewer: Viewer): VolumeDetail["events"] {
  const inventory = viewer.inventoryService.inventory();
  const pods = users.flatMap(({ ref }) => (ref.kind === "Pod" && viewer.sees(ref) ? ref : [])).slice(0, MOST_LISTED);
  return [claim, pv, ...attachments, ...pods]
    .filter((object): object is Ref => object !== undefined)
    .flatMap((object) =>
      warningsAbout(inventory, object).map((event) => ({
        about: describeRef(object),
        reason: event.reason ?? "Warning",
        message: viewer.quote(event.message ?? "", event.source),
        count: eventCount(event),
        at: eventTime(event),
      })),
    )
    .sort((a, b) => b.at - a.at)
    .slice(0, MOST_LISTED);
}

function keepReason({ claim, pv, disks }: Volume): string | null {
  const marks = [
    claim?.annotations[KEEP_ANNOTATION],
    pv?.annotations[KEEP_ANNOTATION],
    ...disks.map(({ tags }) => tags?.[KEEP_TAG]),
  ];
  return marks.find((mark) => mark !== undefined) ?? null;
}

function volumeFinding(finding: Finding, viewer: Viewer): VolumeFinding {
  const row = findingRow(finding, viewer);
  const whole = finding.cause && viewer.findings(finding.subject.source).find(({ id }) => id === finding.id);
  return { ...row, elsewhere: (whole?.subjects?.length ?? row.subjectCount) - row.subjectCount };
}

export function volumeDetail(entry: VolumeEntry, viewer: Viewer): VolumeDetail {
  const { volume, usage } = entry;
  const findings = viewer.seenAmong(entry.findings).map((finding) => volumeFinding(finding, viewer));
  const row = volumeRow(entry, viewer);
  return {
    ...row,
    bytesUsed: row.used?.usedBytes ?? null,
    oversized: oversizeOf(entry, viewer.inventoryService.inventory()),
    missingPrices: missingPricesOf([entry]),
    sentence: sentenceFor(entry, findings, viewer),
    chain: chainView(entry, viewer),
    zones: zonesOfVolume(volume),
    labels: labelsOf(volume, viewer),
    hasYaml: objectsOf(volume, viewer).length > 0,
    findings,
    holders: usage.state === "held" ? usage.holders.slice(0, MOST_LISTED) : [],
    gaps:
      "gaps" in usage
        ? gapsByCause(usage.gaps.filter((gap) => usage.state !== "held" || !isSearchToCome(gap))).map(describeGap)
        : [],
    decisions: settledManagersOf(volume, viewer.inventoryService.inventory()).map(({ change }) => change),
    events: eventsOf(volume, viewer),
    ownerOrigin: entry.owner && { from: entry.owner.from, remembered: entry.owner.remembered },
    keptFor: keepReason(volume),
    question: questionBrief(volume, viewer.inventoryService.inventory()),
    live: viewer.inventoryService.inventory().source(volume.head.source)?.live ?? false,
    links: chainOf(volume).map(refKey),
    auditTargets: linkKeysOf(volume, viewer.inventoryService),
  };
}
