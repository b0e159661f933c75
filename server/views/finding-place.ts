import { ownershipOf } from "@/server/inventory/disks/ownership";
import { safetyCopyNamed } from "@/server/inventory/safety-copies";
import type { InventoryService } from "@/server/inventory-service/inventory-service";
import { DiskCopies } from "@/server/model/cloud";
import type { Finding } from "@/server/model/finding";
import { Namespaces } from "@/server/model/kubernetes/cluster";
import { Attachments } from "@/server/model/kubernetes/storage";
import type { Volume } from "@/server/model/volume";
import { byIdentity } from "./memo";
import type { Viewer } from "./viewer";

export const PLACES = ["cluster", "namespace", "class", "owner"] as const;
export type PlaceName = (typeof PLACES)[number];

/** The volume that a finding goes by: its subject's own or, since an attachment's name is a hash, the one attached. */
export function namesakeOf({ subject, volumeIds: [id] }: Finding, among: Pick<Viewer, "volume">): Volume | undefined {
  const volume = id === undefined ? undefined : among.volume(id)?.volume;
  return subject.kind === Attachments.kind || volume?.head.uid === subject.uid ? volume : undefined;
}

/** A volume's namespace is its claim's, past or present, and not the one where a backend keeps its own objects. */
const namespaceOf = byIdentity((finding: Finding, { inventoryService }: Viewer): string | null => {
  const { subject } = finding;
  if (subject.kind === Namespaces.kind) return subject.name;
  const copy = subject.kind === DiskCopies.kind ? safetyCopyNamed(subject, inventoryService.inventory()) : undefined;
  return (copy ?? namesakeOf(finding, inventoryService.findingsCache) ?? subject).namespace ?? null;
});

const originOf = byIdentity(({ subject, volumeIds: [id = ""] }: Finding, inventoryService: InventoryService) => {
  const volume = inventoryService.findingsCache.volume(id)?.volume;
  const bare = volume?.disks.find((disk) => disk === volume.head);
  const owner = bare && ownershipOf(bare, inventoryService.inventory(subject.source));
  return {
    cluster:
      owner?.cluster ?? (owner?.state === "cluster-gone" ? `${owner.name} (deleted)` : (owner?.name ?? subject.source)),
    class: volume?.storageClass ?? (bare?.type ? `${bare.type} (disk type)` : null),
  };
});

/** Where a finding lies. The costs are summed, and the findings filtered, by these same answers. */
export const PLACE_OF: Record<PlaceName, (finding: Finding, viewer: Viewer) => string | null> = {
  cluster: (finding, { inventoryService }) => originOf(finding, inventoryService).cluster,
  namespace: namespaceOf,
  class: (finding, { inventoryService }) => originOf(finding, inventoryService).class,
  owner: ({ owner }) => owner ?? null,
};

/** As `PLACE_OF`, but a cause that pods share lies with each of their namespaces, owners and volumes' classes. */
export function placesOf(place: PlaceName, finding: Finding, viewer: Viewer): (string | null)[] {
  const { subjects, volumeIds, owners } = finding;
  if (owners && place === "owner") return owners;
  if (subjects && place === "namespace") return [...new Set(subjects.map(({ namespace }) => namespace ?? null))];
  if (subjects && place === "class" && volumeIds.length > 0)
    return [...new Set(volumeIds.map((id) => viewer.volume(id)?.volume.storageClass ?? null))];
  return [PLACE_OF[place](finding, viewer)];
}
