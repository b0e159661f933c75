import type { DiskCopy } from "@/server/model/cloud";
import { refKey, type Ref } from "@/server/model/ref";
import { chainOf } from "@/server/model/volume";
import { eventItem, type EventItem } from "@/server/timeline/read/event-item";
import type { History } from "@/server/timeline/read/history";
import { isDisk, volumeNames, type SeenVolume, type VolumeNames } from "@/server/timeline/read/seen-volume";
import { safetyCopies, type CopyRow } from "./bin";
import { findingRow, type FindingRow } from "./finding-row";
import type { Viewer } from "./viewer";

export interface RecordedVolumeView extends VolumeNames {
  /** The id of its page, while it still exists. */
  liveId: string | null;
  links: Ref[];
  driver: string | null;
  storageClass: string | null;
  reclaimPolicy: string | null;
  createdAt: number | null;
  /** The deletions of its links, oldest first. */
  deletions: EventItem[];
  /** True only if a cloud was seen to stop listing its disk. */
  diskSeenDeleted: boolean;
  /** Those that any of its links is the subject of now. */
  findings: FindingRow[];
  copies: CopyRow[];
}

/** A cloud's copy names its disk. A VolumeSnapshot names only a claim, so it goes by the run that made it. */
function copiesOf({ links, diskId }: SeenVolume, { entries }: History, viewer: Viewer): CopyRow[] {
  const made = new Set(
    entries.flatMap(({ action, target }) => (action === "act.create" && target ? refKey(target) : [])),
  );
  const disks = new Set([diskId, ...links.filter(isDisk).map(({ name }) => name)]);
  const inventory = viewer.inventoryService.inventory();
  return safetyCopies(viewer).filter(({ target }) => {
    const disk = (inventory.resolve(target) as Partial<DiskCopy> | undefined)?.disk;
    return disk ? disks.has(disk) : made.has(refKey(target));
  });
}

/** By UID, since another volume may have taken a name. */
function liveIdOf({ links }: SeenVolume, viewer: Viewer): string | null {
  const uids = new Set(links.map(({ uid }) => uid));
  const volumes = links.flatMap((link) => viewer.volume(refKey(link))?.volume ?? []);
  return volumes.find((volume) => chainOf(volume).some(({ uid }) => uids.has(uid)))?.id ?? null;
}

export function recordedVolume(volume: SeenVolume, history: History, viewer: Viewer): RecordedVolumeView {
  const { links, driver, storageClass, reclaimPolicy, createdAt, pastWithheld, deletedAt } = volume;
  const deletions = history.events.filter(({ type }) => type === "deleted").reverse();
  const disks = links.filter(isDisk);
  const uids = new Set(links.flatMap(({ uid }) => uid ?? []));
  return {
    ...volumeNames(volume),
    liveId: deletedAt === null ? liveIdOf(volume, viewer) : null,
    links,
    driver,
    storageClass,
    reclaimPolicy,
    createdAt: pastWithheld ? null : createdAt,
    deletions: deletions.map((event) => eventItem(event, history.causes.get(event.id))),
    diskSeenDeleted: disks.length > 0 && disks.every(({ uid }) => deletions.some(({ target }) => target.uid === uid)),
    findings: viewer
      .findings()
      .flatMap((finding) => (uids.has(finding.subject.uid ?? "") ? findingRow(finding, viewer) : [])),
    copies: copiesOf(volume, history, viewer),
  };
}
