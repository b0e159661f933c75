import { amountOfVolume } from "@/server/inventory/cost";
import { amountOf, NO_AMOUNT } from "@/server/model/amount";
import { Disks } from "@/server/model/cloud";
import { Claims, PersistentVolumes } from "@/server/model/kubernetes/storage";
import { addUnder } from "@/server/model/lists";
import { mergeLines, type SampleLine, type Samples } from "@/server/model/owner-sample";
import { isUnread, type SourceStatus } from "@/server/model/source";
import type { Viewer } from "../viewer";
import { wasteOf } from "../waste";

const VOLUME_KINDS = [Claims.id, PersistentVolumes.id, Disks.id];

export interface PresentSample extends Samples {
  /** False for an export, and for a source whose volumes cannot all be read. Stored, either would mislead. */
  storable: boolean;
}

function hasUnreadVolumes({ state, fellBack, scope, kinds }: SourceStatus): boolean {
  if (state === "syncing" || state === "failed" || fellBack || scope?.refused.length) return true;
  return kinds.some((each) => VOLUME_KINDS.includes(each.kind) && isUnread(each));
}

/** Until a cluster's PVs are known, its disks are listed under their cloud, where they would count a second time. */
function hasNoPvsYet({ system, kinds }: SourceStatus): boolean {
  const pvs = kinds.find(({ kind }) => kind === PersistentVolumes.id);
  return system === "kubernetes" && (!pvs || pvs.state === "syncing" || (isUnread(pvs) && pvs.count === 0));
}

/** By source, and in the places by which the viewer decides who sees them. */
function linesOf(viewer: Viewer): Map<string, SampleLine[]> {
  const lines = new Map<string, SampleLine[]>();
  for (const entry of viewer.volumes()) {
    const { volume, owner } = entry;
    addUnder(lines, volume.head.source, {
      namespace: volume.namespace,
      cluster: null,
      owner: owner?.name ?? null,
      volumes: amountOfVolume(entry),
      waste: NO_AMOUNT,
    });
  }
  for (const finding of wasteOf(viewer)) {
    const [{ source, namespace }, also] = viewer.placesOf(finding);
    addUnder(lines, source, {
      namespace: namespace ?? null,
      cluster: also?.source ?? null,
      owner: finding.owner ?? null,
      volumes: NO_AMOUNT,
      waste: amountOf(finding),
    });
  }
  return lines;
}

/** What each source holds now. One that is unread and shows nothing has no sample. */
export function presentSamples(viewer: Viewer, now: number): Map<string, PresentSample> {
  const [lines, days] = [linesOf(viewer), [new Date(now).getUTCDate()]];
  const live = viewer.inventoryService.statuses().filter((status) => status.live);
  return new Map(
    viewer.sources().flatMap((status): [string, PresentSample][] => {
      const isCloud = status.system === "cloud";
      const isRead = !hasUnreadVolumes(status) && !(status.live && isCloud && live.some(hasNoPvsYet));
      if (status.state === "syncing" || (!isRead && !lines.has(status.id))) return [];
      // A cloud's verdicts rest on the clusters, and a cluster's prices on the clouds.
      const others = status.live ? live.filter(({ system }) => (system === "cloud") !== isCloud) : [];
      const isPartial = !isRead || status.state === "partial" || others.some(hasUnreadVolumes);
      const sample = { days, partialDays: isPartial ? days : [], lines: mergeLines(lines.get(status.id) ?? []) };
      return [[status.id, { ...sample, storable: status.live && isRead }]];
    }),
  );
}

export function storableOf(samples: ReadonlyMap<string, PresentSample>): Map<string, Samples> {
  return new Map([...samples].flatMap(([source, { storable, ...sample }]) => (storable ? [[source, sample]] : [])));
}
