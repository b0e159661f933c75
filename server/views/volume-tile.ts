import type { VolumeEntry } from "@/server/findings/cache";
import type { Verdict } from "@/server/model/finding";
import { shortKind } from "@/server/model/short-kind";
import { clusterOfVolume, knownCluster } from "./cluster-of";
import type { Viewer } from "./viewer";
import { titleOf } from "./volume-labels";

/** One volume, as the overview's map and the cards name it. */
export interface VolumeTile {
  id: string;
  title: string;
  /** What it is, when that is not a PVC: "PV", "Disk". */
  kind: string | null;
  namespace: string | null;
  source: string;
  cluster: string | null;
  verdict: Verdict;
  /** The title of its worst finding. */
  reason: string | null;
  bytes: number | null;
}

export function volumeTile({ volume, verdict, findings }: VolumeEntry, viewer: Viewer): VolumeTile {
  const { inventoryService } = viewer;
  return {
    id: volume.id,
    title: titleOf(volume, inventoryService),
    kind: volume.claim ? null : shortKind(volume.head.kind),
    namespace: volume.namespace,
    source: volume.head.source,
    cluster: knownCluster(clusterOfVolume(volume, inventoryService), viewer),
    verdict,
    reason: findings[0]?.title ?? null,
    bytes: volume.bytes,
  };
}
