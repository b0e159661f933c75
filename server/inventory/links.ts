import type { Registry } from "@/server/extension-points/registry";
import { Disks, type Disk } from "@/server/model/cloud";
import { eventTime, Warnings, type ClusterEvent } from "@/server/model/kubernetes/cluster";
import {
  Attachments,
  Claims,
  PersistentVolumes,
  type Attachment,
  type Claim,
  type PersistentVolume,
} from "@/server/model/kubernetes/storage";
import { claimNamesOf, Pods, type Pod } from "@/server/model/kubernetes/workloads";
import { qualifiedName, type Ref } from "@/server/model/ref";
import { handleOfDisk, handleOfPv, mayBeSameDisk, type DiskHandle } from "./disk-handles";
import { defineIndex } from "./fact-index";
import type { Inventory, Scope } from "./inventory";
import { diskKeys, keysToFindDisk, keysToFindUsersOf, storageKeys } from "./storage-keys";

/** Thousands can stand on one file share. Were each to list all the others, the work would grow with the square. */
export const MOST_NAMED = 20;

const podsByClaim = defineIndex(Pods, (pod) => claimNamesOf(pod).map((name) => `${pod.namespace}/${name}`));
const claimsByVolumeName = defineIndex(Claims, ({ spec }) => (spec.volumeName ? [spec.volumeName] : []));
const attachmentsByPv = defineIndex(
  Attachments,
  ({ spec }) => (spec.source?.persistentVolumeName ? [spec.source.persistentVolumeName] : []),
  "spec.source.persistentVolumeName",
);
const releasedPvsByClaim = defineIndex(PersistentVolumes, ({ spec: { claimRef, storageClassName }, status }) =>
  status.phase === "Released" && claimRef?.name
    ? [`${claimRef.namespace}/${claimRef.name}|${storageClassName ?? ""}`]
    : [],
);
const pvsByStorage = defineIndex(PersistentVolumes, storageKeys);
const disksByHandle = defineIndex(Disks, (disk) => diskKeys(handleOfDisk(disk)));
const warningsByObject = defineIndex(
  Warnings,
  ({ involvedObject }) => (involvedObject?.uid ? [involvedObject.uid] : []),
  "involvedObject.uid",
);

/** Pods name a claim by name alone, so this also finds the pods of a claim that is gone. */
export function podsNaming(cluster: Scope, claim: Pick<Ref, "namespace" | "name">): readonly Pod[] {
  return cluster.find(podsByClaim, qualifiedName(claim), claim.namespace);
}

export function claimsNaming(cluster: Scope, pv: { name: string }): readonly Claim[] {
  return cluster.find(claimsByVolumeName, pv.name);
}

/** The Released PVs of earlier claims with this name, which a Pending claim of their class was likely meant to get. */
export function pvsAwaitedBy(cluster: Scope, claim: Claim): readonly PersistentVolume[] {
  const { volumeName, storageClassName = "" } = claim.spec;
  if (claim.status.phase !== "Pending" || volumeName) return [];
  return cluster.find(releasedPvsByClaim, `${qualifiedName(claim)}|${storageClassName}`);
}

export function attachmentsOf(cluster: Scope, pvName: string): readonly Attachment[] {
  return cluster.find(attachmentsByPv, pvName);
}

function areBound(claim: Claim, pv: PersistentVolume): boolean {
  const { namespace, name, uid } = pv.spec.claimRef ?? {};
  const named = claim.spec.volumeName === pv.name && namespace === claim.namespace && name === claim.name;
  return named && (!uid || uid === claim.uid);
}

/** A binding holds only when each side names the other. */
export function boundPv(cluster: Scope, claim: Claim): PersistentVolume | undefined {
  const pv = claim.spec.volumeName ? cluster.get(PersistentVolumes, claim.spec.volumeName) : undefined;
  return pv && areBound(claim, pv) ? pv : undefined;
}

export function boundClaim(cluster: Scope, pv: PersistentVolume): Claim | undefined {
  const { namespace, name } = pv.spec.claimRef ?? {};
  const claim = name ? cluster.get(Claims, name, namespace) : undefined;
  return claim && areBound(claim, pv) ? claim : undefined;
}

function mayName(pv: PersistentVolume, handle: DiskHandle, registry: Registry): boolean {
  const own = handleOfPv(pv, registry);
  return own !== null && mayBeSameDisk(own, handle);
}

export function pvsNaming(cluster: Scope, handle: DiskHandle): PersistentVolume[] {
  return keysToFindDisk(handle)
    .flatMap((key) => pvsWithKey(cluster, key))
    .filter((pv) => mayName(pv, handle, cluster.inventory.registry));
}

export function pvsWithKey(cluster: Scope, key: string): readonly PersistentVolume[] {
  return cluster.find(pvsByStorage, key);
}

/** A cluster's PVs that may stand on the storage of `pv`, or in its folder. It is among them if it is that cluster's. */
export function pvsOnStorageOf(cluster: Scope, pv: PersistentVolume): readonly PersistentVolume[] {
  const handle = handleOfPv(pv, cluster.inventory.registry);
  if (handle) return pvsNaming(cluster, handle);
  return [...new Set(keysToFindUsersOf(pv, cluster.inventory.registry).flatMap((key) => pvsWithKey(cluster, key)))];
}

/**
 * The other PVs on the same storage, or in its folder, one at a time. `find` may leave out some of those that
 * have a key.
 */
export function* pvsOnSameStorage(
  inventory: Inventory,
  pv: PersistentVolume,
  find: (cluster: Scope, key: string) => Iterable<PersistentVolume> = pvsWithKey,
): Generator<PersistentVolume> {
  const handle = handleOfPv(pv, inventory.registry);
  const keys = keysToFindUsersOf(pv, inventory.registry);
  const seen = new Set([`${pv.source}/${pv.name}`]);
  function* inCluster(cluster: Scope): Generator<PersistentVolume> {
    for (const group of keys.map((key) => find(cluster, key)))
      for (const other of group) {
        const place = `${other.source}/${other.name}`;
        if (seen.has(place) || (handle && !mayName(other, handle, inventory.registry))) continue;
        seen.add(place);
        yield other;
      }
  }

  yield* inCluster(inventory.at(pv));
  // A path on a node means nothing in another cluster.
  if (pv.spec.local || pv.spec.hostPath) return;
  for (const peer of inventory.peers(pv, "kubernetes").filter(({ source }) => source !== pv.source)) {
    const others = inCluster(peer);
    const next = (): IteratorResult<PersistentVolume> => inventory.optional(() => others.next());
    for (let each = next(); !each.done; each = next()) yield each.value;
  }
}

/** The first of the other PVs on the same storage, or in its folder. Reclaiming `pv` destroys their data. */
export function pvsSharingDisk(inventory: Inventory, pv: PersistentVolume): PersistentVolume[] {
  const sharers: PersistentVolume[] = [];
  for (const sharer of pvsOnSameStorage(inventory, pv)) if (sharers.push(sharer) === MOST_NAMED) break;
  return sharers;
}

/** The disks that a handle may mean, in every cloud that is joined with `from`. */
export function disksFor(inventory: Inventory, from: { source: string }, handle: DiskHandle): Disk[] {
  return inventory
    .peers(from, "cloud")
    .filter(({ source }) => inventory.source(source)?.type === handle.provider)
    .flatMap((cloud) => keysToFindDisk(handle).flatMap((key) => cloud.find(disksByHandle, key)))
    .filter((disk) => mayBeSameDisk(handleOfDisk(disk), handle));
}

/** Newest first. */
export function warningsAbout(inventory: Inventory, object: Ref): ClusterEvent[] {
  const events = inventory.optional(() =>
    inventory.at(object).find(warningsByObject, object.uid ?? "", object.namespace),
  );
  return events.toSorted((a, b) => eventTime(b) - eventTime(a));
}
