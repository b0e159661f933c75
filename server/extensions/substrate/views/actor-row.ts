import type { Remedy, Verdict } from "@/server/model/finding";
import { refOf, type Ref } from "@/server/model/ref";
import type { Volume } from "@/server/model/volume";
import { clusterOfSource, clusterOfVolume, knownCluster, sole } from "@/server/views/cluster-of";
import type { Viewer } from "@/server/views/viewer";
import { isKnownWorkerless, recoveryRemedies } from "../findings/remedies";
import { disksOfActor, diskLocationOf, type ActorDisk, type DiskLocation } from "../inventory/actor-disks";
import { clusterWithNode, isStranded, recordedNode, rememberedNode } from "../inventory/actors";
import { isLive, type Actor } from "../kinds";

export interface ActorRow {
  ref: Ref;
  cluster: string | null;
  state: string;
  changedAt: number | null;
  template: string | null;
  worker: string | null;
  node: string | null;
  /** Where we last saw it, when its record names no node. */
  lastNode: string | null;
  disks: {
    volumeId: string;
    name: string;
    /** The shared volume that it borrows. */
    shared: string | null;
    bytes: number | null;
    verdict: Verdict | null;
    where: DiskLocation;
  }[];
  remedies: Remedy[];
}

/** The cluster that its Substrate is set to run in, or else the one that has its node or its disks. */
export function clusterOfActor(actor: Actor, { inventoryService: service }: Viewer): string | null {
  const host = clusterOfSource(actor.source, service);
  if (host) return host;
  const inventory = service.inventory(actor.source);
  const node = recordedNode(actor, inventory);
  const volumeOf = ({ volumeId }: ActorDisk): Volume | [] => service.findingsCache.volume(volumeId)?.volume ?? [];
  return (
    (node ? clusterWithNode(actor, node, inventory) : undefined) ??
    sole(
      disksOfActor(actor, inventory)
        .flatMap(volumeOf)
        .map((volume) => clusterOfVolume(volume, service)),
    )
  );
}

export function actorRow(actor: Actor, viewer: Viewer): ActorRow {
  const inventory = viewer.inventoryService.inventory(actor.source);
  const node = recordedNode(actor, inventory);
  const broken = isLive(actor)
    ? isKnownWorkerless(actor, inventory) || isStranded(actor, inventory)
    : actor.state !== "SUSPENDED";
  return {
    ref: refOf(actor),
    cluster: knownCluster(clusterOfActor(actor, viewer), viewer),
    state: actor.state,
    changedAt: actor.changedAt,
    template: actor.template,
    worker: actor.worker?.pod ?? actor.worker?.name ?? null,
    node,
    lastNode: node ? null : rememberedNode(actor, inventory),
    disks: disksOfActor(actor, inventory).map((found) => ({
      volumeId: found.volumeId,
      name: found.volume.name,
      shared: found.volume.shared ?? null,
      bytes: found.disk?.bytes ?? null,
      verdict: viewer.volume(found.volumeId)?.verdict ?? null,
      where: diskLocationOf(actor, found, inventory),
    })),
    remedies: broken ? recoveryRemedies(actor, inventory) : [],
  };
}
