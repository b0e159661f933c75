import { ownershipOf } from "@/server/inventory/disks/ownership";
import { safetyCopyNamed } from "@/server/inventory/safety-copies";
import type { InventoryService } from "@/server/inventory-service/inventory-service";
import { isCluster } from "@/server/model/cluster-choice";
import type { Finding } from "@/server/model/finding";
import type { SourceInfo } from "@/server/model/source";
import type { Volume } from "@/server/model/volume";
import { byIdentity } from "./memo";

const clustersBySource = byIdentity(
  (sources: readonly SourceInfo[]) => new Map(sources.map((each) => [each.id, isCluster(each) ? each.id : each.host])),
);

/** The cluster that a source is, or runs in. */
export function clusterOfSource(id: string, { facts }: InventoryService): string | null {
  return clustersBySource(facts.sources()).get(id) ?? null;
}

export function sole(clusters: readonly (string | null)[]): string | null {
  const [first, ...others] = new Set(clusters.filter((id) => id !== null));
  return others.length === 0 ? (first ?? null) : null;
}

const clusterOfDisk = byIdentity(
  ({ head, disks, users, nodeSource }: Volume, service: InventoryService): string | null => {
    const using = sole(users.map(({ workload }) => clusterOfSource(workload.source, service)));
    const bare = disks.find((disk) => disk === head);
    return using ?? nodeSource ?? (bare && ownershipOf(bare, service.inventory(head.source)).cluster) ?? null;
  },
);

/** The connected cluster that a volume is in. A disk with no PV is in the one that uses it, or that is proved to own it. */
export function clusterOfVolume(volume: Volume, service: InventoryService): string | null {
  return clusterOfSource(volume.head.source, service) ?? clusterOfDisk(volume, service);
}

const clusterOfCloudFinding = byIdentity(({ subject, volumeIds }: Finding, service: InventoryService) => {
  const copy = safetyCopyNamed(subject, service.inventory());
  if (copy) return copy.cluster;
  const volumes = volumeIds.flatMap((id) => service.findingsCache.volume(id)?.volume ?? []);
  return sole(volumes.map((volume) => clusterOfVolume(volume, service)));
});

/** For a row. Someone with no role in a cluster is not told its name. */
export function knownCluster(cluster: string | null, viewer: { knowsOf(source: string): boolean }): string | null {
  return cluster !== null && viewer.knowsOf(cluster) ? cluster : null;
}

export function clusterOfFinding(finding: Finding, service: InventoryService): string | null {
  return clusterOfSource(finding.subject.source, service) ?? clusterOfCloudFinding(finding, service);
}
